/**
 * Collects what no test may cause in any tab: an uncaught error, an error on the console, where a breach of the
 * security policy shows too, and a request to another origin, the service worker's included.
 */
export function watchForFaults(context, origin) {
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().message));
  context.on("console", (message) => {
    if (message.type() === "error") faults.push(`${message.text()} (${message.location().url})`);
  });
  context.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) faults.push(`request to ${request.url()}`);
  });
  return faults;
}
