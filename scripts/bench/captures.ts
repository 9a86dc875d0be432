// Times `check`, the app, tshark and Wiregasm on the same captures, in one run.
import { withApp } from "./browser.ts";
import { type BareCipher, bareRate } from "./ciphers.ts";
import { type Cost, timeCheck, timeTshark, timeWiregasm } from "./commands.ts";
import { ROUNDS, median, requireThat, versionOf } from "./rounds.ts";
import { type WorkloadName, workload } from "./workloads.ts";

interface Race {
  name: WorkloadName;
  /** How many times tshark's speed both the command and the app must have. */
  required?: number;
  bare?: [BareCipher, number?];
}

const RACES: Race[] = [
  { name: "gcm", required: 6, bare: ["gcm"] },
  { name: "chacha", required: 6, bare: ["chacha"] },
  { name: "rsa", required: 2.5 },
  { name: "ecdsa" },
  { name: "cbc", bare: ["cbc"] },
  { name: "smallRecords", bare: ["gcm", 1400] },
  { name: "single", bare: ["gcm"] },
  { name: "loopback", bare: ["gcm"] },
];

async function race({ name, required, bare }: Race, folder: string): Promise<void> {
  const work = await workload(name, folder);
  const rounds = required ? ROUNDS : 3;
  const costs: Record<string, Cost[]> = {};
  const note = (contender: string, cost: Cost) => (costs[contender] ??= []).push(cost);
  // The contenders take turns, so that a busy moment of the machine hits all of them.
  for (let round = 0; round < rounds; round++) {
    note("tshark", timeTshark(work));
    note("check", timeCheck(work));
    note("app", await withApp((app) => app.judge(work)));
    if (required && bare) note("--digest", timeCheck(work, ["--digest"]));
  }
  if (required) note("Wiregasm", timeWiregasm(work));

  const bareSeconds = bare && (work.connections * work.bytesEach) / 1e6 / (await bareRate(...bare));
  const time = (contender: string) => median((costs[contender] ?? []).map(({ seconds }) => seconds));
  console.log(`\n${work.title}, ${work.megabytes.toFixed(0)} MB (median of ${rounds})`);
  for (const [contender, runs] of Object.entries(costs)) {
    const [fastest, slowest] = [Math.min, Math.max].map((pick) =>
      pick(...runs.map(({ seconds }) => seconds)).toFixed(2),
    );
    const memory = Math.max(...runs.map(({ megabytes }) => megabytes)).toFixed(0);
    const ratio = (time("tshark") / time(contender)).toFixed(1);
    console.log(
      `  ${contender.padEnd(9)} ${time(contender).toFixed(2)} s (${fastest} to ${slowest})  ${ratio}x tshark  ${memory} MB`,
    );
  }
  if (bareSeconds) {
    console.log(
      `  The bare cipher takes ${bareSeconds.toFixed(2)} s on one thread, and check ${(time("check") / bareSeconds).toFixed(1)} times that.`,
    );
  }
  for (const contender of required ? ["check", "app"] : []) {
    requireThat(time("tshark") >= (required ?? 0) * time(contender), `${contender} at ${required}x tshark`);
  }
}

/** HANDSHAKE_LAB_RACES may name the ones to run. */
export async function benchCaptures(folder: string): Promise<void> {
  console.log(`\nAgainst ${versionOf("tshark", "--version")}`);
  const chosen = process.env["HANDSHAKE_LAB_RACES"]?.split(",");
  for (const one of RACES.filter(({ name }) => chosen?.includes(name) ?? true)) await race(one, folder);
}
