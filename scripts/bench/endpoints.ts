// Table 3 and Figure 4 of the nqsb-TLS paper: our server beside OpenSSL's, under the same OpenSSL clients.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { LOOPBACK } from "../../traces/recorder/relay.ts";
import { ROUNDS, median, versionOf } from "./rounds.ts";
import {
  type Keys,
  SERVERS,
  type ServerName,
  type Suite,
  isTls13,
  makeKeys,
  opensslProgram,
  withServers,
} from "./servers.ts";

const execute = promisify(execFile);

const CLIENTS = 20;
const SECONDS = 2;
const TRANSFER_BYTES = 100e6;
/** 100 MB of the smallest records would take minutes a round. */
const MOST_RECORDS = 400_000;
const RECORD_SIZES = [16, 64, 256, 1024, 4096, 8192];

const RSA: Suite = { iana: "TLS_RSA_WITH_AES_256_CBC_SHA", openssl: "AES256-SHA" };
const DHE: Suite = { iana: "TLS_DHE_RSA_WITH_AES_256_CBC_SHA", openssl: "DHE-RSA-AES256-SHA" };
const GCM: Suite = { iana: "TLS_AES_128_GCM_SHA256", openssl: "TLS_AES_128_GCM_SHA256" };
const CHACHA: Suite = { iana: "TLS_CHACHA20_POLY1305_SHA256", openssl: "TLS_CHACHA20_POLY1305_SHA256" };

/** `s_time` stops at the first handshake that fails, so each that it counts was whole. */
async function handshakesPerSecond(port: number, suite: Suite): Promise<number> {
  const args = [
    "s_time",
    "-connect",
    `${LOOPBACK}:${port}`,
    "-new",
    "-time",
    String(SECONDS),
    "-cipher",
    "ALL:@SECLEVEL=0",
  ];
  // A client that offers TLS 1.3 lists ffdhe2048, which ours would then use in the place of the given group.
  if (!isTls13(suite)) args.push("-tls1_2");
  const start = performance.now();
  const reports = await Promise.all(Array.from({ length: CLIENTS }, () => execute(opensslProgram(), args)));
  const total = reports.reduce((sum, { stdout }) => sum + Number(/^(\d+) connections in/m.exec(stdout)?.[1]), 0);
  return total / ((performance.now() - start) / 1000);
}

/** socat ends when the server has answered its close_notify, and so has read everything. */
async function megabytesPerSecond(port: number, size: number, file: string, bytes: number): Promise<number> {
  const source = `OPEN:${file},rdonly,readbytes=${bytes}!!OPEN:/dev/null`;
  const start = performance.now();
  await execute("socat", ["-b", String(size), "-t", "600", source, `OPENSSL:${LOOPBACK}:${port},verify=0`]);
  return bytes / 1e6 / ((performance.now() - start) / 1000);
}

/** The servers take turns, after a round that warms them up. */
async function compare(
  label: string,
  ports: Record<ServerName, number>,
  measure: (port: number) => Promise<number>,
): Promise<void> {
  const rates = { listen: [] as number[], openssl: [] as number[] };
  for (let round = 0; round <= ROUNDS; round++) {
    for (const name of SERVERS) rates[name].push(await measure(ports[name]));
  }
  const [ours, theirs] = [rates.listen.slice(1), rates.openssl.slice(1)];
  const show = (all: number[]) => {
    const [middle, least, most] = [median(all), Math.min(...all), Math.max(...all)].map((rate) =>
      Number(rate.toPrecision(3)),
    );
    return `${middle} (${least} to ${most})`.padEnd(24);
  };
  console.log(
    `  ${label.padEnd(28)} listen ${show(ours)} OpenSSL ${show(theirs)} ${(median(ours) / median(theirs)).toFixed(2)}x`,
  );
}

export async function benchHandshakes(folder: string): Promise<void> {
  console.log(
    `\nHandshakes a second from ${CLIENTS} clients, against ${versionOf(opensslProgram(), "version")} (median of ${ROUNDS})`,
  );
  const [old, current] = [makeKeys(folder, 1024), makeKeys(folder, 2048)];
  const cases: [string, Suite, Keys][] = [
    ["RSA, 1024 bits", RSA, old],
    ["DHE-RSA, 1024 bits", DHE, old],
    ["TLS 1.3, RSA 2048", GCM, current],
  ];
  for (const [label, suite, keys] of cases)
    await withServers(suite, keys, (ports) => compare(label, ports, (port) => handshakesPerSecond(port, suite)));
}

export async function benchThroughput(folder: string): Promise<void> {
  versionOf("socat", "-V");
  console.log(`\nMB a second from socat, against ${versionOf(opensslProgram(), "version")} (median of ${ROUNDS})`);
  const [keys, file] = [makeKeys(folder, 2048), join(folder, "data")];
  writeFileSync(file, Buffer.alloc(TRANSFER_BYTES, "data"));
  const cases: [string, Suite, number[]][] = [
    ["AES-256-CBC-SHA", RSA, RECORD_SIZES],
    ["AES-128-GCM", GCM, [8192]],
    ["ChaCha20-Poly1305", CHACHA, [8192]],
  ];
  for (const [label, suite, sizes] of cases) {
    await withServers(suite, keys, async (ports) => {
      for (const size of sizes) {
        const bytes = Math.min(TRANSFER_BYTES, size * MOST_RECORDS);
        await compare(`${label}, ${size} B`, ports, (port) => megabytesPerSecond(port, size, file, bytes));
      }
    });
  }
}
