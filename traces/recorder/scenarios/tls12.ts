// TLS 1.2 between OpenSSL peers.
import { identity, stapledResponse } from "../pki.ts";
import type { Scenario } from "../scenario.ts";
import { connection, does, exchange, REQUEST, RESPONSE, says } from "../script.ts";
import { alert, extension, message, mutual, pair, tls12, twice } from "./common.ts";

const RSA = "AES128-GCM-SHA256";
const CBC = "ECDHE-RSA-AES128-SHA256";
const renegotiable = pair(tls12(), { server: { Options: "ClientRenegotiation" } });
const SECOND_HELLO = `${message("server", 2)} && tls.handshake.extensions_reneg_info_len == 24`;

const rsaResumptions = [true, false].flatMap((hasTicket) =>
  [true, false].map((hasEms): Scenario => {
    const means = hasTicket ? "ticket" : "id";
    const Options = `${hasTicket ? "" : "-"}SessionTicket,${hasEms ? "" : "-"}ExtendedMasterSecret`;
    return {
      name: `openssl/tls12-rsa-resumption-${means}${hasEms ? "" : "-no-ems"}`,
      title: `An RSA session resumed by ${means}, ${hasEms ? "with" : "without"} the extended master secret`,
      description: "The server's private key opens the first connection, and with it the one that resumes it.",
      ...pair({ ...tls12(RSA), Options }),
      ...twice,
      opensWithKey: true,
    };
  }),
);

export const tls12Scenarios: Scenario[] = [
  {
    name: "openssl/tls12-ecdhe-rsa",
    title: "A plain TLS 1.2 connection",
    description: "Two round trips in the clear, with a signed key exchange, come before the first request.",
    sample: true,
    ...pair(tls12()),
  },
  {
    name: "openssl/tls12-rsa",
    title: "RSA key transport",
    description: "The client encrypts the secret to the server's key, so that key alone opens the capture.",
    ...pair(tls12(RSA)),
    opensWithKey: true,
  },
  {
    name: "openssl/tls12-client-auth",
    title: "TLS 1.2 with a client certificate",
    description: "The client's certificate travels in the clear, followed by a signature over the handshake.",
    ...pair(tls12(), mutual()),
    shows: [message("client", 15)],
  },
  {
    name: "openssl/tls12-resumption-id",
    title: "Resumption by session id",
    description: "The server remembers the first session, so the second needs only hellos and Finished messages.",
    ...pair({ ...tls12(), Options: "-SessionTicket" }),
    ...twice,
  },
  {
    name: "openssl/tls12-resumption-ticket",
    title: "Resumption by ticket",
    description: "The client keeps the session as an encrypted ticket, so the server has nothing to remember.",
    ...pair(tls12()),
    ...twice,
    shows: [message("server", 4)],
  },
  ...rsaResumptions,
  {
    name: "openssl/tls12-renegotiation",
    title: "Renegotiation by the client",
    description: "A second handshake runs inside the first one's encryption and is bound to its Finished messages.",
    sample: true,
    ...renegotiable,
    scripts: [connection(exchange, does("client", "renegotiate"), exchange)],
    shows: [SECOND_HELLO],
  },
  {
    name: "openssl/tls12-renegotiation-resumed",
    title: "Renegotiation that resumes",
    description: "The second handshake is the short kind: new randoms give new keys from the same master secret.",
    ...renegotiable,
    scripts: [connection(exchange, does("client", "renegotiate-resuming"), exchange)],
    shows: [`${SECOND_HELLO} && tls.handshake.type == 20`],
  },
  {
    name: "openssl/tls12-renegotiation-server",
    title: "Renegotiation by the server",
    description: "The server sends HelloRequest, and the client starts a new handshake.",
    ...pair(tls12()),
    scripts: [connection(says("client", REQUEST), does("server", "renegotiate"), says("server", RESPONSE))],
    shows: [message("server", 0), SECOND_HELLO],
  },
  {
    name: "openssl/tls12-renegotiation-client-auth",
    title: "Renegotiation to demand a certificate",
    description: "Having seen the request, the server renegotiates to learn who the client is.",
    ...pair(tls12(RSA), { client: identity("client") }),
    scripts: [
      connection(
        says("client", REQUEST),
        does("server", "require-certificate", "renegotiate"),
        says("server", RESPONSE),
      ),
    ],
    shows: [message("server", 0), message("client", 15)],
    opensWithKey: true,
  },
  {
    name: "openssl/tls12-renegotiation-declined",
    title: "A renegotiation that the server declines",
    description: "The server answers a second hello with a no_renegotiation warning, and the client gives up.",
    ...pair(tls12(), { server: { Options: "NoRenegotiation" } }),
    scripts: [connection(exchange, does("client", "renegotiate"))],
    fails: true,
    shows: [alert(100)],
  },
  {
    name: "openssl/tls12-ocsp",
    title: "A stapled OCSP response in TLS 1.2",
    description: "A CertificateStatus message says that the certificate has not been revoked.",
    ...pair({ ...tls12(), ocsp: stapledResponse() }),
    shows: [message("server", 22)],
  },
  {
    name: "openssl/tls12-npn",
    title: "Next Protocol Negotiation",
    description: "In this forerunner of ALPN, the client names its protocol in an encrypted handshake message.",
    ...pair({ ...tls12(), npn: "yes" }),
    shows: [message("client", 67)],
  },
  {
    name: "openssl/tls12-encrypt-then-mac",
    title: "CBC with encrypt-then-MAC",
    description: "The MAC covers the ciphertext, so a forged record is refused before its padding is looked at.",
    ...pair(tls12(CBC)),
    shows: [extension("server", 22)],
  },
  {
    name: "openssl/tls12-mac-then-encrypt",
    title: "CBC with MAC-then-encrypt",
    description: "The original order for CBC, which leaves the padding unauthenticated.",
    ...pair({ ...tls12(CBC), Options: "-EncryptThenMac" }),
  },
  {
    name: "openssl/tls12-max-fragment-length",
    title: "Small records in TLS 1.2",
    description: "The client asks for records of at most 512 bytes, so the certificate spans several.",
    ...pair(tls12(), { client: { "max-fragment": "yes" } }),
    shows: [extension("server", 1)],
  },
  {
    name: "openssl/tls12-from-tls13-client",
    title: "A TLS 1.3 client meets a TLS 1.2 server",
    description: "The client offers both versions, and the server picks the older one.",
    ...pair({}, { server: tls12() }),
    shows: [extension("client", 51)],
  },
  {
    name: "openssl/tls12-downgrade-marker",
    title: "The downgrade marker",
    description: "A server that could speak TLS 1.3 says so in its random, which a TLS 1.2 client ignores.",
    ...pair({}, { client: tls12() }),
    shows: ["tls.handshake.random contains 44:4f:57:4e:47:52:44:01"],
  },
];
