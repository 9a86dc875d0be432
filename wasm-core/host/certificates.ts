import { itemFields, makeFiles, pathChecks, readItems, verifyCertificate } from "../pkg/wasm.js";
import type { CertificateCalls } from "./api.js";
import { later } from "./later.js";
import { freshSeed } from "./seed.js";

/** One byte past the core's limit, which it then names. */
const MOST_BYTES_READ = 32 * 2 ** 20 + 1;

/** The WASM module must have been initialised. */
export const certificates: CertificateCalls = {
  readItems: async (file) => readItems(new Uint8Array(await file.slice(0, MOST_BYTES_READ).arrayBuffer())),
  itemFields: (kind, der) => later(() => itemFields(JSON.stringify(kind), der)),
  verify: (request) => later(() => verifyCertificate(JSON.stringify(request))),
  make: (request) => later(() => makeFiles(JSON.stringify(request), freshSeed())),
  pathChecks: () => later(pathChecks),
};
