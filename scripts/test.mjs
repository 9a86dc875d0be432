// npm test [-- rust unit e2e git-install]
import { ensureChromium } from "./lib/chromium.mjs";
import { announce, main, npx, runTasks } from "./lib/process.mjs";
import { build } from "./lib/stages.mjs";
import { cargo, excluding, NATIVE_CRATES } from "./lib/toolchain.mjs";

/** @type {Promise<void> | undefined} */
let built;
const buildOnce = () => (built ??= build());

const suites = {
  rust() {
    announce("Rust tests");
    cargo(["test", "--all-targets", ...NATIVE_CRATES, ...excluding(["fuzz"])]);
  },
  async unit() {
    await buildOnce();
    announce("Vitest");
    npx("vitest", ["run"]);
  },
  async e2e() {
    await buildOnce();
    await ensureChromium();
    announce("Playwright");
    npx("playwright", ["test"]);
  },
  async "git-install"() {
    await build(["packages"]);
    await ensureChromium();
    announce("Installing the last commit from its git URL");
    npx("playwright", ["test", "--project", "git-install"]);
  },
};

await main((names) => runTasks(suites, names.length > 0 ? names : ["rust", "unit", "e2e"]));
