// Each version of the app has a cache of its own, and a record says which one the user has accepted.
// The worker's life cycle alone would not do: a browser promotes a waiting worker, unasked, once the last tab closes.
import type { WorkerScope } from "./scope";

declare const self: WorkerScope;

/** The name of the cache that holds it. */
export type Version = string;

interface Choice {
  accepted?: Version;
  /** Tabs that were open at an update, by client id. They keep their version until they reload. */
  tabs: Record<string, Version | undefined>;
}

// An origin shares its caches. The space ends the scope, so that /lab/ is no prefix of /lab/next/.
const OURS = `handshake-lab ${self.registration.scope} `;
const VERSION_PREFIX = `${OURS}version `;
const CHOICE_CACHE = `${OURS}choice`;
const CHOICE_KEY = "choice.json";

export async function versionOfBuild(files: unknown): Promise<Version> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(files)));
  return VERSION_PREFIX + new DataView(digest).getBigUint64(0).toString(16);
}

export const savedVersions = async (): Promise<Version[]> =>
  (await caches.keys()).filter((name) => name.startsWith(VERSION_PREFIX));

async function readChoice(): Promise<Choice> {
  const stored = await caches.match(CHOICE_KEY, { cacheName: CHOICE_CACHE });
  return stored ? ((await stored.json()) as Choice) : { tabs: {} };
}

async function openTabs(): Promise<string[]> {
  const clients = await self.clients.matchAll({ includeUncontrolled: true });
  return clients.map(({ id }) => id);
}

/** The version that a tab runs, or without one, that a new tab gets. Nothing if the browser has dropped it. */
export async function chosenVersion(tab = ""): Promise<Version | undefined> {
  const { accepted, tabs } = await readChoice();
  const saved = await savedVersions();
  return [tabs[tab], accepted].find((version) => version && saved.includes(version));
}

export const forgetChoice = (): Promise<boolean> => caches.delete(CHOICE_CACHE);

export async function accept(version: Version): Promise<void> {
  const earlier = await readChoice();
  const saved = await savedVersions();
  const choice: Choice = { accepted: version, tabs: {} };
  for (const tab of await openTabs()) {
    choice.tabs[tab] = saved.find((name) => name === (earlier.tabs[tab] ?? earlier.accepted));
  }
  const cache = await caches.open(CHOICE_CACHE);
  await cache.put(CHOICE_KEY, new Response(JSON.stringify(choice)));
}

export async function dropUnusedVersions(newest: Version): Promise<void> {
  const saved = await savedVersions();
  const { accepted, tabs } = await readChoice();
  const used = [newest, accepted, ...(await openTabs()).map((tab) => tabs[tab])];
  // One of the caches belongs to the next worker, and this one cannot tell which.
  if (self.registration.installing ?? self.registration.waiting) return;
  await Promise.all(saved.filter((version) => !used.includes(version)).map((version) => caches.delete(version)));
}
