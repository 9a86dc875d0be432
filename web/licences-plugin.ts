import type { Plugin } from "vite";
import { NOTICES_FILE, noticesText, packagesOf, withDependencies } from "../scripts/lib/licences.mjs";

/** Writes the notices of all that the page and its workers bundle. Workers are built first, each by itself. */
export function licences(): { forWorker: () => Plugin; forPage: Plugin } {
  const modules = new Set<string>();
  const note = (ids: Iterable<string>) => [...ids].forEach((id) => modules.add(id));
  return {
    forWorker: () => ({
      name: "licences-of-worker",
      generateBundle() {
        note(this.getModuleIds());
      },
    }),
    forPage: {
      name: "licences",
      generateBundle() {
        note(this.getModuleIds());
        // The service worker is built last, since it lists this file too.
        const source = noticesText([...packagesOf(modules), ...withDependencies("workbox-precaching")]);
        this.emitFile({ type: "asset", fileName: NOTICES_FILE, source });
      },
    },
  };
}
