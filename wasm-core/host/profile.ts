import type { CostCalls, Rate } from "./api.js";
import { median } from "./median.js";

export const PROFILE_ROUNDS = 5;

export interface Measuring {
  done: number;
  total: number;
  /** The function and algorithm that are being timed. */
  doing: string;
}

/** The median of one operation's timings, and how far they spread. */
function summarise(timings: [Rate, ...Rate[]]): Rate {
  const of = (key: "ms_per_call" | "ms_per_byte") => timings.map((timing) => timing[key]);
  const [perCall, perByte] = [of("ms_per_call"), of("ms_per_byte")];
  const main = median(perByte) > 0 ? perByte : perCall;
  const spread = (Math.max(...main) - Math.min(...main)) / 2 / median(main);
  return { ...timings[0], ms_per_call: median(perCall), ms_per_byte: median(perByte), spread };
}

export async function timeEveryPrimitive(
  cost: CostCalls,
  budgetMs: number,
  onStart?: (index: number, names: string[]) => void,
): Promise<Rate[]> {
  const names = (await cost.primitives()).map((primitive) => primitive.join(" "));
  const rates: Rate[] = [];
  for (const index of names.keys()) {
    onStart?.(index, names);
    rates.push(await cost.timePrimitive(index, budgetMs));
  }
  return rates;
}

/** Each list has one timing of every operation, in the same order. */
export function ratesOf([first = [], ...others]: Rate[][]): Rate[] {
  return first.map((rate, index) => summarise([rate, ...others.flatMap((round) => round[index] ?? [])]));
}

/**
 * Times every primitive in turn, several times over, since a machine's speed drifts.
 * One more round comes first and is dropped: the engine is still optimising the code during it.
 */
export async function measureRates(
  cost: CostCalls,
  budgetMs: number,
  onProgress: (progress: Measuring) => void,
): Promise<Rate[]> {
  const rounds: Rate[][] = [];
  for (let round = 0; round <= PROFILE_ROUNDS; round++) {
    const report = (index: number, names: string[]) =>
      onProgress({
        done: round * names.length + index,
        total: (PROFILE_ROUNDS + 1) * names.length,
        doing: names[index] ?? "",
      });
    rounds.push(await timeEveryPrimitive(cost, budgetMs, report));
  }
  return ratesOf(rounds.slice(1));
}
