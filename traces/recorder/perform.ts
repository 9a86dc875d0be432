// Plays a scenario through the relay.
import { createFront } from "./front.ts";
import { ETHERNET_SEGMENT, fileHeader, type Side } from "./pcap.ts";
import { type Report, type RunningPeer, startPeer } from "./peers.ts";
import { listenOnLoopback, startRelay } from "./relay.ts";
import type { Scenario } from "./scenario.ts";
import { fetchPage } from "./script.ts";

export interface Performance {
  capture: Buffer;
  /** For each connection. A ready-made client reports nothing. */
  reports: { client?: Report; server: Report }[];
  /** The first bytes that the client sent. */
  opening: Buffer;
}

export async function perform(scenario: Scenario): Promise<Performance> {
  const { scripts = [fetchPage] } = scenario;
  const steps = (side: Side) => scripts.flatMap((script) => ["open", ...script[side]]);
  const records = [fileHeader()];
  const cleanups: (() => unknown)[] = [];
  const watch = (peer: RunningPeer): RunningPeer => (cleanups.push(() => peer.stop()), peer);
  let opening: Buffer | undefined;
  try {
    const server = watch(startPeer("server", scenario.server, 0, steps("server")));
    let targetPort = await Promise.race([server.port, server.reports.then(() => server.port)]);
    if (scenario.front) {
      const front = createFront(scenario.front, targetPort);
      cleanups.push(() => front.close());
      targetPort = await listenOnLoopback(front);
    }
    const relay = await startRelay({
      targetPort,
      shownPort: scenario.front?.port ?? 443,
      segmentSize: ETHERNET_SEGMENT,
      serverDelayMs: scenario.serverDelayMs,
      maxConnections: scripts.length,
      write: (record) => records.push(record),
      filter: scenario.tampering ?? ((from) => (chunk) => (from === "client" && (opening ??= chunk), chunk)),
    });
    cleanups.push(() => relay.close());

    const { client } = scenario;
    const [clientReports, serverReports] = await Promise.all([
      typeof client === "function"
        ? client(relay.port).then((): Report[] => [])
        : watch(startPeer("client", client, relay.port, steps("client"))).reports,
      server.reports,
    ]);
    await relay.close();
    const reports = serverReports.map((report, index) => ({ client: clientReports[index], server: report }));
    return { capture: Buffer.concat(records), reports, opening: opening ?? Buffer.alloc(0) };
  } finally {
    cleanups.forEach((cleanup) => cleanup());
  }
}
