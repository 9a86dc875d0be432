// Finds or installs what compiles the core: Rust with wasm32, and clang, since ring holds C.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { announce, output, run, ScriptError, which } from "./process.mjs";
import { CORE, TOOL_CACHE } from "./project.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
/** Each WebAssembly module's name in wasm-core/pkg, and its crate. */
export const MODULES = { wasm: "wasm", oracle: "oracle-wasm", secalgo: "secalgo-wasm" };
/** These run only as WebAssembly, and their dependencies are slow to compile. */
export const BOUNDARY_CRATES = [...Object.values(MODULES), "boundary"];
export const excluding = (/** @type {string[]} */ names) => names.flatMap((name) => ["--exclude", name]);
export const NATIVE_CRATES = ["--workspace", ...excluding([...BOUNDARY_CRATES, "bindgen"])];

const CONDA_PREFIX = join(TOOL_CACHE, "conda");
const CONDA_RUST = "1.96.0";
const CONDA_PACKAGES = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`, "clang", "llvm-tools"];
// Apple's clang has no WebAssembly back end, and Homebrew keeps its own off PATH.
const HOMEBREW_CLANG = ["/opt/homebrew/opt/llvm/bin/clang", "/usr/local/opt/llvm/bin/clang"];
const RUSTUP_TIMEOUT_MS = 180_000;

/** @param {string[]} folders */
function withPath(folders) {
  return { ...process.env, PATH: [...folders, process.env.PATH].join(delimiter) };
}

/**
 * @param {string} file in wasm-core
 * @param {RegExp} pattern
 */
function valueIn(file, pattern) {
  const value = pattern.exec(readFileSync(join(CORE, file), "utf8"))?.[1];
  if (!value) throw new ScriptError(`wasm-core/${file} has nothing that matches ${pattern}.`);
  return value;
}

const oldestRust = () => valueIn("Cargo.toml", /^rust-version = "(.+)"/m);

/** @param {NodeJS.ProcessEnv} env */
function hasRecentRust(env) {
  const version = output("rustc", ["--version"], { env })?.split(" ")[1];
  return version !== undefined && version.localeCompare(oldestRust(), "en", { numeric: true }) >= 0;
}

/** @param {NodeJS.ProcessEnv} env */
function hasWasmTarget(env) {
  const libraries = output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET], { env });
  return libraries !== undefined && existsSync(libraries);
}

/**
 * Adds a C compiler for WebAssembly to the environment, if there is one.
 * @param {NodeJS.ProcessEnv} env
 * @returns {NodeJS.ProcessEnv | undefined}
 */
function withClang(env) {
  if (env.CC_wasm32_unknown_unknown) return env;
  const clang = [which("clang", env), ...HOMEBREW_CLANG].find(
    (path) => path && output(path, ["--print-targets"])?.includes("wasm32"),
  );
  if (!clang) return undefined;
  const archiver =
    which("llvm-ar", { PATH: dirname(clang) }) ?? output(clang, ["--print-prog-name=llvm-ar"]) ?? "llvm-ar";
  const found = output(archiver, ["--version"], { env }) !== undefined;
  return { ...env, CC_wasm32_unknown_unknown: clang, ...(found && { AR_wasm32_unknown_unknown: archiver }) };
}

/** @param {NodeJS.ProcessEnv} env */
function ifComplete(env) {
  return hasRecentRust(env) && hasWasmTarget(env) ? withClang(env) : undefined;
}

const installed = () => ifComplete(withPath([]));

function cachedConda() {
  return existsSync(CONDA_PREFIX) ? ifComplete(withPath([join(CONDA_PREFIX, "bin")])) : undefined;
}

/**
 * @param {string} command
 * @param {string[]} args
 * @param {number} [timeout]
 */
function attempt(command, args, timeout) {
  try {
    run(command, args, { timeout });
    return true;
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    announce(error.message);
    return false;
  }
}

function throughRustup() {
  const env = withPath([]);
  if (!which("rustup") || !hasRecentRust(env) || !withClang(env)) return undefined;
  announce(`Adding ${WASM_TARGET} with rustup`);
  return attempt("rustup", ["target", "add", WASM_TARGET], RUSTUP_TIMEOUT_MS) ? installed() : undefined;
}

function throughConda() {
  const conda = which("micromamba") ?? which("mamba") ?? which("conda");
  if (!conda) return undefined;
  announce(`Installing Rust ${CONDA_RUST} and clang from conda-forge into ${CONDA_PREFIX}`);
  const args = ["create", "-y", "-p", CONDA_PREFIX, "--override-channels", "-c", "conda-forge", ...CONDA_PACKAGES];
  return attempt(conda, args) ? cachedConda() : undefined;
}

function whatToInstall() {
  const env = withPath([]);
  const missing = [
    !hasRecentRust(env) && `Rust ${oldestRust()} or later (https://rustup.rs, or "rustup update")`,
    !hasWasmTarget(env) && `Rust's WebAssembly target ("rustup target add ${WASM_TARGET}")`,
    !withClang(env) && `clang with WebAssembly support ("apt install clang llvm" or "brew install llvm")`,
  ].filter(Boolean);
  return [
    "The core cannot be compiled until these are installed:",
    ...missing.map((item) => `  - ${item}`),
    "Or put micromamba or conda on PATH, and all of it is installed into a cache folder for you.",
  ].join("\n");
}

/** @type {NodeJS.ProcessEnv | undefined} */
let chosen;

/** The environment in which cargo can build for this machine and for WebAssembly. */
export function rustEnvironment() {
  chosen ??= installed() ?? cachedConda() ?? throughRustup() ?? throughConda();
  if (!chosen) throw new ScriptError(whatToInstall());
  return chosen;
}

/** The Rust environment for compiling the modules. */
export function wasmEnvironment() {
  const env = rustEnvironment();
  // RUSTFLAGS replaces the flags in .cargo/config.toml, where SIMD is turned on.
  const own = valueIn(".cargo/config.toml", /^rustflags = \[(.+)\]/m).replace(/[",]/g, "");
  return env.RUSTFLAGS === undefined ? env : { ...env, RUSTFLAGS: `${env.RUSTFLAGS} ${own}` };
}

/** @param {string[]} args */
export function cargo(args) {
  run("cargo", args, { cwd: CORE, env: rustEnvironment() });
}
