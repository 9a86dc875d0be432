import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import type { SecretOutcome } from "../wasm-core/host/api.js";
import type { CoreEngine } from "../wasm-core/host/engine.js";
import type { Source } from "../wasm-core/host/source.js";
import { withFile } from "../wasm-core/host/source.node.js";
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
async function addFile(
  engine: CoreEngine,
  path: string,
  source: Source,
  flag: "keylog" | "key",
  given: string | undefined,
): Promise<void> {
  const { kind: seen } = await engine.identify(source);
  const isKeylog = seen === "key" ? false : flag === "keylog" || (seen === "keylog" && source.size > 0);
  if (isKeylog) return requireLoaded(await engine.addKeylog(basename(path), source));
  const file = {
    name: basename(path),
    data: new Blob([(await source.read(0, source.size)) as Uint8Array<ArrayBuffer>]),
  };
  let outcome = await engine.addSecret({ kind: "key", ...file });
  const password = outcome.status === "password-needed" ? (given ?? (await askPassword(path))) : undefined;
  if (password !== undefined) outcome = await engine.addSecret({ kind: "key", ...file, password });
  requireLoaded(outcome);
}

export async function addSecrets(engine: CoreEngine, options: SecretOptions): Promise<void> {
  const password = await givenPassword(options.passwordFile);
  for (const flag of ["keylog", "key"] as const) {
    for (const path of options[flag] ?? []) {
      await about(path, () => withFile(path, (source) => addFile(engine, path, source, flag, password)));
    }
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
