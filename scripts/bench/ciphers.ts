// The oracle's ciphers alone, called from JavaScript on one thread. Node's OpenSSL seals what they open.
import { createCipheriv, createHmac, randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { loadCore } from "../../wasm-core/host/node.ts";
import { BareAead, bareCbcMac } from "../../wasm-core/pkg/wasm.js";
import { NPM_PEERS, npmPeer } from "./npm-peers.ts";
import { median, requireThat } from "./rounds.ts";

const RECORD_BYTES = 16_384;
const ROUND_MS = 100;
const ROUNDS = 15;
const REQUIRED_RATIO = 1.7;
const NONCE = Buffer.alloc(12);
const KEY = randomBytes(32);

type Work = () => unknown;
export type BareCipher = "gcm" | "chacha" | "cbc";

interface Sodium {
  ready: Promise<void>;
  crypto_aead_chacha20poly1305_ietf_decrypt(
    secretNonce: null,
    sealed: Buffer,
    aad: null,
    nonce: Buffer,
    key: Buffer,
  ): Uint8Array;
}

function seal(isGcm: boolean, plain: Buffer): Buffer {
  const cipher = isGcm
    ? createCipheriv("aes-256-gcm", KEY, NONCE)
    : createCipheriv("chacha20-poly1305", KEY, NONCE, { authTagLength: 16 });
  return Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

/** In MB a second. The works take turns. */
function rates<Name extends string>(works: Record<Name, Work>, bytes: number): Record<Name, number> {
  const rate = (work: Work): number => {
    const start = performance.now();
    let calls = 0;
    for (; performance.now() - start < ROUND_MS; calls++) if (!work()) throw new Error("a record did not open");
    return (calls * bytes) / (performance.now() - start) / 1000;
  };
  const rounds = Array.from({ length: ROUNDS }, () => Object.values<Work>(works).map(rate));
  const medians = Object.keys(works).map((name, index) => [name, median(rounds.map((round) => round[index] ?? NaN))]);
  return Object.fromEntries(medians) as Record<Name, number>;
}

const load = () => loadCore(new URL("../../wasm-core/pkg/wasm_bg.wasm", import.meta.url));

/** The rate of just the cryptography that a verdict needs for each record. */
export async function bareRate(cipher: BareCipher, recordBytes = RECORD_BYTES): Promise<number> {
  await load();
  const plain = randomBytes(recordBytes);
  if (cipher === "cbc") {
    const key = KEY.subarray(16);
    const blocks = createCipheriv("aes-128-cbc", key, Buffer.alloc(16)).update(plain);
    const mac = createHmac("sha1", key).update(plain).digest();
    return rates({ bare: () => mac.equals(bareCbcMac(key, blocks) ?? Buffer.of()) }, recordBytes).bare;
  }
  const [aead, sealed] = [new BareAead(cipher === "gcm", KEY), seal(cipher === "gcm", plain)];
  return rates({ bare: () => aead.authenticates(sealed) }, recordBytes).bare;
}

export async function benchCiphers(): Promise<void> {
  await load();
  const sodium = createRequire(import.meta.url)(npmPeer("libsodium-wrappers")) as Sodium;
  await sodium.ready;
  const plain = randomBytes(RECORD_BYTES);
  const [chacha, gcm] = [new BareAead(false, KEY), new BareAead(true, KEY)];
  const [byChacha, byGcm] = [seal(false, plain), seal(true, plain)];
  const openers = {
    libsodium: () => sodium.crypto_aead_chacha20poly1305_ietf_decrypt(null, byChacha, null, NONCE, KEY),
    "ChaCha20-Poly1305": () => chacha.open(byChacha),
    "AES-256-GCM": () => gcm.open(byGcm),
  };
  for (const [name, open] of Object.entries(openers)) {
    if (!plain.equals(open() ?? Buffer.of())) throw new Error(`${name} gave another plaintext`);
  }
  const tags = {
    "ChaCha20-Poly1305, tag alone": () => chacha.authenticates(byChacha),
    "AES-256-GCM, tag alone": () => gcm.authenticates(byGcm),
  };
  const measured = rates({ ...openers, ...tags }, RECORD_BYTES);
  console.log(
    `\nOpening 16 KiB, against ChaCha20-Poly1305 in libsodium.js ${NPM_PEERS["libsodium-wrappers"]} (median of ${ROUNDS})`,
  );
  for (const [name, rate] of Object.entries(measured)) {
    console.log(`  ${name.padEnd(30)} ${rate.toFixed(0).padStart(5)} MB/s  ${(rate / measured.libsodium).toFixed(2)}x`);
  }
  requireThat(measured["ChaCha20-Poly1305"] >= REQUIRED_RATIO * measured.libsodium, `${REQUIRED_RATIO}x libsodium.js`);
}
