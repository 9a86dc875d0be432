import {
  LiveRun,
  checkScenario,
  comparisonTrials,
  judgeClaims,
  liveCatalogue,
  measureTrial,
  readScenario,
  rules,
} from "../pkg/wasm.js";
import type { LiveCalls, RunRequest } from "./api.js";
import { later } from "./later.js";

/** Two runs stand side by side, and each may be about to be replaced. */
const KEPT_RUNS = 4;
/** The core's limit, which it names when it is given a byte more. */
export const MOST_SCENARIO_BYTES = 2 ** 20;

/** The most recently used comes last. */
const runs = new Map<string, LiveRun>();

function runOf({ scenario, seed }: RunRequest): LiveRun {
  if (seed >>> 0 !== seed) throw new Error(`The seed must be a whole number from 0 to ${2 ** 32 - 1}.`);
  const json = JSON.stringify(scenario);
  const key = `${seed} ${json}`;
  const run = runs.get(key) ?? new LiveRun(json, seed);
  runs.delete(key);
  runs.set(key, run);
  for (const [stale, old] of [...runs].slice(0, -KEPT_RUNS)) {
    runs.delete(stale);
    old.free();
  }
  return run;
}

/** The WASM module must have been initialised. */
export const live: LiveCalls = {
  readScenario: async (file) =>
    readScenario(new Uint8Array(await file.slice(0, MOST_SCENARIO_BYTES + 1).arrayBuffer())),
  checkScenario: (scenario) => later(() => checkScenario(JSON.stringify(scenario))),
  liveCatalogue: () => later(liveCatalogue),
  rules: () => later(rules),
  liveView: (request, viewpoint) => later(() => runOf(request).view(JSON.stringify(viewpoint))),
  liveDetail: (request, viewpoint, step) => later(() => runOf(request).detail(JSON.stringify(viewpoint), step)),
  liveFiles: (request) =>
    later(() => {
      const run = runOf(request);
      return { pcapng: run.pcapng(), keylog: run.keylog(), rootPem: run.rootPem() };
    }),
  comparisonTrials: (suite) => later(() => comparisonTrials(JSON.stringify(suite))),
  measureTrial: (trial, budgetMs) => later(() => measureTrial(JSON.stringify(trial), budgetMs)),
  judgeClaims: (measurements) => later(() => judgeClaims(JSON.stringify(measurements))),
};
