// The output of `check` for people.
import type { Connection, Finding, Overview, Side } from "../wasm-core/host/api.js";
import { printable } from "./terminal.js";

const SIDES: Side[] = ["client", "server"];
const LABEL_WIDTH = 11;

function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function row(label: string, text: string): string {
  return `  ${label.padEnd(LABEL_WIDTH)} ${text}`;
}

function findingRows(finding: Finding): string[] {
  const details = [
    finding.side ?? (finding.kind === "violation" && "side unknown"),
    `frame ${finding.frame}`,
    finding.reference,
    finding.count > 1 && `${finding.count} times`,
    finding.consequence_of && `follows from ${finding.consequence_of}`,
  ];
  const label = finding.kind === "violation" ? "VIOLATION" : finding.kind;
  return [row(label, `${finding.rule} (${details.filter(Boolean).join(", ")})`), row("", finding.message)];
}

function dataRows({ app_data }: Connection): string[] {
  return SIDES.flatMap((side) => {
    const data = app_data[side];
    if (!data) return [];
    return row("data", `${count(data.bytes, "byte")} from the ${side}${data.sha256 ? `, SHA-256 ${data.sha256}` : ""}`);
  });
}

function decryptionRows({ decryption: { client, server } }: Connection): string[] {
  const alike = client.state === server.state && client.message === server.message;
  const parts = alike ? [["both sides", client] as const] : [["client", client] as const, ["server", server] as const];
  return parts.flatMap(([who, { state, reason, message }]) =>
    reason ? [row("decryption", `${state} for ${alike ? who : `the ${who}`} (${reason})`), row("", message ?? "")] : [],
  );
}

export function describeConnection(connection: Connection): string {
  const { client, server, sni, version, cipher_suite_name: suite, verdict } = connection;
  // The decryption rows already say why records were not authenticated.
  const unchecked = connection.not_checked.filter(
    ({ rule }) => rule !== "record-authentication" && rule !== "httpcrypt-tag",
  );
  const lines = [
    [`${client} -> ${server}`, sni, version, suite].filter(Boolean).join("  "),
    `  ${verdict.toUpperCase()}: ${connection.summary}`,
    ...connection.findings.flatMap(findingRows),
    ...unchecked.map(({ rule, side, reason }) => row("not checked", `${rule}${side ? ` (${side})` : ""}: ${reason}`)),
    ...decryptionRows(connection),
    ...dataRows(connection),
  ];
  return `${lines.map(printable).join("\n")}\n\n`;
}

export function describeOverview({ connections, frames, verdicts, skipped, warnings }: Overview): string {
  const tally = `${verdicts.conforms} conforming, ${verdicts.violates} violating, ${verdicts.inconclusive} inconclusive`;
  const flows = Object.entries({ QUIC: skipped.quic, DTLS: skipped.dtls, other: skipped.other })
    .filter(([, number]) => number > 0)
    .map(([kind, number]) => count(number, `${kind} flow`));
  const lines = [
    `${count(connections, "connection")} in ${count(frames, "frame")}${connections > 0 ? `: ${tally}` : ""}.`,
    ...(flows.length > 0 ? [`Not analysed: ${flows.join(", ")}.`] : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return `${lines.map(printable).join("\n")}\n`;
}
