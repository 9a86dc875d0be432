// For tests: the cryptography of docs/httpcrypt-format.md once more, on Node's OpenSSL and with none of the core.
import { createCipheriv, createECDH, createHash, createPrivateKey, createPublicKey, diffieHellman } from "node:crypto";

export type Suite = "x25519" | "p256";

const X25519_PRIVATE = Buffer.from("302e020100300506032b656e04220420", "hex");
const X25519_PUBLIC = Buffer.from("302a300506032b656e032100", "hex");

export const join = (...parts: (Uint8Array | string)[]): Buffer =>
  Buffer.concat(parts.map((part) => Buffer.from(part)));
const littleEndian = (bytes: Buffer) => BigInt(`0x${Buffer.from(bytes).reverse().toString("hex")}`);
const toLittleEndian = (number: bigint, length: number) =>
  Buffer.from(
    BigInt.asUintN(8 * length, number)
      .toString(16)
      .padStart(2 * length, "0"),
    "hex",
  ).reverse();
/** OpenSSL takes the block counter as the start of its IV. */
const chacha20 = (key: Buffer, iv: Buffer, text: Buffer) => createCipheriv("chacha20", key, iv).update(text);

/** One block of ChaCha20, with its last addition undone. */
export function hchacha20(key: Buffer, input: Buffer): Buffer {
  const [block, added, derived] = [
    chacha20(key, input, Buffer.alloc(64)),
    join("expand 32-byte k", input),
    Buffer.alloc(32),
  ];
  for (let at = 0; at < 32; at += 4)
    derived.writeUInt32LE((block.readUInt32LE(at < 16 ? at : at + 32) - added.readUInt32LE(at)) >>> 0, at);
  return derived;
}

function poly1305(key: Buffer, text: Buffer): Buffer {
  const r = littleEndian(key.subarray(0, 16)) & 0x0ffffffc0ffffffc0ffffffc0fffffffn;
  let sum = 0n;
  for (let at = 0; at < text.length; at += 16)
    sum = ((sum + littleEndian(join(text.subarray(at, at + 16), "\x01"))) * r) % (2n ** 130n - 5n);
  return toLittleEndian(sum + littleEndian(key.subarray(16)), 16);
}

export function agree(suite: Suite, secret: Buffer, peer: Buffer): { publicKey: Buffer; key: Buffer } {
  if (suite === "p256") {
    const own = createECDH("prime256v1");
    own.setPrivateKey(secret);
    return {
      publicKey: own.getPublicKey().subarray(1, 33),
      key: hchacha20(own.computeSecret(join("\x03", peer)), Buffer.alloc(16)),
    };
  }
  const privateKey = createPrivateKey({ key: join(X25519_PRIVATE, secret), format: "der", type: "pkcs8" });
  const product = diffieHellman({
    privateKey,
    publicKey: createPublicKey({ key: join(X25519_PUBLIC, peer), format: "der", type: "spki" }),
  });
  return {
    publicKey: createPublicKey(privateKey).export({ format: "der", type: "spki" }).subarray(-32),
    key: hchacha20(product, Buffer.alloc(16)),
  };
}

export const idOf = (publicKey: Buffer): Buffer => createHash("sha3-256").update(publicKey).digest().subarray(0, 10);

export class Box {
  constructor(
    private readonly suite: Suite,
    private readonly key: Buffer,
  ) {}

  /** The tag, then the ciphertext. */
  seal(nonce: Buffer, prefix: Buffer, text: Buffer): Buffer {
    const [subkey, short] = [hchacha20(this.key, nonce.subarray(0, 16)), join(Buffer.alloc(4), nonce.subarray(16))];
    if (this.suite === "p256") {
      const cipher = createCipheriv("aes-256-gcm", subkey, short).setAAD(prefix);
      const ciphertext = join(cipher.update(text), cipher.final());
      return join(cipher.getAuthTag(), ciphertext);
    }
    const stream = chacha20(subkey, join(Buffer.alloc(4), short), join(Buffer.alloc(64), text));
    const ciphertext = stream.subarray(64);
    return join(
      poly1305(prefix.length > 0 ? stream.subarray(32, 64) : stream.subarray(0, 32), join(prefix, ciphertext)),
      ciphertext,
    );
  }

  /** Both ciphers are their own inverse, and sealing the result again checks the tag. */
  open(nonce: Buffer, prefix: Buffer, sealed: Buffer): Buffer {
    const text = this.seal(nonce, prefix, sealed.subarray(16)).subarray(16);
    if (!this.seal(nonce, prefix, text).equals(sealed)) throw new Error("The tag is wrong.");
    return text;
  }

  sealChunks(nonce: Buffer, texts: Buffer[]): Buffer {
    let tag: Buffer = Buffer.alloc(16);
    const chunks = [...texts, Buffer.alloc(0)].map((text, index) => {
      const length = toLittleEndian(BigInt(text.length), 4).reverse();
      const sealed = this.seal(nonceAfter(nonce, index), join(tag, length), text);
      tag = sealed.subarray(0, 16);
      return join(tag, length, sealed.subarray(16));
    });
    return join(...chunks);
  }

  openChunks(nonce: Buffer, body: Buffer, previous: Buffer = Buffer.alloc(16)): Buffer {
    const [tag, length, end] = [body.subarray(0, 16), body.subarray(16, 20), 20 + body.readUInt32BE(16)];
    const text = this.open(nonce, join(previous, length), join(tag, body.subarray(20, end)));
    return text.length === 0 ? text : join(text, this.openChunks(nonceAfter(nonce, 1), body.subarray(end), tag));
  }
}

const nonceAfter = (nonce: Buffer, count: number) => toLittleEndian(littleEndian(nonce) + BigInt(count), 24);
