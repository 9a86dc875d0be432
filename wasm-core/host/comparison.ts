import type { LiveCalls, Measurement, Suite } from "./api.js";

const TURNS = 5;

/**
 * Measures HTTPCrypt beside TLS, and after each payload yields all that is measured and how much there will be.
 * The trials of a payload take turns and each keeps its median, since a machine's speed drifts and the engine warms up.
 */
export async function* measureTrials(
  live: LiveCalls,
  suite: Suite,
  trialMs: number,
): AsyncGenerator<{ measurements: Measurement[]; trials: number }> {
  const trials = await live.comparisonTrials(suite);
  let measurements: Measurement[] = [];
  for (const payload of new Set(trials.map((trial) => trial.payload))) {
    const rivals = trials
      .filter((trial) => trial.payload === payload)
      .map((trial) => ({ trial, turns: [] as Measurement[] }));
    for (let turn = 0; turn < TURNS; turn++) {
      for (const { trial, turns } of rivals) turns.push(await live.measureTrial(trial, trialMs / TURNS));
    }
    const medians = rivals.flatMap(
      ({ turns }) => turns.toSorted((a, b) => a.server_ms - b.server_ms)[TURNS >> 1] ?? [],
    );
    measurements = [...measurements, ...medians];
    yield { measurements, trials: trials.length };
  }
}
