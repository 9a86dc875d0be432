import { statSync } from "node:fs";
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

async function wholeFile(path: string, source: Source): Promise<{ name: string; data: Blob }> {
  return { name: basename(path), data: new Blob([(await source.read(0, source.size)) as Uint8Array<ArrayBuffer>]) };
}

/** The secrets and roots that the flags name. However many engines take them, a pipe is read and a password asked once. */
export class Secrets {
  readonly #options: SecretOptions;
  readonly #piped = new Map<string, Source>();
  readonly #typedPasswords = new Map<string, string | undefined>();
  #givenPassword: Promise<string | undefined> | undefined;

  constructor(options: SecretOptions) {
    this.#options = options;
  }

  get paths(): string[] {
    const { keylog = [], key = [], ca = [], passwordFile = [] } = this.#options;
    return [keylog, key, ca, passwordFile].flat();
  }

  async addTo(engine: CoreEngine): Promise<void> {
    const options = this.#options;
    const password = await (this.#givenPassword ??= givenPassword(options.passwordFile));
    for (const flag of ["keylog", "key"] as const) {
      for (const path of options[flag] ?? []) {
        await this.#read(path, (source) => this.#addFile(engine, path, source, flag, password));
      }
    }
    for (const path of options.ca ?? []) {
      await this.#read(path, async (source) => {
        requireLoaded(await engine.addSecret({ kind: "certificates", ...(await wholeFile(path, source)) }));
      });
    }
    for (const hex of options.psk ?? []) {
      await about("--psk", async () => {
        requireLoaded(await engine.addSecret({ kind: "psk", name: "--psk", hex }));
      });
    }
  }

  #read(path: string, use: (source: Source) => Promise<void>): Promise<void> {
    return about(path, () => {
      const piped = this.#piped.get(path);
      if (piped) return use(piped);
      return withFile(path, (source) => {
        if (!statSync(path).isFile()) this.#piped.set(path, source);
        return use(source);
      });
    });
  }

  /** Files are recognised by their content, so a key given as a key log, or the reverse, still works. */
  async #addFile(engine: CoreEngine, path: string, source: Source, flag: "keylog" | "key", given: string | undefined) {
    const { kind: seen } = await engine.identify(source);
    const isKeylog = seen === "key" ? false : flag === "keylog" || (seen === "keylog" && source.size > 0);
    if (isKeylog) return requireLoaded(await engine.addKeylog(basename(path), source));
    const file = await wholeFile(path, source);
    let outcome = await engine.addSecret({ kind: "key", ...file });
    const password = outcome.status === "password-needed" ? (given ?? (await this.#ask(path))) : undefined;
    if (password !== undefined) outcome = await engine.addSecret({ kind: "key", ...file, password });
    requireLoaded(outcome);
  }

  async #ask(path: string): Promise<string | undefined> {
    if (!this.#typedPasswords.has(path)) this.#typedPasswords.set(path, await askPassword(path));
    return this.#typedPasswords.get(path);
  }
}
