import type { Connection } from "../../wasm-core/host/api.js";
import type { CoreEngine } from "../../wasm-core/host/engine.js";
import { toMermaid } from "../../web/src/exports/diagram/mermaid.js";
import { toSvg } from "../../web/src/exports/diagram/svg.js";
import { type JudgedCapture, pagesOf, selectionOfOne } from "../../web/src/exports/exporter.js";
import { type Wishes, attachmentsOf } from "../../web/src/exports/html/attachments.js";
import { HtmlReport } from "../../web/src/exports/html/report.js";
import { plural } from "../../web/src/ui/format.js";
import { about } from "../failure.js";
import { type SecretOptions, Secrets } from "./secrets.js";
import { clearProgress, log, showProgress } from "../terminal.js";
import { nameOf, openCapture } from "./capture-input.js";
import { Outputs } from "./outputs.js";

export interface ExtractOptions extends SecretOptions, Wishes {
  id?: number;
  pcapng?: string;
  html?: string;
  svg?: string;
  mermaid?: string;
  secrets?: string;
}

async function find(capture: JudgedCapture, id: number | undefined): Promise<[Connection, offset: number]> {
  const { connections } = capture.overview;
  if (connections === 0) throw new Error("it has no TLS or HTTPCrypt connection.");
  if (id === undefined && connections > 1) {
    throw new Error(`it has ${plural(connections, "connection")}. Choose one with --id, as check lists it.`);
  }
  let offset = 0;
  for await (const page of pagesOf(capture)) {
    const found = page.find((connection) => id === undefined || connection.id === id);
    if (found) return [found, offset + page.indexOf(found)];
    offset += page.length;
  }
  throw new Error(`it has no connection with the id ${id}.`);
}

async function writeFiles(capture: JudgedCapture, engine: CoreEngine, options: ExtractOptions): Promise<void> {
  const { pcapng, html, svg, mermaid, secrets, withSecrets = false, withPlaintext = false } = options;
  const [connection, offset] = await about(capture.name, () => find(capture, options.id));
  const keylog = withSecrets || secrets !== undefined ? await engine.secretsOf(connection.id) : undefined;
  if (keylog === "") {
    const why = connection.protocol === "tls" ? connection.decryption.client.message : "HTTPCrypt has none of its own.";
    throw new Error(`${capture.name}: no secret of this connection is known. ${why ?? ""}`.trim());
  }

  const outputs = new Outputs();
  if (secrets !== undefined) await (await outputs.open(secrets, { isSecret: true }))(keylog ?? "");
  if (pcapng !== undefined) {
    const frames = await engine.excerpt(connection.id, withSecrets);
    const write = await outputs.open(pcapng, { isSecret: withSecrets });
    for await (const part of frames.stream()) await write(part);
  }
  if ([html, svg, mermaid].some((path) => path !== undefined)) {
    const attachments = await attachmentsOf(engine, await engine.inspect(connection.id), options);
    const open = (path: string) => outputs.open(path, { isSecret: withPlaintext });
    if (svg !== undefined) await (await open(svg))(toSvg(attachments.diagram).text);
    if (mermaid !== undefined) await (await open(mermaid))(toMermaid(attachments.diagram));
    if (html !== undefined) {
      const report = new HtmlReport(await outputs.open(html, { isSecret: withSecrets || withPlaintext }), attachments);
      await report.add({ ...capture, selection: selectionOfOne(connection, offset) });
      await report.finish();
    }
  }
  outputs.close();
}

export async function extract(path: string, options: ExtractOptions, engine: CoreEngine): Promise<void> {
  const wanted = [options.pcapng, options.html, options.svg, options.mermaid, options.secrets];
  if (wanted.every((output) => output === undefined)) {
    throw new Error("Name a file to write, with --pcapng, --html, --svg, --mermaid or --secrets.");
  }
  const [name, secrets] = [nameOf(path), new Secrets(options)];
  await Outputs.check(wanted, [path, ...secrets.paths], engine);
  await secrets.addTo(engine);
  const input = await about(name, () => openCapture(path, engine));
  try {
    const analysis = about(name, () => engine.analyse(input.source, showProgress));
    const overview = await analysis.finally(clearProgress);
    for (const warning of overview.warnings) log(`Warning: ${warning}`);
    await writeFiles({ name, overview, engine }, engine, options);
  } finally {
    input.close();
  }
}
