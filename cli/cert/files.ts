import { readFile } from "node:fs/promises";
import type { NamedFile } from "../../wasm-core/host/api.js";
import { about } from "../failure.js";

export async function namedFile(path: string): Promise<NamedFile> {
  return { name: path, hex: await about(path, () => readFile(path, "hex")) };
}

/** One at a time, since a shell pattern can name more files than may be open at once. */
export async function namedFiles(paths: string[] = []): Promise<NamedFile[]> {
  const files: NamedFile[] = [];
  for (const path of paths) files.push(await namedFile(path));
  return files;
}
