import { expect, test } from "vitest";
import { Progress } from "./progress";

function shelfWith(stored) {
  const items = new Map([["handshake-lab.learn", stored]]);
  const shelf = { getItem: (key) => items.get(key) ?? null, setItem: (key, value) => items.set(key, value) };
  return { open: () => new Progress(() => shelf), stored: () => items.get("handshake-lab.learn") };
}

test("format 1 opens, and two tabs keep each other's answers", () => {
  const { open, stored } = shelfWith('{"format":1,"solved":["tls13/records","gone/part"]}');
  const [one, other] = [open(), open()];
  expect(one.getState().solved).toEqual(["tls13/records", "gone/part"]);
  one.solve("cost/bulk");
  other.solve("design/lowe");
  expect(stored()).toBe('{"format":1,"solved":["tls13/records","gone/part","cost/bulk","design/lowe"]}');
});

test.each([null, "{", '{"format":1,"solved":7}', '{"format":1,"solved":[1,null]}'])(
  "%j counts as nothing solved",
  (stored) => expect(shelfWith(stored).open().getState().solved).toEqual([]),
);

test("a newer format is left as it is, and answers last until the page closes", () => {
  const newer = '{"format":2,"lessons":{}}';
  const { open, stored } = shelfWith(newer);
  const progress = open();
  progress.solve("a/b");
  progress.solve("a/c");
  expect([progress.getState(), stored()]).toEqual([{ solved: ["a/b", "a/c"], isUnsaved: true }, newer]);
});
