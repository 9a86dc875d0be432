// The SecAlgo paper's Table 6: each operation beside its bare primitive, through the same WebAssembly boundary.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type * as SecAlgo from "../../wasm-core/host/secalgo/index.ts";
import { Bare, initSync, Operations, Scope } from "../../wasm-core/pkg/secalgo.js";
import { ROOT } from "../lib/project.mjs";
import { median } from "./rounds.ts";

type Row = [operation: string, configuration: string, bare: () => unknown, wrapped: () => unknown];

function microseconds(work: () => unknown, calls: number): number {
  const start = performance.now();
  for (let call = 0; call < calls; call++) work();
  return (1000 * (performance.now() - start)) / calls;
}

/** The two take turns to go first, and the increase is the median of the pairs' differences, so that drift cancels. */
function compare([operation, configuration, bare, wrapped]: Row, calls: number, pairs: number) {
  const times = Array.from({ length: pairs }, (_, pair) => {
    const [first, second] = (pair % 2 ? [bare, wrapped] : [wrapped, bare]).map((work) => microseconds(work, calls)) as [
      number,
      number,
    ];
    return pair % 2 ? { bare: first, wrapped: second } : { bare: second, wrapped: first };
  });
  const [base, increase] = [
    median(times.map((time) => time.bare)),
    median(times.map((time) => time.wrapped - time.bare)),
  ];
  const round = (value: number) => Number(value.toFixed(2));
  return {
    operation,
    configuration,
    "bare µs": round(base),
    "increase µs": round(increase),
    "increase %": round((100 * increase) / base),
  };
}

export async function benchSecAlgo(): Promise<void> {
  const library = join(ROOT, "dist/secalgo");
  initSync({ module: readFileSync(join(library, "secalgo_bg.wasm")) });
  const { keygen, encrypt, decrypt, sign, verify, configure, onWarning } = (await import(
    pathToFileURL(join(library, "index.js")).href
  )) as typeof SecAlgo;
  onWarning(() => undefined);
  configure({ block_cipher_mode: "CBC" });
  const bare = new Bare(randomBytes(32));
  const data = new Uint8Array(randomBytes(64));

  const [raw, aes, mac] = [bare.keygen(), keygen("AES"), keygen("HMAC", { sign_hash: "SHA512" })];
  const [rawSealed, sealed, rawTag, tag] = [
    bare.encrypt(raw, data)!,
    encrypt(data, aes),
    bare.sign(raw, data),
    sign(data, mac),
  ];
  const shared: Row[] = [
    ["keygen", "AES-256-CBC", () => bare.keygen(), () => keygen("AES")],
    ["encrypt", "AES-256-CBC", () => bare.encrypt(raw, data), () => encrypt(data, aes)],
    ["decrypt", "AES-256-CBC", () => bare.decrypt(raw, rawSealed), () => decrypt(sealed, aes)],
    ["sign", "HMAC-SHA512", () => bare.sign(raw, data), () => sign(data, mac)],
    ["verify", "HMAC-SHA512", () => bare.verify(raw, data, rawTag), () => verify(data, tag, mac)],
  ];

  const [own, shown] = keygen("RSA");
  bare.rsaKeygen();
  bare.rsaLoad();
  const [rawWrapped, wrapped, rawSignature, signature] = [
    bare.rsaEncrypt(data)!,
    encrypt(data, shown),
    bare.rsaSign(data)!,
    sign(data, own),
  ];
  const rsa: Row[] = [
    ["encrypt", "RSA-2048 OAEP", () => bare.rsaEncrypt(data), () => encrypt(data, shown)],
    ["decrypt", "RSA-2048 OAEP", () => bare.rsaDecrypt(rawWrapped), () => decrypt(wrapped, own)],
    ["sign", "RSA-2048 PKCS#1", () => bare.rsaSign(data), () => sign(data, own)],
    ["verify", "RSA-2048 PKCS#1", () => bare.rsaVerify(data, rawSignature), () => verify(data, signature, shown)],
  ];

  // The search for primes takes a random time, so both sides must search from one seed.
  const seed = randomBytes(32);
  const host = { key: (encoding: Uint8Array) => ({ encoding }) };
  const generation: Row = [
    "keygen",
    "RSA-2048",
    () => new Bare(seed).rsaKeygen(),
    () => new Operations(seed, host).perform(new Scope(), "keygen", ["RSA"]) as unknown,
  ];

  console.log("SecAlgo over its bare primitives, on 64 bytes");
  console.table([
    ...shared.map((row) => compare(row, 2000, 101)),
    compare(generation, 1, 41),
    ...rsa.map((row) => compare(row, 1, 1001)),
  ]);
}
