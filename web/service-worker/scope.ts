// The parts of a service worker's global scope that we use. TypeScript's own cannot share a program with the DOM's.
import type { PrecacheEntry } from "workbox-precaching";

export interface ExtendableEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

export interface FetchEvent extends ExtendableEvent {
  request: Request;
  clientId: string;
  respondWith(response: Promise<Response>): void;
}

interface Events {
  install: ExtendableEvent;
  fetch: FetchEvent;
  message: ExtendableEvent & { data: unknown; ports: MessagePort[]; source: { id: string } };
}

export interface WorkerScope {
  /** The build puts its list of files in this name's place. */
  __WB_MANIFEST: PrecacheEntry[];
  registration: ServiceWorkerRegistration;
  clients: {
    claim(): Promise<void>;
    matchAll(options: { includeUncontrolled: boolean }): Promise<{ id: string }[]>;
  };
  skipWaiting(): Promise<void>;
  addEventListener<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
}
