// Shorthand for the peers that scenarios share.
import type { Options, Peer } from "../peers.ts";
import { type Identity, identity, pkiFile } from "../pki.ts";
import { fetchPage } from "../script.ts";
import type { Stack } from "../tools.ts";

export const PSK = { psk: "6c61622d70736b2d6e6f742d612d7365637265742d303132333435363738390a" };
export const VERIFY = { verify: "yes" };
export const TLS13 = { Protocol: "-ALL,TLSv1.3", Ciphersuites: "TLS_AES_128_GCM_SHA256" };

export const legacy = (protocol: string, suite: string): Options => ({
  Protocol: `-ALL,${protocol}`,
  CipherString: suite,
});
export const tls12 = (suite = "ECDHE-RSA-AES128-GCM-SHA256"): Options => legacy("TLSv1.2", suite);

export interface Pairing {
  stack?: Stack;
  /** The server's certificate: by default RSA, and none if null. */
  certificate?: Identity | null;
  client?: Options;
  server?: Options;
}

/** A client and a server of one stack, by default the system's OpenSSL, that both have the options in `shared`. */
export function pair(shared: Options, pairing: Pairing = {}): { client: Peer; server: Peer } {
  const { stack = "openssl", certificate = "rsa" } = pairing;
  const own = { ...(certificate && identity(certificate)), DHParameters: pkiFile("dh-parameters.pem") };
  return {
    client: { stack, options: { ...shared, ...pairing.client } },
    server: { stack, options: { ...own, ...shared, ...pairing.server } },
  };
}

export const twice = { scripts: [fetchPage, fetchPage], facts: ["resumed"] };

export const mutual = (name: Identity = "client"): Pairing => ({ client: identity(name), server: VERIFY });

/** A display filter for a handshake message from one side. */
export const message = (side: "client" | "server", type: number): string =>
  `tcp.${side === "server" ? "src" : "dst"}port == 443 && tls.handshake.type == ${type}`;
export const extension = (side: "client" | "server", type: number): string =>
  `tcp.${side === "server" ? "src" : "dst"}port == 443 && tls.handshake.extension.type == ${type}`;
export const alert = (description: number): string => `tls.alert_message.desc == ${description}`;
