// The WebCrypto back end's half in the host. The core describes each job, with bytes in hex.
export interface Job {
  method: "generate" | "encrypt" | "decrypt" | "sign" | "verify" | "digest" | "agree" | "derive";
  algorithm: { name: string; hash?: string };
  members: (keyof JsonWebKey)[];
  key: JsonWebKey;
  peer: JsonWebKey;
  iv: string;
  associated: string;
  data: string;
  signature: string;
  bytes: number;
}

/** Null where the primitive fails. */
export type Answer = string[] | null;

const DIGITS = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));
const toHex = (bytes: ArrayBuffer | Uint8Array) => Array.from(new Uint8Array(bytes), (byte) => DIGITS[byte]).join("");

function fromHex(hex: string): Uint8Array<ArrayBuffer> {
  return new Uint8Array(hex.length / 2).map((_, index) => parseInt(hex.slice(2 * index, 2 * index + 2), 16));
}

function fromBase64Url(text: string): Uint8Array {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
}

async function generate({ algorithm, members }: Job): Promise<string[]> {
  const uses: KeyUsage[] = algorithm.name === "X25519" ? ["deriveBits"] : ["sign", "verify"];
  const wanted = { ...algorithm, publicExponent: Uint8Array.of(1, 0, 1) };
  const { privateKey } = (await crypto.subtle.generateKey(wanted, true, uses)) as CryptoKeyPair;
  const jwk = await crypto.subtle.exportKey("jwk", privateKey);
  return members.map((name) => toHex(fromBase64Url(jwk[name] as string)));
}

async function perform(job: Job): Promise<ArrayBuffer | null> {
  const { subtle } = crypto;
  const { method, algorithm } = job;
  const load = (jwk: JsonWebKey, ...uses: KeyUsage[]) => subtle.importKey("jwk", jwk, algorithm, false, uses);
  switch (method) {
    case "encrypt":
    case "decrypt": {
      const iv = fromHex(job.iv);
      const parameters = { ...algorithm, iv, counter: iv, length: 128, additionalData: fromHex(job.associated) };
      return subtle[method](parameters, await load(job.key, method), fromHex(job.data));
    }
    case "sign":
      return subtle.sign(algorithm, await load(job.key, method), fromHex(job.data));
    case "verify": {
      const holds = await subtle.verify(
        algorithm,
        await load(job.key, method),
        fromHex(job.signature),
        fromHex(job.data),
      );
      return holds ? new ArrayBuffer(0) : null;
    }
    case "agree":
      return subtle.deriveBits({ ...algorithm, public: await load(job.peer) }, await load(job.key, "deriveBits"), 256);
    case "derive": {
      const secret = await subtle.importKey("raw", fromHex(job.data), algorithm, false, ["deriveBits"]);
      return subtle.deriveBits(
        { ...algorithm, salt: new Uint8Array(), info: fromHex(job.associated) },
        secret,
        8 * job.bytes,
      );
    }
    default:
      return subtle.digest(algorithm, fromHex(job.data));
  }
}

/** Rejects with a sentence if this platform lacks the algorithm. */
export async function answer(job: Job): Promise<Answer> {
  if (!("subtle" in crypto))
    throw new Error("The webcrypto back end needs a page that is served over HTTPS or from localhost.");
  try {
    if (job.method === "generate") return await generate(job);
    const result = await perform(job);
    return result && [toHex(result)];
  } catch (cause) {
    const { name } = cause as Error;
    if (name === "OperationError" || name === "DataError") return null;
    throw new Error(`The webcrypto back end has no ${job.algorithm.name} on this platform. The wasm back end has.`, {
      cause,
    });
  }
}
