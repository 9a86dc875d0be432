// Certificates parsed per second, by the core in WebAssembly and by OpenSSL, on Node's copy of Mozilla's roots.
import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { loadCore } from "../../wasm-core/host/node.ts";
import { countCertificates } from "../../wasm-core/pkg/wasm.js";
import { ROUNDS, median, versionOf } from "./rounds.ts";

const COPIES = { core: 400, openssl: 20 };

function seconds(work: () => unknown): number {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

/** `openssl pkcs7` decodes each certificate of a DER bundle, and does nothing more with it. */
function opensslReader(folder: string, copies: number): () => unknown {
  const [pem, der] = [join(folder, "roots.pem"), join(folder, `roots-${copies}.p7b`)];
  writeFileSync(pem, `${rootCertificates.join("\n")}\n`.repeat(copies));
  execFileSync("openssl", ["crl2pkcs7", "-nocrl", "-certfile", pem, "-outform", "DER", "-out", der]);
  return () => execFileSync("openssl", ["pkcs7", "-inform", "DER", "-in", der, "-noout"]);
}

export async function benchCertificates(folder: string): Promise<void> {
  const peer = versionOf("openssl", "version");
  await loadCore(new URL("../../wasm-core/pkg/wasm_bg.wasm", import.meta.url));
  const roots = Buffer.concat(rootCertificates.map((pem) => new X509Certificate(pem).raw));
  const bundle = Buffer.concat(Array.from({ length: COPIES.core }, () => roots));
  const [readOnce, readMore] = [opensslReader(folder, 1), opensslReader(folder, 1 + COPIES.openssl)];
  const rates = { core: [] as number[], openssl: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    const total = COPIES.core * rootCertificates.length;
    const parseAll = (): void => {
      if (countCertificates(bundle) !== total) throw new Error("the core did not parse every root");
    };
    rates.core.push(total / seconds(parseAll));
    // The difference leaves out OpenSSL's start-up.
    rates.openssl.push((COPIES.openssl * rootCertificates.length) / (seconds(readMore) - seconds(readOnce)));
  }
  const size = Math.round(roots.length / rootCertificates.length);
  console.log(`\n${rootCertificates.length} roots of ${size} bytes on average, against ${peer} (median of ${ROUNDS})`);
  for (const [name, all] of Object.entries(rates)) {
    const range = `${Math.round(Math.min(...all))} to ${Math.round(Math.max(...all))}`;
    const ratio = (median(all) / median(rates.openssl)).toFixed(1);
    console.log(`  ${name.padEnd(8)} ${Math.round(median(all))} certificates a second (${range})  ${ratio}x OpenSSL`);
  }
}
