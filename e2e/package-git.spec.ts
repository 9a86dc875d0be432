// npm test -- git-install. npm clones the last commit and builds it from nothing, the Rust too.
import { pathToFileURL } from "node:url";
import { outputOf, testInstalled } from "./installed.js";
import { inProject } from "./lab.js";

testInstalled(async (folder) => {
  const commit = (await outputOf("git", ["rev-parse", "HEAD"], inProject("."))).trim();
  const url = `git+${pathToFileURL(inProject(".")).href.replace(/\/$/, "")}#${commit}`;
  await outputOf("npm", ["install", "--no-audit", url], folder);
});
