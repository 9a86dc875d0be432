import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";

/** A larger file fails the build: leaving it out would make "Ready offline" untrue. */
export const LARGEST_FILE = 32 * 1024 * 1024;

const digest = (path: string) => `sha256-${createHash("sha256").update(readFileSync(path)).digest("base64")}`;

/** Builds sw.js, with a list of every file in `outDir`. */
export function offline(outDir: string): Plugin[] {
  return VitePWA({
    strategies: "injectManifest",
    srcDir: "service-worker",
    filename: "sw.ts",
    // The page registers the worker itself, and the manifest is a plain file in public/.
    injectRegister: false,
    manifest: false,
    injectManifest: {
      rollupFormat: "iife",
      globPatterns: ["**/*"],
      globIgnores: [],
      maximumFileSizeToCacheInBytes: LARGEST_FILE,
      // Digests keep a half-uploaded build, or a host's fallback page, from being saved as the app.
      // Pages have none, because some hosts add to them.
      manifestTransforms: [
        (entries) => ({
          manifest: entries.map((entry) =>
            entry.url.endsWith(".html") ? entry : { ...entry, integrity: digest(join(outDir, entry.url)) },
          ),
        }),
      ],
    },
  });
}
