import { appendFileSync, openSync } from "node:fs";
import { about, describeError } from "../failure.js";
import { OWNER_ONLY } from "../files.js";
import { log } from "../terminal.js";

/** Appends, as users of SSLKEYLOGFILE expect. Each line is on disk before the record that needs it is sent. */
export async function openKeylog(path: string | undefined): Promise<((lines: string) => void) | undefined> {
  if (path === undefined) return undefined;
  const file = await about(path, () => openSync(path, "a", OWNER_ONLY));
  return (lines) => {
    try {
      appendFileSync(file, lines);
    } catch (error) {
      log(`${path}: secrets could not be written: ${describeError(error)}`);
    }
  };
}
