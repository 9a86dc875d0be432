// TLS 1.3 between OpenSSL peers.
import { identity, stapledResponse } from "../pki.ts";
import type { Scenario } from "../scenario.ts";
import {
  closes,
  connection,
  does,
  exchange,
  fetchPage,
  handshake,
  hex,
  REQUEST,
  RESPONSE,
  response,
  says,
  sequence,
} from "../script.ts";
import { alert, extension, message, mutual, pair, PSK, TLS13, VERIFY, twice } from "./common.ts";

const RETRY = "tls.handshake.random[0:4] == cf:21:ad:74";
const otherGroup = { client: { Groups: "X25519:P-256" }, server: { Groups: "P-256" } };
const withEarlyData = pair({ ...TLS13, "early-data": "yes" }, { server: { Options: "-AntiReplay" } });
const sendEarly = does("client", `send-early:${hex(REQUEST)}`);
const readEarly = does("server", "read-early");

const suites = [
  ["aes256-gcm", "TLS_AES_256_GCM_SHA384", "AES-256-GCM"],
  ["chacha20", "TLS_CHACHA20_POLY1305_SHA256", "ChaCha20-Poly1305"],
  ["aes128-ccm", "TLS_AES_128_CCM_SHA256", "AES-128-CCM"],
  ["aes128-ccm8", "TLS_AES_128_CCM_8_SHA256", "AES-128-CCM-8"],
] as const;

export const tls13Scenarios: Scenario[] = [
  {
    name: "openssl/tls13-basic",
    title: "A plain TLS 1.3 connection",
    description: "One round trip sets up the keys, then the client fetches a page and both sides close properly.",
    sample: true,
    ...pair(TLS13),
    shows: [alert(0)],
  },
  ...suites.map(([name, Ciphersuites, cipher]) => ({
    name: `openssl/tls13-${name}`,
    title: `TLS 1.3 with ${cipher}`,
    description: `A full handshake and one request, with records protected by ${cipher}.`,
    ...pair({ ...TLS13, Ciphersuites }),
  })),
  {
    name: "openssl/tls13-hello-retry",
    title: "HelloRetryRequest",
    description: "The client guesses the wrong key exchange group, so the server asks it to say hello again.",
    sample: true,
    ...pair(TLS13, otherGroup),
    shows: [RETRY],
  },
  {
    name: "openssl/tls13-hello-retry-cookie",
    title: "HelloRetryRequest with a cookie",
    description: "A server that keeps no state hands the client a cookie, which the second hello must return.",
    ...pair(TLS13, otherGroup),
    scripts: [sequence(does("server", "demand-cookie"), fetchPage)],
    shows: [RETRY, extension("client", 44)],
  },
  {
    name: "openssl/tls13-client-auth",
    title: "TLS 1.3 with a client certificate",
    description: "The server asks for a certificate, and the client proves that it holds the matching key.",
    ...pair(TLS13, mutual()),
    shows: [message("client", 15)],
  },
  {
    name: "openssl/tls13-client-auth-missing",
    title: "A required client certificate is missing",
    description: "The client answers the request with an empty list, and the server refuses with an alert.",
    ...pair(TLS13, { server: VERIFY }),
    scripts: [sequence(handshake, does("client", "await-close"))],
    fails: true,
    shows: [alert(116)],
  },
  {
    name: "openssl/tls13-resumption",
    title: "TLS 1.3 resumption",
    description: "A ticket from the first connection lets the second skip the certificate and its signature.",
    ...pair(TLS13),
    ...twice,
  },
  {
    name: "openssl/tls13-resumption-hello-retry",
    title: "Resumption with a HelloRetryRequest",
    description: "The client must bind its ticket to a second hello after the server asks for another group.",
    ...pair(TLS13, otherGroup),
    ...twice,
    shows: [`tcp.stream == 1 && ${RETRY}`],
  },
  {
    name: "openssl/tls13-early-data",
    title: "0-RTT data",
    description: "On its second visit the client sends the request along with its hello, and the server accepts it.",
    sample: true,
    ...withEarlyData,
    scripts: [fetchPage, sequence(sendEarly, readEarly, connection(says("server", RESPONSE)))],
    serverDelayMs: 20,
    facts: ["resumed", "early-data-accepted"],
  },
  {
    name: "openssl/tls13-early-data-rejected",
    title: "0-RTT data, rejected",
    description: "The server resumes but skips the early data, so the client sends its request again.",
    ...withEarlyData,
    scripts: [fetchPage, sequence(sendEarly, fetchPage)],
    serverDelayMs: 20,
    facts: ["resumed"],
    shows: [extension("client", 42)],
  },
  {
    name: "openssl/tls13-early-data-hello-retry",
    title: "0-RTT data, lost to a HelloRetryRequest",
    description: "The server asks for another group, which discards the early data that is already on its way.",
    ...withEarlyData,
    scripts: [fetchPage, sequence(sendEarly, does("server", "set:Groups=P-256"), readEarly, fetchPage)],
    serverDelayMs: 20,
    facts: ["resumed"],
    shows: [extension("client", 42), RETRY],
  },
  {
    name: "openssl/tls13-half-rtt-data",
    title: "0.5-RTT data",
    description: "The server answers an early request before it has seen the client's Finished.",
    ...withEarlyData,
    scripts: [
      fetchPage,
      sequence(
        sendEarly,
        does("server", `answer-early:${hex(RESPONSE)}`),
        readEarly,
        handshake,
        does("client", `read:${RESPONSE.length}`),
        closes("client"),
      ),
    ],
    serverDelayMs: 20,
    facts: ["resumed", "early-data-accepted"],
  },
  {
    name: "openssl/tls13-psk-dhe",
    title: "An external PSK with a key exchange",
    description: "A key shared beforehand replaces certificates, and a fresh key exchange adds forward secrecy.",
    ...pair({ ...TLS13, ...PSK }, { certificate: null }),
    facts: ["resumed"],
    shows: [extension("server", 51)],
  },
  {
    name: "openssl/tls13-psk-only",
    title: "An external PSK alone",
    description: "With no key exchange, anyone who learns the shared key can read the whole connection.",
    ...pair(
      { ...TLS13, ...PSK, Options: "AllowNoDHEKEX" },
      {
        stack: "openssl-3.6",
        certificate: null,
        client: { Groups: "X25519" },
        server: { Options: "AllowNoDHEKEX,PreferNoDHEKEX" },
      },
    ),
    facts: ["resumed"],
    shows: [`${message("server", 2)} && !(tls.handshake.extension.type == 51)`],
  },
  {
    name: "openssl/tls13-key-update",
    title: "KeyUpdate",
    description: "Each side in turn replaces its traffic keys, and the client asks the server to do the same.",
    ...pair(TLS13),
    scripts: [
      connection(exchange, does("client", "key-update:request"), exchange, does("server", "key-update"), exchange),
    ],
    shows: [message("client", 24), message("server", 24)],
  },
  {
    name: "openssl/tls13-post-handshake-auth",
    title: "A certificate after the handshake",
    description: "The server asks who the client is only after the first request.",
    ...pair(TLS13, { client: { ...identity("client"), "post-handshake-auth": "yes" } }),
    scripts: [
      connection(
        says("client", REQUEST),
        does("server", "require-certificate", "request-certificate"),
        says("server", RESPONSE),
        exchange,
      ),
    ],
    shows: [message("client", 15)],
    beyondTshark: "it changes keys after the second Finished",
  },
  {
    name: "openssl/tls13-ocsp",
    title: "A stapled OCSP response in TLS 1.3",
    description: "The server attaches its issuer's statement that the certificate has not been revoked.",
    ...pair({ ...TLS13, ocsp: stapledResponse() }),
    shows: ["ocsp.responseStatus == 0"],
  },
  {
    name: "openssl/tls13-record-padding",
    title: "Padded records",
    description: "Every encrypted record is padded to a multiple of 256 bytes to hide its true length.",
    ...pair({ ...TLS13, RecordPadding: "256" }),
    shows: ["tls.record.length == 272"],
  },
  {
    name: "openssl/tls13-max-fragment-length",
    title: "Small records in TLS 1.3",
    description: "The client asks for records of at most 512 bytes, so the certificate spans several.",
    ...pair(TLS13, { client: { "max-fragment": "yes" } }),
    shows: [extension("server", 1)],
  },
  {
    name: "openssl/tls13-full-records",
    title: "Records of the largest size",
    description: "A 40 KB response fills two records of 16,384 bytes and part of a third.",
    ...pair(TLS13),
    scripts: [connection(says("client", REQUEST), says("server", response("0123456789".repeat(4000))))],
  },
  {
    name: "openssl/tls13-no-compatibility-mode",
    title: "TLS 1.3 without its disguise",
    description: "There is no session id and no ChangeCipherSpec, which exist only to placate middleboxes.",
    ...pair({ ...TLS13, Options: "-MiddleboxCompat", alpn: "yes" }),
    shows: [`${message("client", 1)} && tls.handshake.session_id_length == 0`],
  },
  {
    name: "openssl/tls13-x25519-mlkem768",
    title: "A post-quantum key exchange",
    description: "X25519 and ML-KEM-768 are combined, so an attacker would have to break both.",
    ...pair({ ...TLS13, Groups: "X25519MLKEM768" }, { stack: "openssl-3.6" }),
    shows: ["tls.handshake.extensions_key_share_group == 0x11ec"],
  },
  ...["ffdhe2048", "P-521", "X448"].map((Groups) => ({
    name: `openssl/tls13-group-${Groups.replace("-", "").toLowerCase()}`,
    title: `TLS 1.3 over ${Groups}`,
    description: `The key shares are in the group ${Groups}.`,
    ...pair({ ...TLS13, Groups }),
  })),
];
