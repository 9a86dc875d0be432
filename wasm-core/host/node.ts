import { createDecipheriv, createSecretKey } from "node:crypto";
import { type FileHandle, open, readFile } from "node:fs/promises";
import { initSync } from "../pkg/wasm.js";
import type { CertificateCalls, CostCalls, LiveCalls } from "./api.js";
import { certificates } from "./certificates.js";
import { cost } from "./cost.js";
import { CoreEngine, type EngineOptions } from "./engine.js";
import { live } from "./live.js";
import type { GcmBackend } from "./offload.js";
import type { Source } from "./source.js";

const TAG_BYTES = 16;
/** Reads are cheap here, so a slice can be small enough to stay in the processor's cache. */
const SLICE_BYTES = 1024 * 1024;

/** Node's WebCrypto wraps this same cipher, and spends longer on each call than on a 16 KiB record. */
export const nodeBackend: GcmBackend = (bytes) => {
  const key = createSecretKey(bytes);
  return ({ nonce, aad, sealed }) => {
    const decipher = createDecipheriv(bytes.length === 16 ? "aes-128-gcm" : "aes-256-gcm", key, nonce);
    decipher.setAAD(aad).setAuthTag(sealed.subarray(-TAG_BYTES));
    const plaintext = decipher.update(sealed.subarray(0, -TAG_BYTES));
    try {
      decipher.final();
      return plaintext;
    } catch {
      return undefined;
    }
  };
};

/** Makes the classes and functions of the WASM module usable. */
export async function loadCore(wasm: URL): Promise<WebAssembly.Memory> {
  // The asynchronous loader looks at `Response`, which makes Node load all of fetch.
  return initSync({ module: await readFile(wasm) }).memory;
}

export async function loadCertificates(wasm: URL): Promise<CertificateCalls> {
  await loadCore(wasm);
  return certificates;
}

export async function loadLive(wasm: URL): Promise<LiveCalls> {
  await loadCore(wasm);
  return live;
}

export async function loadCost(wasm: URL): Promise<CostCalls> {
  await loadCore(wasm);
  return cost;
}

/** An engine in this thread, on the WASM file at `wasm`. */
export async function loadEngine(wasm: URL, options: EngineOptions = {}): Promise<CoreEngine> {
  return new CoreEngine(await loadCore(wasm), { gcm: nodeBackend, sliceBytes: SLICE_BYTES, ...options });
}

function fileSource(handle: FileHandle, size: number): Source {
  let [spare, inUse] = [Buffer.alloc(0), Buffer.alloc(0)];
  return {
    size,
    async read(start, end) {
      [spare, inUse] = [inUse, spare.length < end - start ? Buffer.allocUnsafeSlow(end - start) : spare];
      const { buffer, bytesRead } = await handle.read(inUse, 0, end - start, start);
      return buffer.subarray(0, bytesRead);
    },
  };
}

/** Runs `use` on a file. A pipe is read whole first, since a capture may need two passes. */
export async function withFile<T>(path: string, use: (source: Source) => Promise<T>): Promise<T> {
  const handle = await open(path);
  try {
    const stat = await handle.stat();
    if (stat.isFile()) return await use(fileSource(handle, stat.size));
    const bytes = await handle.readFile();
    return await use({ size: bytes.length, read: (start, end) => Promise.resolve(bytes.subarray(start, end)) });
  } finally {
    await handle.close();
  }
}
