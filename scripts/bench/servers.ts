// The TLS servers that the endpoint benchmark compares. Each reads its clients' data and throws it away.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK, freePort } from "../../traces/recorder/relay.ts";
import { condaPackage } from "../../traces/recorder/tools.ts";
import { ROOT } from "../lib/project.mjs";
import { COMMAND } from "../lib/stages.mjs";

export const SERVERS = ["listen", "openssl"] as const;
export type ServerName = (typeof SERVERS)[number];

export interface Suite {
  iana: string;
  openssl: string;
}

export const isTls13 = (suite: Suite): boolean => suite.iana === suite.openssl;

export interface Keys {
  cert: string;
  key: string;
  dhparam: string;
}

/** Some builds of Debian's OpenSSL have no DHE suites. */
export const opensslProgram = (): string => join(condaPackage("openssl-3.6"), "bin", "openssl");

/** An RSA key and a Diffie-Hellman group of that size. */
export function makeKeys(folder: string, bits: 1024 | 2048): Keys {
  const file = (name: string) => join(folder, `${bits}-${name}.pem`);
  const keys = { cert: file("cert"), key: file("key"), dhparam: file("dh") };
  const openssl = (...args: string[]) => execFileSync(opensslProgram(), args, { stdio: "pipe" });
  const subject = ["-subj", "/CN=lab.example"];
  openssl("req", "-x509", "-newkey", `rsa:${bits}`, "-nodes", ...subject, "-keyout", keys.key, "-out", keys.cert);
  if (bits === 1024) openssl("dhparam", "-out", keys.dhparam, "1024");
  else openssl("genpkey", "-genparam", "-algorithm", "DH", "-pkeyopt", "group:ffdhe2048", "-out", keys.dhparam);
  return keys;
}

function launch(name: ServerName, port: number, suite: Suite, { cert, key, dhparam }: Keys): ChildProcess {
  if (name === "listen") {
    const args = ["listen", String(port), "--cert", cert, "--key", key, "--dhparam", dhparam, "--suite", suite.iana];
    return spawn(process.execPath, [join(ROOT, COMMAND), ...args, "--discard", "--quiet"], { stdio: "ignore" });
  }
  const suites = isTls13(suite)
    ? ["-ciphersuites", suite.openssl]
    : ["-tls1_2", "-cipher", `${suite.openssl}:@SECLEVEL=0`];
  const args = ["s_server", "-accept", `${LOOPBACK}:${port}`, "-cert", cert, "-key", key, "-dhparam", dhparam];
  // It stops at the end of its input, so that stays open. Like ours, it sends one ticket.
  return spawn(opensslProgram(), [...args, ...suites, "-num_tickets", "1", "-quiet"], {
    stdio: ["pipe", "ignore", "ignore"],
  });
}

async function awaitListening(server: ChildProcess, port: number): Promise<void> {
  while (server.exitCode === null) {
    const probe = connect(port, LOOPBACK);
    const isUp = await once(probe, "connect").then(Boolean, () => false);
    probe.destroy();
    if (isUp) return;
    await sleep(50);
  }
  throw new Error(`${server.spawnargs.join(" ")} did not start`);
}

/** Runs `work` with each server's port. */
export async function withServers<T>(
  suite: Suite,
  keys: Keys,
  work: (ports: Record<ServerName, number>) => Promise<T>,
): Promise<T> {
  const [ports, running] = [{ listen: 0, openssl: 0 }, [] as ChildProcess[]];
  try {
    for (const name of SERVERS) {
      ports[name] = await freePort();
      const server = launch(name, ports[name], suite, keys);
      running.push(server);
      await awaitListening(server, ports[name]);
    }
    return await work(ports);
  } finally {
    for (const server of running) server.kill();
  }
}
