// npm run fuzz [-- target... --minutes N]
import { mkdirSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { announce, main, run, runTasks, ScriptError } from "./lib/process.mjs";
import { CORE, ROOT } from "./lib/project.mjs";
import { rustEnvironment } from "./lib/toolchain.mjs";

const CRATE = join(CORE, "fuzz");
const WORK = join(ROOT, ".cache", "fuzz");
const BUILD = resolve(process.env.CARGO_TARGET_DIR ?? join(WORK, "target"));
const FUZZER = join(BUILD, "fuzz", "fuzz");
const USUAL_MINUTES = 10;
/** What the linker gives a WebAssembly module. */
const WASM_STACK_KIB = 1024;
const LIMITS = ["-max_len=32768", "-timeout=30"];

/** @param {string[]} args */
function readArguments(args) {
  const at = args.indexOf("--minutes");
  if (at < 0) return { names: args, minutes: USUAL_MINUTES };
  const minutes = Number(args[at + 1]);
  if (!(minutes > 0)) throw new ScriptError("--minutes takes a number above 0.");
  return { names: [...args.slice(0, at), ...args.slice(at + 2)], minutes };
}

let isBuilt = false;

function buildOnce() {
  if (isBuilt) return;
  announce("Building the fuzzer");
  const env = { ...rustEnvironment(), CARGO_TARGET_DIR: BUILD, RUSTC_WRAPPER: join(CRATE, "instrument.sh") };
  run("cargo", ["build", "--profile", "fuzz", "--features", "engine"], { cwd: CRATE, env });
  isBuilt = true;
}

/**
 * @param {string} name
 * @param {number} minutes
 */
function fuzz(name, minutes) {
  buildOnce();
  const folder = join(WORK, name);
  const [corpus, faults] = [join(folder, "corpus"), join(folder, "faults")];
  mkdirSync(faults, { recursive: true });
  const env = { ...rustEnvironment(), FUZZ_TARGET: name };
  const common = [corpus, ...LIMITS, `-artifact_prefix=${faults}/`];

  announce(`Fuzzing ${name}`);
  const search = [`-dict=${join(folder, "dictionary")}`, "-entropic_scale_per_exec_time=1", "-print_funcs=0"];
  run(FUZZER, [...common, ...search, `-max_total_time=${Math.ceil(minutes * 60)}`], {
    env: { ...env, FUZZ_FOLDER: folder },
  });

  // libFuzzer cannot save an input that overflows the stack, but it keeps those that go deepest.
  announce(`Replaying the corpus of ${name} on a stack of ${WASM_STACK_KIB} KiB`);
  run("sh", ["-c", `ulimit -s ${WASM_STACK_KIB} && exec "$@"`, "sh", FUZZER, ...common, "-runs=0"], { env });
}

await main((args) => {
  const { names, minutes } = readArguments(args);
  const targets = readdirSync(join(CRATE, "src", "targets"))
    .map((file) => basename(file, ".rs"))
    .filter((name) => name !== "mod");
  return runTasks(Object.fromEntries(targets.map((name) => [name, () => fuzz(name, minutes)])), names);
});
