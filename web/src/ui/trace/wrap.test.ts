import { expect, test } from "vitest";
import { wrap } from "./wrap.ts";

test.for([
  ["what fits", "{Na, A}Kb", 9, ["{Na, A}Kb"]],
  ["at spaces", "{Na, Nb, B}Ka", 8, ["{Na, Nb, ", "B}Ka"]],
  ["a long word anywhere, but not inside a character", "ab🔑🔑cd", 3, ["ab🔑", "🔑cd"]],
  ["no more than the limit", "a b c d e", 1, ["a ", "b ", "c d e"]],
  ["with no room at all", "abcd", 0, ["a", "b", "cd"]],
])("it wraps %s", ([, text, room, lines]) => {
  expect(wrap(text, room, 3, () => 1)).toEqual(lines);
});
