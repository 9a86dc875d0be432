// The built-in protocol scripts.
import dhke1 from "./scripts/dhke-1.ts?raw";
import doubleRatchet from "./scripts/double-ratchet.ts?raw";
import ds from "./scripts/ds.ts?raw";
import dsForwarding from "./scripts/ds-forwarding.ts?raw";
import dsSimple from "./scripts/ds-simple.ts?raw";
import firstSteps from "./scripts/first-steps.ts?raw";
import kerberos from "./scripts/kerberos.ts?raw";
import loweAttack from "./scripts/lowe-attack.ts?raw";
import nsPk from "./scripts/ns-pk.ts?raw";
import nsSk from "./scripts/ns-sk.ts?raw";
import nsSkReplay from "./scripts/ns-sk-replay.ts?raw";
import otrAke from "./scripts/otr-ake.ts?raw";
import sdh from "./scripts/sdh.ts?raw";
import signal from "./scripts/signal.ts?raw";
import tls12Sketch from "./scripts/tls12-sketch.ts?raw";
import x3dh from "./scripts/x3dh.ts?raw";
import ratchetPart from "./scripts/parts/ratchet.ts?raw";
import x3dhPart from "./scripts/parts/x3dh.ts?raw";

export interface BuiltInScript {
  name: string;
  title: string;
  description: string;
  /** It shows an attack, and with FIXED how that is stopped. */
  isFailure: boolean;
  source: string;
}

const PARTS = { ratchet: ratchetPart, x3dh: x3dhPart };

/** Makes one text of a script and the parts that it imports, so that all of it can be read and edited. */
export function withParts(source: string): string {
  let appendix = "";
  const own = source.replace(
    /^import (\{.*\}) from "\.\/parts\/(ratchet|x3dh)\.ts";/gm,
    (_, names: string, part: keyof typeof PARTS) => {
      appendix += `\n${PARTS[part].replace(/^export /gm, "")}`;
      return `// Further down: ${names.slice(1, -1).trim()}.`;
    },
  );
  return own + appendix;
}

function script(name: string, text: string, title: string, description: string): BuiltInScript {
  return { name, title, description, isFailure: /\bFIXED\b/.test(text), source: withParts(text) };
}

export const SCRIPTS: [BuiltInScript, ...BuiltInScript[]] = [
  script("first-steps", firstSteps, "First steps", "A challenge, an answer and two goals, to start from."),
  script("ns-sk", nsSk, "Needham-Schroeder, shared keys", "A server hands out a session key."),
  script("ns-pk", nsPk, "Needham-Schroeder, public keys", "Mutual authentication by nonces, with Lowe's fix."),
  script("ds", ds, "Denning-Sacco", "Key distribution with certificates and timestamps."),
  script("ds-simple", dsSimple, "Denning-Sacco, simplified", "A signed key, and a secret under it."),
  script("dhke-1", dhke1, "DHKE-1", "Diffie-Hellman with certificates and key confirmation."),
  script("sdh", sdh, "Signed Diffie-Hellman", "Forward secrecy in three messages."),
  script("x3dh", x3dh, "X3DH", "Key agreement with a peer who is offline."),
  script(
    "double-ratchet",
    doubleRatchet,
    "Double Ratchet",
    "A key for each message, with messages late and out of order.",
  ),
  script("signal", signal, "Signal", "X3DH, and then the Double Ratchet."),
  script("kerberos", kerberos, "Kerberos 5", "Tickets, authenticators and timestamps."),
  script("tls12-sketch", tls12Sketch, "TLS 1.2, sketched", "The RSA handshake, in lists."),
  script("otr-ake", otrAke, "OTR's key exchange", "SIGMA with hidden identities."),
  script("lowe-attack", loweAttack, "Lowe's attack", "A man in the middle of the original NS-PK."),
  script("ns-sk-replay", nsSkReplay, "An old key replayed", "A stolen session key opens the original NS-SK again."),
  script(
    "ds-forwarding",
    dsForwarding,
    "The forwarded signature",
    "Denning-Sacco's signature does not say for whom it is.",
  ),
];
