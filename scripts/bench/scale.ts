// Memory, growth and latency on captures far larger than those of the race.
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, type Judging, withApp } from "./browser.ts";
import { timeCheck } from "./commands.ts";
import { timeCancel, timeSelections, timeSteps } from "./latency.ts";
import { median, requireThat } from "./rounds.ts";
import { type Workload, workload } from "./workloads.ts";

const ROUNDS = 3;
const MOST_MEGABYTES = 500;
const MOST_GROWTH = 12;
const MOST_LATENCY_MS = 100;
const KEYLOG_BYTES = 100e6;

/** The capture's own secrets come last, after those of connections that it does not have. */
function withLargeKeylog(work: Workload, folder: string): Workload {
  const line = () => `CLIENT_RANDOM ${randomBytes(32).toString("hex")} ${randomBytes(48).toString("hex")}\n`;
  const keylogPath = join(folder, "large.keys");
  const others = Array.from({ length: Math.ceil(KEYLOG_BYTES / line().length) }, line);
  writeFileSync(keylogPath, others.join("") + readFileSync(work.keylogPath, "utf8"));
  return { ...work, title: `${work.title} with a 100 MB key log`, keylogPath };
}

function reportLatency(action: string, times: number[]): void {
  const worst = Math.max(...times);
  console.log(`  ${action}: median ${median(times).toFixed(0)} ms, worst ${worst.toFixed(0)} ms of ${times.length}`);
  requireThat(worst < MOST_LATENCY_MS, `under ${MOST_LATENCY_MS} ms`);
}

/** Returns the seconds that the command and the app take. */
async function measure(work: Workload, afterwards?: (app: App) => Promise<void>): Promise<number[]> {
  console.log(`\n${work.title}, ${work.megabytes.toFixed(0)} MB (median of ${ROUNDS})`);
  const [checks, judgings] = [Array.from({ length: ROUNDS }, () => timeCheck(work)), [] as Judging[]];
  while (judgings.length < ROUNDS) {
    await withApp(async (app) => {
      if (judgings.push(await app.judge(work)) === ROUNDS) await afterwards?.(app);
    });
  }
  const seconds = Object.entries({ check: checks, app: judgings }).map(([contender, runs]) => {
    const [time, memory] = [median(runs.map((run) => run.seconds)), Math.max(...runs.map((run) => run.megabytes))];
    console.log(`  ${contender.padEnd(6)} ${time.toFixed(2)} s  ${memory.toFixed(0)} MB`);
    requireThat(memory < MOST_MEGABYTES, `under ${MOST_MEGABYTES} MB`);
    return time;
  });
  const first = median(judgings.map((run) => run.firstVerdictSeconds));
  const stall = median(judgings.map((run) => run.longestStallMs));
  console.log(
    `  The first verdict shows after ${first.toFixed(2)} s. The page's longest pause is ${stall.toFixed(0)} ms.`,
  );
  return seconds;
}

async function select(app: App): Promise<void> {
  reportLatency("Selecting", await timeSelections(app));
}

/** Far enough from both ends to cross into stretches that must be reread. */
async function selectAndStep(app: App): Promise<void> {
  await select(app);
  const repeated = (key: string) => Array<string>(300).fill(key);
  reportLatency("Stepping", await timeSteps(app, ["End", ...repeated("ArrowLeft"), "Home", ...repeated("ArrowRight")]));
}

export async function benchScale(folder: string): Promise<void> {
  for (const names of [["tenth", "huge"] as const, ["rsa", "crowd"] as const]) {
    const small = await measure(await workload(names[0], folder));
    const large = await measure(await workload(names[1], folder), select);
    const growth = large.map((seconds, index) => seconds / (small[index] ?? NaN));
    console.log(
      `  Ten times the input takes ${growth.map((one) => one.toFixed(1)).join(" (check) and ")} (app) times as long.`,
    );
    requireThat(Math.max(...growth) <= MOST_GROWTH, `at most ${MOST_GROWTH} times`);
  }
  await measure(withLargeKeylog(await workload("gcm", folder), folder));
  const long = await workload("long", folder);
  await measure(long, selectAndStep);
  const huge = await workload("huge", folder);
  reportLatency("Cancelling the largest capture", [await withApp((app) => timeCancel(app, huge))]);
}
