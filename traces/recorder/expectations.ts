// Works out what a recording should yield, from its peers and from tshark. Our own analysis has no say.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { peerOf, type Side } from "./pcap.ts";
import type { Performance } from "./perform.ts";
import type { Digest, ExpectedConnection, Scenario } from "./scenario.ts";
import { matches, plaintexts, type Recording, serverHello } from "./tshark.ts";

const SIDES: Side[] = ["client", "server"];
const VERSIONS: Record<number, string> = {
  0x0002: "SSL 2.0",
  0x0300: "SSL 3.0",
  0x0301: "TLS 1.0",
  0x0302: "TLS 1.1",
  0x0303: "TLS 1.2",
  0x0304: "TLS 1.3",
};
/** Where the random lies in the record of a ClientHello. */
const CLIENT_RANDOM = [11, 43] as const;

type Reports = Performance["reports"][number];

export function keyLog({ reports, opening }: Performance): string {
  const lines = reports.flatMap(({ client, server }) => [...(client?.keys ?? []), ...server.keys]);
  const master = reports[0]?.server.master;
  if (lines.length === 0 && master) lines.push(`CLIENT_RANDOM ${opening.toString("hex", ...CLIENT_RANDOM)} ${master}`);
  // OpenSSL also logs the RSA premaster secret, which says nothing new.
  return [...new Set(lines)].map((line) => (line.startsWith("RSA ") ? "" : `${line}\n`)).join("");
}

/** Throws if the recording does not show what the scenario is about. */
export function expectations(scenario: Scenario, { reports }: Performance, recording: Recording): ExpectedConnection[] {
  const failures = reports.flatMap((pair) => SIDES.flatMap((side) => pair[side]?.failure ?? []));
  if (failures.length > 0 !== Boolean(scenario.fails)) throw new Error(failures.join("; ") || "nothing failed");
  const facts = reports.at(-1)?.server.facts.toSorted();
  if (!isDeepStrictEqual(facts, scenario.facts?.toSorted() ?? [])) throw new Error(`the facts are [${facts?.join()}]`);
  const unseen = scenario.shows?.find((filter) => !matches(recording, filter));
  if (unseen) throw new Error(`no frame matches ${unseen}`);

  return reports.map((pair, stream) => {
    const agreed = pair.server.agreed ?? serverHello(recording, stream);
    if (agreed && pair.client?.agreed && !isDeepStrictEqual(agreed, pair.client.agreed)) {
      throw new Error("the peers report different versions or suites");
    }
    const [client, server] = SIDES.map((side) => (recording.keylogPath ? plaintext(scenario, pair, side) : undefined));
    if (recording.keylogPath && !scenario.beyondTshark) {
      const ours = [client, server].map((bytes) => bytes?.toString("hex") ?? "");
      if (!isDeepStrictEqual(ours.sort(), plaintexts(recording, stream).sort())) throw new Error("tshark disagrees");
    }
    return {
      version: VERSIONS[agreed?.version ?? 0] ?? null,
      // SSL 2.0 has three-byte cipher kinds, which are not in the registry of suites.
      cipher_suite: agreed && agreed.suite <= 0xffff ? agreed.suite : null,
      verdict: scenario.verdict ?? (scenario.violations ? "violates" : "conforms"),
      violations: scenario.violations,
      app_data: { client: digest(client), server: digest(server) },
    };
  });
}

/** What was sent, rejected early data included; but of altered traffic, only what its receiver accepted. */
function plaintext(scenario: Scenario, pair: Reports, side: Side): Buffer | undefined {
  const [sent, received] = [pair[side]?.sent, pair[peerOf(side)]?.received];
  if (sent && received && !scenario.fails && !sent.toString("hex").endsWith(received.toString("hex"))) {
    throw new Error(`what the ${side} sent did not arrive`);
  }
  return scenario.tampering ? received : (sent ?? received);
}

function digest(bytes: Buffer | undefined): Digest | null {
  return bytes?.length ? { bytes: bytes.length, sha256: createHash("sha256").update(bytes).digest("hex") } : null;
}
