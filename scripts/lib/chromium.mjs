import { existsSync } from "node:fs";
import { announce, npx, ScriptError, which } from "./process.mjs";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/**
 * The browser that CHROMIUM names, else a Chromium on PATH. Undefined leaves the choice to Playwright,
 * so the result suits its `executablePath`.
 * @returns {string | undefined}
 */
export function findChromium() {
  return process.env.CHROMIUM || NAMES.map((name) => which(name)).find(Boolean);
}

/**
 * The same, but the headless shell comes first where it is installed. It starts pages sooner, and cannot install an app.
 * @returns {string | undefined}
 */
export function findLightestChromium() {
  return process.env.CHROMIUM || which("chromium-headless-shell") || findChromium();
}

/** Has Playwright download its own Chromium when the machine has none. */
export async function ensureChromium() {
  if (findChromium()) return;
  const { chromium } = await import("@playwright/test");
  if (existsSync(chromium.executablePath())) return;
  announce("Downloading Chromium");
  try {
    npx("playwright", ["install", "chromium"]);
  } catch (cause) {
    throw new ScriptError("Chromium could not be downloaded. Put one on PATH, or set CHROMIUM to its path.", { cause });
  }
}
