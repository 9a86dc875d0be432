// npm run build [-- packages wasm licences web cli library]
import { main } from "./lib/process.mjs";
import { build } from "./lib/stages.mjs";

await main(build);
