import type { Connection, Engine, Overview } from "../wasm-core/host/api.js";
import { loadEngine, withFile } from "../wasm-core/host/node.js";
import { EXIT, about } from "./failure.js";
import { describeConnection, describeOverview } from "./report.js";
import { type SecretOptions, addSecrets } from "./secrets.js";
import { SCHEMA, clearProgress, showProgress } from "./terminal.js";

const PAGE = 500;

export interface CheckOptions extends SecretOptions {
  digest?: boolean;
  json?: boolean;
}

async function* pages(engine: Engine, total: number): AsyncGenerator<Connection[]> {
  for (let offset = 0; offset < total; offset += PAGE) {
    yield (await engine.page({ search: "", verdict: null, offset, limit: PAGE })).connections;
  }
}

/** Waits for each write, so that a slow reader does not make the output pile up in memory. */
function write(text: string): Promise<void> {
  return new Promise((resolve) => {
    process.stdout.write(text, () => {
      resolve();
    });
  });
}

async function writeJson(engine: Engine, overview: Overview): Promise<void> {
  await write(`{"schema":${SCHEMA},"connections":[`);
  let separator = "\n";
  for await (const connections of pages(engine, overview.connections)) {
    await write(separator + connections.map((connection) => JSON.stringify(connection)).join(",\n"));
    separator = ",\n";
  }
  const { frames, verdicts, skipped, warnings } = overview;
  await write(`\n],${JSON.stringify({ frames, verdicts, skipped, warnings }).slice(1)}\n`);
}

async function writeText(engine: Engine, overview: Overview): Promise<void> {
  for await (const connections of pages(engine, overview.connections)) {
    await write(connections.map(describeConnection).join(""));
  }
  await write(describeOverview(overview));
}

/** Returns the exit status. */
export async function check(capture: string, options: CheckOptions, wasm: URL): Promise<number> {
  const engine = await loadEngine(wasm, { digest: options.digest ?? false, rereadable: false });
  await addSecrets(engine, options);
  const analysis = about(capture, () => withFile(capture, (source) => engine.analyseSource(source, showProgress)));
  const overview = await analysis.finally(clearProgress);
  await (options.json ? writeJson : writeText)(engine, overview);
  return overview.verdicts.violates > 0 ? EXIT.violation : EXIT.fine;
}
