// Times `check`, the app and tshark on the same large capture, in one run.
import { statSync } from "node:fs";
import { join } from "node:path";
import { recordDownloads } from "../../traces/recorder/bulk.ts";
import { ETHERNET_SEGMENT, LOOPBACK_SEGMENT } from "../../traces/recorder/pcap.ts";
import { withBrowser } from "./browser.ts";
import { type Workload, timeCheck, timeTshark } from "./commands.ts";
import { ROUNDS, median, versionOf } from "./rounds.ts";

const REQUIRED_RATIO = 3;
const DOWNLOADS = { connections: 64, bytesEach: 4 * 2 ** 20 };
const GCM = { title: "TLS 1.3 AES-256-GCM", version: "TLSv1.3", cipher: "TLS_AES_256_GCM_SHA384" };
const CHACHA = { title: "TLS 1.2 ChaCha20-Poly1305", version: "TLSv1.2", cipher: "ECDHE-RSA-CHACHA20-POLY1305" };
// Most of tshark's time goes to frames, not to bytes, so the size of a segment decides the ratio.
const CAPTURES = [
  { ...GCM, segmentSize: ETHERNET_SEGMENT, isJudged: true },
  { ...CHACHA, segmentSize: ETHERNET_SEGMENT, isJudged: false },
  { ...GCM, segmentSize: LOOPBACK_SEGMENT, isJudged: false },
];

/** The contenders take turns, so that a busy moment of the machine hits all of them. */
async function race(workload: Workload): Promise<Record<"tshark" | "check" | "browser", number[]>> {
  return withBrowser(async (timeApp) => {
    const times = { tshark: [] as number[], check: [] as number[], browser: [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      times.tshark.push(timeTshark(workload));
      times.check.push(timeCheck(workload));
      times.browser.push(await timeApp(workload));
    }
    return times;
  });
}

export async function benchCaptures(folder: string): Promise<void> {
  console.log(`\nAgainst ${versionOf("tshark", "--version")}`);
  for (const { title, isJudged, ...protocol } of CAPTURES) {
    const workload = {
      capturePath: join(folder, "downloads.pcap"),
      keylogPath: join(folder, "downloads.keys"),
      ...DOWNLOADS,
    };
    await recordDownloads({ ...workload, ...protocol });
    const megabytes = statSync(workload.capturePath).size / 1e6;
    console.log(
      `\n${megabytes.toFixed(0)} MB, ${DOWNLOADS.connections} ${title} downloads in ${protocol.segmentSize}-byte segments (median of ${ROUNDS})`,
    );
    const times = await race(workload);
    const ratio = (seconds: number[]): number => median(times.tshark) / median(seconds);
    for (const [name, seconds] of Object.entries(times)) {
      const range = `${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)}`;
      console.log(
        `  ${name.padEnd(8)} ${median(seconds).toFixed(2)} s (${range})  ${ratio(seconds).toFixed(1)}x tshark`,
      );
    }
    if (isJudged && ratio(times.check) < REQUIRED_RATIO) {
      console.error(`  check is below ${REQUIRED_RATIO} times tshark's speed.`);
      process.exitCode = 1;
    }
  }
}
