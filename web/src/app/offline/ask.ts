import type { Question, Report } from "../../../service-worker/messages";

/** A worker that is replaced, or whose storage fails, never answers. */
const PATIENCE_MS = 20_000;

export function ask(worker: ServiceWorker, question: Question): Promise<Report> {
  return new Promise((resolve, reject) => {
    const { port1, port2 } = new MessageChannel();
    const timer = setTimeout(() => reject(new Error("The service worker did not answer.")), PATIENCE_MS);
    port1.onmessage = ({ data }: MessageEvent<Report>) => {
      clearTimeout(timer);
      port1.close();
      resolve(data);
    };
    worker.postMessage(question, [port2]);
  });
}

/** The newest worker knows whether there is an update. */
export async function survey(active: ServiceWorker, waiting: ServiceWorker | null): Promise<Report> {
  const newest = waiting && (await ask(waiting, "report"));
  // A message to a worker that is handing over keeps it in charge, so it gets none without need.
  if (newest && navigator.serviceWorker.controller === active) return newest;
  const report = await ask(active, "adopt");
  return newest ?? report;
}

/** Waits until a worker is in charge, but not for ever: its predecessor serves the accepted version too. */
export function tookOver(worker: ServiceWorker): Promise<void> {
  return new Promise((resolve) => {
    const check = () => worker.state === "activated" && resolve();
    worker.addEventListener("statechange", check);
    setTimeout(resolve, 3_000);
    check();
  });
}
