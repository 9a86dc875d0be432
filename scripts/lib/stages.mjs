import { chmodSync, copyFileSync, cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { npm, npx, run, runTasks } from "./process.mjs";
import { CORE, ROOT } from "./project.mjs";
import { whenStale } from "./stamps.mjs";
import { wasmPackEnvironment } from "./toolchain.mjs";

export const COMMAND = "dist/cli/main.js";

const WASM = "wasm-core/pkg/wasm_bg.wasm";
const SCENARIOS = "protocols/scenarios";
const BUNDLE_INPUTS = ["package-lock.json", "tsconfig.json", "scripts/lib", "wasm-core/host", "wasm-core/pkg"];

function packages() {
  const marker = "node_modules/.package-lock.json";
  const stage = { name: "packages", title: "npm packages", inputs: ["package-lock.json"], outputs: [marker] };
  return whenStale(stage, () => {
    // `npm ci` empties node_modules first, which is wasteful when most of it is right.
    npm([...(existsSync(join(ROOT, marker)) ? ["install", "--no-save"] : ["ci"]), "--include=dev"]);
  });
}

function wasm() {
  const inputs = ["crates", "Cargo.toml", "Cargo.lock", ".cargo"].map((path) => `wasm-core/${path}`);
  const outputs = [WASM, "wasm-core/pkg/wasm.js", "wasm-core/pkg/wasm.d.ts"];
  return whenStale({ name: "wasm", title: "WebAssembly core", inputs, outputs }, () => {
    // Left to itself, wasm-pack downloads wasm-bindgen and wasm-opt from outside any package registry.
    const offline = ["--mode", "no-install", "--no-opt"];
    const layout = ["--target", "web", "--no-pack", "--out-dir", join(CORE, "pkg"), "--out-name", "wasm"];
    run("wasm-pack", ["build", "crates/wasm", ...offline, ...layout], { cwd: CORE, env: wasmPackEnvironment() });
  });
}

function web() {
  const inputs = [...BUNDLE_INPUTS, "vite.config.ts", "web", "public", "traces", "protocols"];
  return whenStale({ name: "web", title: "App", inputs, outputs: ["dist/web/index.html", "dist/web/sw.js"] }, () => {
    npx("vite", ["build"]);
  });
}

function cli() {
  const inputs = [...BUNDLE_INPUTS, "package.json", "cli", "web/security-policy.ts", SCENARIOS];
  const wasmCopy = "dist/cli/wasm_bg.wasm";
  return whenStale({ name: "cli", title: "Command", inputs, outputs: [COMMAND, wasmCopy] }, async () => {
    const { build } = await import("esbuild");
    await build({
      absWorkingDir: ROOT,
      entryPoints: ["cli/main.ts"],
      outfile: COMMAND,
      bundle: true,
      platform: "node",
      format: "esm",
      target: "node20",
      // Bundled CommonJS packages call `require`, which an ES module lacks.
      banner: {
        js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
      },
    });
    chmodSync(join(ROOT, COMMAND), 0o755);
    copyFileSync(join(ROOT, WASM), join(ROOT, wasmCopy));
    cpSync(join(ROOT, SCENARIOS), join(ROOT, "dist/cli/scenarios"), { recursive: true });
  });
}

/**
 * Builds the named stages, or all of them.
 * @param {string[]} [names]
 */
export function build(names = []) {
  const needsPackages = names.includes("web") || names.includes("cli");
  return runTasks({ packages, wasm, web, cli }, needsPackages ? ["packages", ...names] : names);
}
