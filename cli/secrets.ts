import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import type { Engine, SecretOutcome } from "../wasm-core/host/api.js";
import { about } from "./failure.js";
import { askPassword } from "./terminal.js";

export interface SecretOptions {
  keylog?: string[];
  key?: string[];
  passwordFile?: string;
  psk?: string[];
  ca?: string[];
}

/** The mode of a new file that holds a secret. */
export const OWNER_ONLY = 0o600;

export const PASSWORD_NEEDED = "the key needs a password. Give it with --password-file or in HANDSHAKE_LAB_PASSWORD.";

function requireLoaded({ status, message }: SecretOutcome): void {
  if (status === "password-needed") throw new Error(PASSWORD_NEEDED);
  if (status !== "loaded") throw new Error(message);
}

export async function givenPassword(file: string | undefined): Promise<string | undefined> {
  if (file === undefined) return process.env["HANDSHAKE_LAB_PASSWORD"];
  return (await about(file, () => readFile(file, "utf8"))).replace(/^\ufeff/, "").split(/\r?\n/)[0];
}

/** Files are recognised by their content, so a key given as a key log, or the reverse, still works. */
async function addFile(engine: Engine, path: string, flag: "keylog" | "key", given: string | undefined): Promise<void> {
  const file = { name: basename(path), data: new Blob([await readFile(path)]) };
  const { kind: seen } = await engine.identify(file.data);
  const isKeylog = seen === "key" ? false : flag === "keylog" || (seen === "keylog" && file.data.size > 0);
  if (isKeylog) {
    requireLoaded(await engine.addSecret({ kind: "keylog", ...file }));
    return;
  }
  let outcome = await engine.addSecret({ kind: "key", ...file });
  const password = outcome.status === "password-needed" ? (given ?? (await askPassword(path))) : undefined;
  if (password !== undefined) outcome = await engine.addSecret({ kind: "key", ...file, password });
  requireLoaded(outcome);
}

export async function addSecrets(engine: Engine, options: SecretOptions): Promise<void> {
  const password = await givenPassword(options.passwordFile);
  for (const flag of ["keylog", "key"] as const) {
    for (const path of options[flag] ?? []) await about(path, () => addFile(engine, path, flag, password));
  }
  for (const path of options.ca ?? []) {
    await about(path, async () => {
      requireLoaded(
        await engine.addSecret({ kind: "certificates", name: basename(path), data: new Blob([await readFile(path)]) }),
      );
    });
  }
  for (const hex of options.psk ?? []) {
    await about("--psk", async () => {
      requireLoaded(await engine.addSecret({ kind: "psk", name: "--psk", hex }));
    });
  }
}
