import { proxy, wrap } from "comlink";

export interface Remote<Calls> {
  calls: Calls;
  /** Ends the worker. Calls that are still pending reject with an AbortError. */
  stop: () => void;
}

function abortError(): Error {
  return Object.assign(new Error("The work was cancelled."), { name: "AbortError" });
}

/** The worker exposes one function, of a method's name and its arguments. */
export function connect<Calls extends object>(worker: Worker): Remote<Calls> {
  const remote = wrap<(method: string, ...args: unknown[]) => unknown>(worker);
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

  function call(method: string, ...args: unknown[]): Promise<unknown> {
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
    (method: string) =>
    (...args: unknown[]) =>
      call(method, ...args.map((arg) => (typeof arg === "function" ? proxy(arg) : arg)));
  // Without the exception, awaiting this object would take it for a promise.
  const calls = new Proxy({} as Calls, {
    get: (_, method: string) => (method === "then" ? undefined : forward(method)),
  });
  return { calls, stop: () => end(abortError()) };
}
