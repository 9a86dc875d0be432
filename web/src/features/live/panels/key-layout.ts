// Lays one handshake's key schedule out in four columns, so that it grows downwards and needs no panning.
import type { LiveKey } from "../../../core";

export const KEY_COLUMNS = ["Inputs", "Main secrets", "Derived secrets", "Keys and proofs"];

export interface KeyCell {
  /** An index into the view's keys. */
  index: number;
  column: number;
  row: number;
}

const isResult = ({ role }: LiveKey) => role === "record-key" || role === "proof";

export function layOutKeys(keys: LiveKey[], handshake: number): Map<number, KeyCell> {
  const own = keys.flatMap((key, index) => (key.handshake === handshake ? [index] : []));
  const usersOf = (index: number) => own.filter((user) => keys[user]!.inputs.includes(index));

  function columnOf(index: number): number {
    const key = keys[index]!;
    if (isResult(key)) return 3;
    if (key.role !== "secret" || key.inputs.length === 0) return 0;
    const users = usersOf(index).map((user) => keys[user]!);
    // A secret that other secrets branch from, as well as proofs, is still a main one.
    const isLeaf = users.length === 0 || users.some(({ role }) => role === "record-key") || users.every(isResult);
    return isLeaf || key.inputs.some((input) => cells.get(input)?.column === 2) ? 2 : 1;
  }

  const cells = new Map<number, KeyCell>();
  const free = KEY_COLUMNS.map(() => 0);
  function place(index: number, highest: number) {
    const column = columnOf(index);
    const row = Math.max(highest, free[column]!);
    free[column] = row + 1;
    cells.set(index, { index, column, row });
  }

  for (const index of own) {
    const { inputs } = keys[index]!;
    // An input waits for its first user, to stand level with it.
    if (inputs.length === 0 && usersOf(index).length > 0) continue;
    const column = columnOf(index);
    const level = Math.max(free[column]!, ...inputs.map((input) => cells.get(input)?.row ?? 0));
    for (const input of inputs) if (!cells.has(input)) place(input, level);
    place(index, level);
  }
  return cells;
}
