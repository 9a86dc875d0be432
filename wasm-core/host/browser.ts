import type { CertificateCalls, CostCalls, Engine, LiveCalls } from "./api.js";
import { connect } from "./remote.js";

export interface RunningEngine {
  engine: Engine;
  certificates: CertificateCalls;
  live: LiveCalls;
  cost: CostCalls;
  /** Ends the worker. Calls that are still pending reject with an AbortError. */
  stop(): void;
}

type Calls = Engine & CertificateCalls & LiveCalls & CostCalls;

export function startEngine(): RunningEngine {
  const { calls, stop } = connect<Calls>(new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }));
  return { engine: calls, certificates: calls, live: calls, cost: calls, stop };
}
