// Times whole processes, start-up included. A run counts only if it shows that it read every download to its end.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { Connection } from "../../wasm-core/host/api.ts";
import { ScriptError } from "../lib/process.mjs";
import { ROOT } from "../lib/project.mjs";
import { COMMAND } from "../lib/stages.mjs";
import { npmPeer } from "./npm-peers.ts";
import type { Workload } from "./workloads.ts";

export interface Cost {
  seconds: number;
  /** The peak resident set. */
  megabytes: number;
}

function measure(program: string, args: string[]): Cost & { output: string } {
  const start = performance.now();
  // Settings such as NODE_EXTRA_CA_CERTS slow every start of Node, whatever it runs.
  const env = { PATH: process.env["PATH"], HOME: process.env["HOME"] };
  const { stdout, stderr, status, error } = spawnSync("time", ["-f", "%M", program, ...args], {
    maxBuffer: 2 ** 30,
    env,
  });
  const seconds = (performance.now() - start) / 1000;
  if (error) throw new ScriptError(`The benchmark needs GNU time on PATH (${error.message}).`);
  if (status !== 0) throw new Error(`${program} failed: ${stderr.toString()}`);
  return {
    seconds,
    megabytes: Number(stderr.toString().trim().split("\n").at(-1)) * 1.024e-3,
    output: stdout.toString(),
  };
}

export function timeCheck({ capturePath, keylogPath, connections, bytesEach }: Workload, flags: string[] = []): Cost {
  const args = [join(ROOT, COMMAND), "check", capturePath, "--keylog", keylogPath, "--json", ...flags];
  const { output, ...cost } = measure(process.execPath, args);
  const judged = (JSON.parse(output) as { connections: Connection[] }).connections;
  const whole = judged.filter(
    ({ verdict, app_data }) => verdict === "conforms" && app_data.server?.bytes === bytesEach,
  );
  if (whole.length !== connections) throw new Error(`check read ${whole.length} of ${connections} downloads`);
  return cost;
}

/** The fastest setting found in which tshark still decrypts every record. It prints each close_notify. */
export function timeTshark({ capturePath, keylogPath, connections }: Workload): Cost {
  const { output, ...cost } = measure("tshark", [
    ...["-n", "-r", capturePath, "-o", `tls.keylog_file:${keylogPath}`, "--disable-protocol", "http"],
    ...["-o", "tcp.analyze_sequence_numbers:FALSE", "-Y", "tls.alert_message"],
    ...["-T", "fields", "-e", "tls.alert_message.desc"],
  ]);
  const closures = output.split("\n").filter((line) => line === "0").length;
  if (closures < connections)
    throw new Error(`tshark decrypted ${closures} closing alerts for ${connections} downloads`);
  return cost;
}

/** One load with its defaults. Its start-up is not counted. */
export function timeWiregasm({ capturePath, keylogPath }: Workload): Cost {
  const script = npmPeer("@goodtools/wiregasm", "dist/wiregasm.js");
  const runner = join(ROOT, "scripts/bench/wiregasm.mjs");
  const { output, megabytes } = measure(process.execPath, [runner, script, capturePath, keylogPath]);
  const { seconds, alerts } = JSON.parse(output) as { seconds: number; alerts: number };
  if (alerts === 0) throw new Error("Wiregasm decrypted no closing alert");
  return { seconds, megabytes };
}
