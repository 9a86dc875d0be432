// Answers the core's AES-GCM jobs with the platform's cipher, which is many times faster than AES in WASM.
import type { Core } from "../pkg/wasm.js";

export interface GcmJob {
  nonce: Uint8Array<ArrayBuffer>;
  aad: Uint8Array<ArrayBuffer>;
  /** The ciphertext and its 16-byte tag. */
  sealed: Uint8Array<ArrayBuffer>;
}

/** Must copy or use a job's bytes before it returns. Gives undefined when the tag is wrong. */
export type OpenGcm = (job: GcmJob) => Promise<Uint8Array | undefined> | Uint8Array | undefined;
export type GcmBackend = (key: Uint8Array<ArrayBuffer>) => Promise<OpenGcm> | OpenGcm;

const FIELDS = 7;
const NONCE_BYTES = 12;

/** WebCrypto exists only on secure pages. Elsewhere the core does the work itself. */
export function webCryptoBackend(): GcmBackend | undefined {
  const subtle = (globalThis.crypto as Partial<Crypto> | undefined)?.subtle;
  if (!subtle) return undefined;
  return async (bytes) => {
    const key = await subtle.importKey("raw", bytes, "AES-GCM", false, ["decrypt"]);
    return ({ nonce, aad, sealed }) =>
      subtle.decrypt({ name: "AES-GCM", iv: nonce, additionalData: aad }, key, sealed).then(
        (plaintext) => new Uint8Array(plaintext),
        () => undefined,
      );
  };
}

export async function answerJobs(core: Core, memory: WebAssembly.Memory, backend: GcmBackend): Promise<void> {
  // Views are made at each use, because memory can grow, and so move, during any call into the core.
  const view = (address: number, length: number): Uint8Array<ArrayBuffer> =>
    new Uint8Array(memory.buffer, address, length);
  while (core.awaitsHost()) {
    const table = core.jobs();
    const pending: Promise<void>[] = [];
    let current: { keyAt: number; open: OpenGcm } | undefined;
    for (let job = 0; job < table.length / FIELDS; job++) {
      const [keyAt = 0, keyLength = 0, nonceAt = 0, aadAt = 0, aadLength = 0, sealedAt = 0, sealedLength = 0] =
        table.subarray(job * FIELDS, (job + 1) * FIELDS);
      if (current?.keyAt !== keyAt) current = { keyAt, open: await backend(view(keyAt, keyLength).slice()) };
      const answer = (plaintext: Uint8Array | undefined): void => {
        if (plaintext) core.answer(job, plaintext);
      };
      const opened = current.open({
        nonce: view(nonceAt, NONCE_BYTES),
        aad: view(aadAt, aadLength),
        sealed: view(sealedAt, sealedLength),
      });
      if (opened instanceof Promise) pending.push(opened.then(answer));
      else answer(opened);
    }
    await Promise.all(pending);
    core.resume();
  }
}
