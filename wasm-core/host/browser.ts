import { proxy, wrap } from "comlink";
import type { CertificateCalls, Engine, LiveCalls } from "./api.js";
import type { Call } from "./worker.js";

export interface RunningEngine {
  engine: Engine;
  certificates: CertificateCalls;
  live: LiveCalls;
  /** Ends the worker. Calls that are still pending reject with an AbortError. */
  stop(): void;
}

type Calls = Engine & CertificateCalls & LiveCalls;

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

  function call<M extends keyof Calls>(method: M, ...args: Parameters<Calls[M]>): ReturnType<Calls[M]> {
    return new Promise<unknown>((resolve, reject) => {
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
    }) as ReturnType<Calls[M]>;
  }

  const engine: Engine = {
    identify: (file) => call("identify", file),
    addSecret: (secret) => call("addSecret", secret),
    analyse: (capture, onProgress) => call("analyse", capture, onProgress && proxy(onProgress)),
    page: (query) => call("page", query),
    inspect: (id) => call("inspect", id),
    steps: (first, count) => call("steps", first, count),
    detail: (step) => call("detail", step),
    plaintext: (side) => call("plaintext", side),
    rules: () => call("rules"),
  };
  const certificates: CertificateCalls = {
    readItems: (file) => call("readItems", file),
    itemFields: (kind, der) => call("itemFields", kind, der),
    verify: (request) => call("verify", request),
    make: (request) => call("make", request),
    pathChecks: () => call("pathChecks"),
  };
  const live: LiveCalls = {
    readScenario: (file) => call("readScenario", file),
    checkScenario: (scenario) => call("checkScenario", scenario),
    liveCatalogue: () => call("liveCatalogue"),
    liveView: (request, viewpoint) => call("liveView", request, viewpoint),
    liveDetail: (request, viewpoint, step) => call("liveDetail", request, viewpoint, step),
    liveFiles: (request) => call("liveFiles", request),
    comparisonTrials: (suite) => call("comparisonTrials", suite),
    measureTrial: (trial, budgetMs) => call("measureTrial", trial, budgetMs),
    judgeClaims: (measurements) => call("judgeClaims", measurements),
  };
  return {
    engine,
    certificates,
    live,
    stop: () => {
      end(abortError());
    },
  };
}
