// Handshakes that end in a proper alert, and traffic that the relay altered.
import { identity } from "../pki.ts";
import type { Scenario } from "../scenario.ts";
import { does, exchange, handshake, REQUEST, response, says, sequence } from "../script.ts";
import { flipBitInRecordOfLength, flipSignatureBit, injectEarlyChangeCipherSpec } from "../tamper.ts";
import { alert, legacy, pair, tls12, TLS13, VERIFY } from "./common.ts";

const distrustful = { client: { ...VERIFY, ca: identity("client").cert } };
const BALANCE = response("Your balance is 100.\n");
/** A TLS 1.3 record adds a content type and a tag. */
const BALANCE_RECORD_LENGTH = BALANCE.length + 1 + 16;

export const failures: Scenario[] = [
  {
    name: "openssl/tls12-bad-signature",
    title: "A forged key exchange",
    description: "One bit of the server's signature was flipped on the way, and the client refuses to go on.",
    sample: true,
    ...pair(tls12()),
    tampering: flipSignatureBit,
    fails: true,
    shows: [alert(51)],
    violations: [{ side: "server" }],
  },
  {
    name: "openssl/tls12-early-change-cipher-spec",
    title: "An early ChangeCipherSpec",
    description: "A ChangeCipherSpec was injected before any secret exists, as in the CCS injection attack of 2014.",
    sample: true,
    ...pair(tls12()),
    tampering: injectEarlyChangeCipherSpec,
    fails: true,
    shows: [alert(10)],
    violations: [{ side: "server" }],
  },
  {
    name: "openssl/tls13-altered-record",
    title: "An altered record",
    description: "One bit of the second response was flipped on the way, so its authentication tag no longer fits.",
    sample: true,
    ...pair(TLS13),
    scripts: [
      sequence(handshake, exchange, says("client", REQUEST), says("server", BALANCE), does("server", "await-close")),
    ],
    tampering: flipBitInRecordOfLength(BALANCE_RECORD_LENGTH),
    fails: true,
    shows: [alert(20)],
    violations: [{ side: null }],
  },
  {
    name: "openssl/no-shared-suite",
    title: "No suite in common",
    description: "The server supports nothing that the client offers, and says so with a handshake_failure alert.",
    ...pair(tls12(), { client: tls12("AES256-SHA") }),
    fails: true,
    shows: [alert(40)],
  },
  {
    name: "openssl/no-shared-version",
    title: "No version in common",
    description: "A TLS 1.0 client meets a TLS 1.3 server, which answers with a protocol_version alert.",
    ...pair({}, { client: legacy("TLSv1", "AES128-SHA"), server: TLS13 }),
    fails: true,
    shows: [alert(70)],
  },
  ...[["1.2", tls12()] as const, ["1.3", TLS13] as const].map(([version, options]) => ({
    name: `openssl/tls${version.replace(".", "")}-certificate-rejected`,
    title: `An untrusted certificate in TLS ${version}`,
    description: "The client does not know the certificate's issuer, and stops with an unknown_ca alert.",
    ...pair(options, distrustful),
    fails: true,
    shows: [alert(48)],
  })),
];
