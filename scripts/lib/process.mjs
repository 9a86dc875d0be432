// Running other programs. These scripts start before node_modules exists, so they use Node alone.
import { spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { ROOT } from "./project.mjs";

/** @typedef {Omit<import("node:child_process").SpawnSyncOptions, "encoding">} Options */

/** A failure whose message tells the user all there is to know, so no stack is shown. */
export class ScriptError extends Error {}

/** @param {string} message */
export function announce(message) {
  console.error(`==> ${message}`);
}

/**
 * @param {string} name
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {string | undefined}
 */
export function which(name, env = process.env) {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, file)).find(isExecutable);
}

/** @param {string} path */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * Runs a program with its output shown, and throws if it fails.
 * @param {string} command
 * @param {string[]} args
 * @param {Options} [options]
 */
export function run(command, args, options = {}) {
  const { status, signal, error } = spawnSync(command, args, { cwd: ROOT, stdio: "inherit", ...options });
  if (status === 0) return;
  const cause = error?.message ?? (signal ? `signal ${signal}` : `exit status ${status}`);
  throw new ScriptError(`"${[basename(command), ...args].join(" ")}" failed (${cause}).`);
}

/**
 * What a program prints, or undefined if it is missing or fails.
 * @param {string} command
 * @param {string[]} args
 * @param {Options} [options]
 * @returns {string | undefined}
 */
export function output(command, args, options = {}) {
  const { status, stdout } = spawnSync(command, args, { cwd: ROOT, encoding: "utf8", ...options });
  return status === 0 ? stdout.trim() : undefined;
}

/** @param {string[]} args */
export function npm(args) {
  // On Windows npm is a batch file, which cannot be spawned; its script can.
  const script = process.env.npm_execpath;
  if (script && basename(script).startsWith("npm")) run(process.execPath, [script, ...args]);
  else run("npm", args);
}

/**
 * Runs a command that one of our npm packages provides.
 * @param {string} command
 * @param {string[]} args
 */
export function npx(command, args) {
  npm(["exec", "--no", "--", command, ...args]);
}

/** @param {(args: string[]) => void | Promise<void>} script */
export async function main(script) {
  try {
    await script(process.argv.slice(2));
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}

/**
 * Runs the named tasks, or all of them when none is named, in the table's order.
 * @param {Record<string, () => void | Promise<void>>} tasks
 * @param {string[]} names
 */
export async function runTasks(tasks, names) {
  const unknown = names.find((name) => !Object.hasOwn(tasks, name));
  if (unknown) throw new ScriptError(`There is no stage "${unknown}". Choose from: ${Object.keys(tasks).join(", ")}.`);
  for (const [name, task] of Object.entries(tasks)) {
    if (names.length === 0 || names.includes(name)) await task();
  }
}
