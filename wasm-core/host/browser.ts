import type { CertificateCalls, CostCalls, Engine, LiveCalls } from "./api.js";
import { supplyHelpers } from "./helper.browser.js";
import { type Remote, connect } from "./remote.js";

export interface RunningEngine extends Omit<Remote<unknown>, "calls"> {
  engine: Engine;
}

export interface RunningLab extends Omit<Remote<unknown>, "calls"> {
  certificates: CertificateCalls;
  live: LiveCalls;
  cost: CostCalls;
}

/** A worker that judges one capture. */
export function startEngine(): RunningEngine {
  const worker = new Worker(new URL("./engine.worker.ts", import.meta.url), { type: "module" });
  const { calls, ...control } = connect<Engine>(worker, supplyHelpers(worker));
  return { engine: calls, ...control };
}

/** A worker for the other rooms, with the larger module. */
export function startLab(): RunningLab {
  const worker = new Worker(new URL("./lab.worker.ts", import.meta.url), { type: "module" });
  const { calls, ...control } = connect<CertificateCalls & LiveCalls & CostCalls>(worker);
  return { certificates: calls, live: calls, cost: calls, ...control };
}
