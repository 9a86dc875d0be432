// Skips a build stage when the contents of its inputs are those of its last success.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { announce } from "./process.mjs";
import { ROOT } from "./project.mjs";

const NEVER_AN_INPUT = /^(tests|node_modules)$|\.test\.tsx?$/;

/**
 * @param {string} path relative to the project's root
 * @returns {string[]}
 */
function filesUnder(path) {
  const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
  if (!stats) return [];
  if (!stats.isDirectory()) return [path];
  return readdirSync(join(ROOT, path))
    .filter((name) => !NEVER_AN_INPUT.test(name))
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

/** @param {string[]} inputs */
function fingerprint(inputs) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap(filesUnder)) {
    const content = readFileSync(join(ROOT, file));
    hash.update(`${file}\0${content.length}\0`).update(content);
  }
  return hash.digest("hex");
}

/**
 * @param {{ name: string, title: string, inputs: string[], outputs: string[] }} stage
 * @param {() => void | Promise<void>} work
 */
export async function whenStale({ name, title, inputs, outputs }, work) {
  const stamp = join(ROOT, ".cache", "stamps", name);
  const current = fingerprint(inputs);
  const built = outputs.every((path) => existsSync(join(ROOT, path)));
  if (built && existsSync(stamp) && readFileSync(stamp, "utf8") === current) {
    announce(`${title}: up to date`);
    return;
  }
  announce(title);
  rmSync(stamp, { force: true });
  await work();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, current);
}
