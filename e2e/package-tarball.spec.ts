import { join } from "node:path";
import { outputOf, testInstalled } from "./installed.js";
import { inProject } from "./lab.js";

testInstalled(async (folder) => {
  // All is built already, and a build now would pull the app from under the other tests.
  const packed = await outputOf("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], inProject("."));
  await outputOf("npm", ["install", "--offline", "--no-audit", join(folder, packed.trim().split("\n").at(-1))], folder);
});
