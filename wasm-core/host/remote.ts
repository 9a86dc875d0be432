import { proxy, wrap } from "comlink";
import { abortError } from "./later.js";

export interface Remote<Calls> {
  calls: Calls;
  /** Ends the worker. Calls that are still pending reject with an AbortError. */
  stop: () => void;
  /** Settles, with the cause, if the worker fails. It is then ended, and every call rejects. */
  crashed: Promise<Error>;
}

/** A trap, an overflowed stack or a failed allocation leaves the core's memory in an unknown state. */
const FATAL = ["RuntimeError", "RangeError", "InternalError"];

/** The worker exposes one function, of a method's name and its arguments. `onEnd` follows a stop or a crash. */
export function connect<Calls extends object>(worker: Worker, onEnd?: () => void): Remote<Calls> {
  const remote = wrap<(method: string, ...args: unknown[]) => unknown>(worker);
  const pending = new Set<(error: Error) => void>();
  let failure: Error | undefined;

  function end(error: Error): void {
    failure ??= error;
    worker.terminate();
    onEnd?.();
    for (const reject of pending) reject(failure);
    pending.clear();
  }
  let report: (cause: Error) => void;
  const crashed = new Promise<Error>((resolve) => (report = resolve));
  function crash(message: string): void {
    const cause = new Error(message);
    if (!failure) report(cause);
    end(cause);
  }
  worker.addEventListener("error", (event) => {
    event.preventDefault();
    // Only an error inside the running worker has a message.
    crash(
      event.message ? `The engine stopped (${event.message}).` : "The engine could not be started. Reload the page.",
    );
  });

  function call(method: string, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (failure) throw failure;
      pending.add(reject);
      remote(method, ...args)
        .then(resolve, (error: Error) => {
          if (FATAL.includes(error.name)) crash(`The engine stopped (${error.message}).`);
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
  return { calls, stop: () => end(abortError()), crashed };
}
