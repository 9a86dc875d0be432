// Times whole processes, start-up included. A run counts only if it shows that everything was decrypted.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Connection } from "../../wasm-core/host/api.ts";
import { ROOT } from "../lib/project.mjs";
import { COMMAND } from "../lib/stages.mjs";

export interface Workload {
  capturePath: string;
  keylogPath: string;
  connections: number;
  bytesEach: number;
}

function timed(program: string, args: string[]): { seconds: number; output: string } {
  const start = performance.now();
  const output = execFileSync(program, args, {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    maxBuffer: 2 ** 30,
  });
  return { seconds: (performance.now() - start) / 1000, output };
}

export function timeCheck({ capturePath, keylogPath, connections, bytesEach }: Workload): number {
  const { seconds, output } = timed(process.execPath, [
    join(ROOT, COMMAND),
    "check",
    capturePath,
    "--keylog",
    keylogPath,
    "--json",
  ]);
  const judged = (JSON.parse(output) as { connections: Connection[] }).connections;
  const whole = judged.filter(
    ({ verdict, app_data }) => verdict === "conforms" && app_data.server?.bytes === bytesEach,
  );
  if (whole.length !== connections) throw new Error(`check read ${whole.length} of ${connections} downloads`);
  return seconds;
}

/** The fastest setting found in which tshark still decrypts every record. It prints each close_notify. */
export function timeTshark({ capturePath, keylogPath, connections }: Workload): number {
  const { seconds, output } = timed("tshark", [
    ...["-n", "-r", capturePath, "-o", `tls.keylog_file:${keylogPath}`, "--disable-protocol", "http"],
    ...["-o", "tcp.analyze_sequence_numbers:FALSE", "-Y", "tls.alert_message"],
    ...["-T", "fields", "-e", "tls.alert_message.desc"],
  ]);
  const closures = output.split("\n").filter((line) => line === "0").length;
  if (closures < connections)
    throw new Error(`tshark decrypted ${closures} closing alerts for ${connections} downloads`);
  return seconds;
}
