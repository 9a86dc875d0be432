import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { LARGEST_FILE, offline } from "./offline-plugin.ts";

async function workerFor(files) {
  const root = mkdtempSync(join(tmpdir(), "offline-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  symlinkSync(fileURLToPath(new URL("service-worker", import.meta.url)), join(root, "service-worker"), "junction");
  writeFileSync(join(root, "index.html"), "<body>app</body>");
  mkdirSync(join(root, "public/scenarios"), { recursive: true });
  for (const [name, size] of Object.entries(files)) {
    writeFileSync(join(root, "public/scenarios", name), Buffer.alloc(size));
  }
  const outDir = join(root, "dist");
  await build({ root, configFile: false, logLevel: "error", plugins: [offline(outDir)], build: { outDir } });
  return readFileSync(join(outDir, "sw.js"), "utf8");
}

test("files are saved whatever their extension, up to the largest size", async () => {
  const worker = await workerFor({ bare: 1, "large.unheard-of": LARGEST_FILE });
  expect(worker).toContain('"scenarios/bare"');
  expect(worker).toContain('"scenarios/large.unheard-of"');
});

test("a file too large to save fails the build", async () => {
  await expect(workerFor({ "huge.pcap": LARGEST_FILE + 1 })).rejects.toThrow("scenarios/huge.pcap");
});
