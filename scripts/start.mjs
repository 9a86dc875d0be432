// npm start [-- --port N]
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { main } from "./lib/process.mjs";
import { ROOT } from "./lib/project.mjs";
import { build, COMMAND } from "./lib/stages.mjs";

await main(async () => {
  await build();
  // The command runs in this process, so a signal that ends it leaves no server behind.
  const command = join(ROOT, COMMAND);
  process.argv[1] = command;
  await import(pathToFileURL(command).href);
});
