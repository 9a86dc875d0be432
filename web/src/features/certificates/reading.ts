import type { CertificateCalls } from "../../core";
import { toHex } from "../../ui/bytes";
import { keyOf, type Entry } from "./state";

const KEY_FILE_LIMIT = 1_000_000;

export async function readEntries(calls: CertificateCalls, file: File): Promise<Entry[]> {
  const items = await calls.readItems(file);
  const entries = items.map((item, index): Entry => {
    // Blocks that yielded no bytes all have one hash, yet are not duplicates.
    const identity = item.der === "" ? `${file.name}/${index}/${item.faults[0]?.message}` : item.sha256;
    return { key: keyOf(item.kind, identity), item, origin: file.name };
  });
  const [onlyKey, anotherKey] = entries.filter(({ item }) => item.kind === "private-key");
  if (onlyKey && !anotherKey && file.size <= KEY_FILE_LIMIT) {
    onlyKey.keyFile = { name: file.name, hex: toHex(new Uint8Array(await file.arrayBuffer())) };
  }
  return entries;
}

/** Keeps the first of each. */
export function withoutDuplicates(entries: Entry[]): Entry[] {
  const seen = new Set<string>();
  return entries.filter(({ key }) => !seen.has(key) && seen.add(key));
}
