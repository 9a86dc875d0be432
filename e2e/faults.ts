/**
 * Collects what no test may cause in any tab: an uncaught error, an error on the console, where a breach of the
 * security policy shows too, and a request to another origin than the first page's, the service worker's included.
 */
export function watchForFaults(context) {
  const faults = [];
  let ownOrigin;
  context.on("weberror", (fault) => faults.push(fault.error().message));
  context.on("console", (message) => {
    if (message.type() === "error") faults.push(`${message.text()} (${message.location().url})`);
  });
  context.on("request", (request) => {
    const { origin } = new URL(request.url());
    if (origin !== (ownOrigin ??= origin)) faults.push(`request to ${request.url()}`);
  });
  return faults;
}
