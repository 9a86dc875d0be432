// Pairs the items of two lists by what they are, and not by where they stand.

/** Indexes into the two lists. One is null for an item that the other list lacks. */
export interface Pairing {
  a: number | null;
  b: number | null;
  isMoved: boolean;
}

/** Null keeps an item out of that round. */
export type KeyOf<T> = (item: T) => string | null;

function pairUp<T>(a: T[], b: T[], rounds: KeyOf<T>[]): Map<number, number> {
  const partners = new Map<number, number>();
  for (const keyOf of rounds) {
    const taken = new Set(partners.values());
    const waiting = new Map<string | null, number[]>();
    for (let index = b.length - 1; index >= 0; index--) {
      const key = taken.has(index) ? null : keyOf(b[index]!);
      if (key === null) continue;
      if (!waiting.has(key)) waiting.set(key, []);
      waiting.get(key)?.push(index);
    }
    a.forEach((item, index) => {
      const partner = partners.has(index) ? undefined : waiting.get(keyOf(item))?.pop();
      if (partner !== undefined) partners.set(index, partner);
    });
  }
  return partners;
}

/** The longest increasing subsequence of distinct numbers. */
function longestRun(numbers: number[]): Set<number> {
  const ends: number[] = [];
  const before = new Map<number, number | undefined>();
  for (const number of numbers) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle]! < number) low = middle + 1;
      else high = middle;
    }
    before.set(number, ends[low - 1]);
    ends[low] = number;
  }
  const run = new Set<number>();
  for (let number = ends.at(-1); number !== undefined; number = before.get(number)) run.add(number);
  return run;
}

/**
 * Each round pairs, in order, the items with equal keys that are still single. The fewest pairs that explain the two
 * orders count as moved; order matters only within a lane. The result follows `a`, with `b`'s own items in their places.
 */
export function align<T>(a: T[], b: T[], rounds: KeyOf<T>[], laneOf: (item: T) => string = () => ""): Pairing[] {
  const partners = pairUp(a, b, rounds);
  const inOrder = (lane?: string) =>
    longestRun(
      a.flatMap((item, index) => (lane === undefined || laneOf(item) === lane ? (partners.get(index) ?? []) : [])),
    );
  const steady = new Set([...new Set(a.map(laneOf))].flatMap((lane) => [...inOrder(lane)]));
  const [anchors, taken] = [inOrder(), new Set(partners.values())];

  const pairings: Pairing[] = [];
  let next = 0;
  const addUpTo = (end: number) => {
    for (; next < end; next++) if (!taken.has(next)) pairings.push({ a: null, b: next, isMoved: false });
  };
  for (const index of a.keys()) {
    const partner = partners.get(index) ?? null;
    if (partner !== null && anchors.has(partner)) addUpTo(partner);
    pairings.push({ a: index, b: partner, isMoved: partner !== null && !steady.has(partner) });
  }
  addUpTo(b.length);
  return pairings;
}
