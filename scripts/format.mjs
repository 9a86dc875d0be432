// npm run format
import { main, npx } from "./lib/process.mjs";
import { build } from "./lib/stages.mjs";
import { cargo } from "./lib/toolchain.mjs";

await main(async () => {
  await build(["packages"]);
  cargo(["fmt", "--all"]);
  npx("prettier", ["--write", "--log-level", "warn", "."]);
});
