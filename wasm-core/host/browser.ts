import { proxy, wrap } from "comlink";
import type { CertificateCalls, CostCalls, Engine, LiveCalls } from "./api.js";
import type { Call } from "./worker.js";

export interface RunningEngine {
  engine: Engine;
  certificates: CertificateCalls;
  live: LiveCalls;
  cost: CostCalls;
  /** Ends the worker. Calls that are still pending reject with an AbortError. */
  stop(): void;
}

type Calls = Engine & CertificateCalls & LiveCalls & CostCalls;

function abortError(): Error {
  return Object.assign(new Error("The work was cancelled."), { name: "AbortError" });
}

export function startEngine(): RunningEngine {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const remote = wrap<Call>(worker);
  const pending = new Set<(error: Error) => void>();
  let failure: Error | undefined;

  function end(error: Error): void {
    failure ??= error;
    worker.terminate();
    for (const reject of pending) reject(failure);
    pending.clear();
  }
  worker.addEventListener("error", () => {
    end(new Error("The analysis engine could not be started. Reload the page."));
  });

  function call(method: keyof Calls, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (failure) throw failure;
      pending.add(reject);
      remote(method, ...args)
        .then(resolve, (error: Error) => {
          // A trap leaves the core's memory in an unknown state, so nothing more from it can be trusted.
          if (error.name === "RuntimeError")
            end(new Error(`The engine stopped (${error.message}). Open the file again.`));
          reject(error);
        })
        .finally(() => pending.delete(reject));
    });
  }

  const forward =
    (method: keyof Calls) =>
    (...args: unknown[]) =>
      call(method, ...args.map((arg) => (typeof arg === "function" ? proxy(arg) : arg)));
  // Without the exception, awaiting this object would take it for a promise.
  const calls = new Proxy({} as Calls, {
    get: (_, method: keyof Calls | "then") => (method === "then" ? undefined : forward(method)),
  });
  return {
    engine: calls,
    certificates: calls,
    live: calls,
    cost: calls,
    stop: () => {
      end(abortError());
    },
  };
}
