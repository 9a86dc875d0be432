import { which } from "./process.mjs";

/**
 * The stock Firefox that FIREFOX names, else one on PATH.
 * @returns {string | undefined}
 */
export function findFirefox() {
  return process.env.FIREFOX || which("firefox-esr") || which("firefox");
}
