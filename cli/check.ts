import { isAscii } from "node:buffer";
import type { Overview, Query } from "../wasm-core/host/api.js";
import type { CoreEngine } from "../wasm-core/host/engine.js";
import { loadEngine } from "../wasm-core/host/engine.node.js";
import { withFile } from "../wasm-core/host/source.node.js";
import { EXIT, about } from "./failure.js";
import { describeConnection, describeOverview } from "./report.js";
import { type SecretOptions, addSecrets } from "./secrets.js";
import { SCHEMA, clearProgress, printableJson, showProgress } from "./terminal.js";

const PAGE = 500;

export interface CheckOptions extends SecretOptions {
  digest?: boolean;
  json?: boolean;
}

function* pages(total: number): Generator<Query> {
  for (let offset = 0; offset < total; offset += PAGE) yield { search: "", verdict: null, offset, limit: PAGE };
}

/** Waits for each write, so that a slow reader does not make the output pile up in memory. */
function write(text: string | Uint8Array): Promise<void> {
  return new Promise((resolve) => {
    process.stdout.write(text, () => {
      resolve();
    });
  });
}

async function writeJson(engine: CoreEngine, overview: Overview): Promise<void> {
  await write(`{"schema":${SCHEMA},"connections":[`);
  for (const query of pages(overview.connections)) {
    const lines = (await engine.pageAsJson(query)).subarray(query.offset === 0 ? ",".length : 0);
    await write(isAscii(lines) ? lines : printableJson(new TextDecoder().decode(lines)));
  }
  const { frames, verdicts, skipped, warnings } = overview;
  await write(`\n],${printableJson(JSON.stringify({ frames, verdicts, skipped, warnings })).slice(1)}\n`);
}

async function writeText(engine: CoreEngine, overview: Overview): Promise<void> {
  for (const query of pages(overview.connections)) {
    await write((await engine.page(query)).connections.map(describeConnection).join(""));
  }
  await write(describeOverview(overview));
}

/** Returns the exit status. `home` is the address of the command's own script. */
export async function check(capture: string, options: CheckOptions, home: string): Promise<number> {
  const [wasm, helperScript] = [new URL("oracle_bg.wasm", home), new URL("helper.js", home)];
  const engine = loadEngine(wasm, { digest: options.digest ?? false, rereadable: false, helperScript });
  await addSecrets(engine, options);
  const analysis = about(capture, () => withFile(capture, (source) => engine.analyse(source, showProgress)));
  const overview = await analysis.finally(clearProgress);
  await (options.json ? writeJson : writeText)(engine, overview);
  return overview.verdicts.violates > 0 ? EXIT.violation : EXIT.fine;
}
