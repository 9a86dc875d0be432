// npm runs this before it packs or links the project, and when it installs it from git or from a folder.
// It also runs it after a plain `npm install` or `npm ci` in a checkout, which needs no build.
import { realpathSync } from "node:fs";
import { main, run, ScriptError } from "./lib/process.mjs";
import { ROOT } from "./lib/project.mjs";

/** Settings of the outer command, which would misdirect the npm that the build runs for its own tools. */
const OUTER_SETTINGS = /^npm_config_(global|location|prefix|local_prefix|dry_run|json|omit|package_lock_only)$/i;

function installsOwnPackages() {
  const { npm_command: command = "", npm_config_local_prefix: project, npm_config_global: isGlobal } = process.env;
  if (!/^(ci|install(-ci-test|-test)?)$/.test(command) || isGlobal === "true") return false;
  return project !== undefined && realpathSync(project) === realpathSync(ROOT);
}

/** npm would build, report success, and leave only a link to the temporary clone that it then removes. */
function wouldLinkToClone() {
  const { _PACOTE_NO_PREPARE_: clone, npm_config_global: isGlobal, npm_config_install_links: copies } = process.env;
  return clone !== undefined && isGlobal === "true" && copies !== "true";
}

await main(() => {
  if (wouldLinkToClone()) throw new ScriptError("To install globally from git, add --install-links.");
  if (installsOwnPackages()) return;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTER_SETTINGS.test(name)));
  // What `npm pack` prints is read by scripts, so the build reports on stderr.
  run(process.execPath, ["scripts/build.mjs"], { env, stdio: ["ignore", 2, 2] });
});
