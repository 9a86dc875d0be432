import { expect, test } from "vitest";
import { Progress } from "./progress";

function shelfWith(stored) {
  const items = new Map(stored === null ? [] : [["handshake-lab.pinata", stored]]);
  const shelf = { getItem: (key) => items.get(key) ?? null, setItem: (key, value) => items.set(key, value) };
  return { open: () => new Progress(() => shelf), stored: () => items.get("handshake-lab.pinata") };
}

test("format 1 opens, and two tabs keep each other's wins", () => {
  const { open, stored } = shelfWith('{"format":1,"solved":[1,3]}');
  const [one, other] = [open(), open()];
  expect(one.getState().solved).toEqual([1, 3]);
  one.solve(4);
  other.solve(2);
  expect(stored()).toBe('{"format":1,"solved":[1,2,3,4]}');
});

test.each([null, "", "null", "{", '{"format":1,"solved":7}', '{"format":1,"solved":["1",1.5]}'])(
  "%j counts as nothing solved",
  (stored) => expect(shelfWith(stored).open().getState().solved).toEqual([]),
);

test("a newer format is left as it is", () => {
  const newer = '{"format":2,"levels":{}}';
  const { open, stored } = shelfWith(newer);
  const progress = open();
  progress.solve(1);
  expect([progress.getState().solved, stored()]).toEqual([[1], newer]);
});

test("a browser that forbids storage still counts a win", () => {
  const progress = new Progress(() => {
    throw new Error("denied");
  });
  progress.solve(2);
  expect(progress.getState().solved).toEqual([2]);
});
