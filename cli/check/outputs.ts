// Where exports are written.
import { closeSync, fchmodSync, fstatSync, openSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { CoreEngine } from "../../wasm-core/host/engine.js";
import { withFile } from "../../wasm-core/host/source.node.js";
import type { Write } from "../../web/src/exports/exporter.js";
import { about } from "../failure.js";
import { OWNER_ONLY } from "../files.js";

const PRECIOUS = {
  capture: "a capture",
  gzip: "a capture",
  keylog: "a key log",
  key: "a key",
  certificates: "certificates",
};

export const toStdout: Write = (part) => new Promise((done) => process.stdout.write(part, () => done()));

/** `--html *.pcap` is an easy slip, and would otherwise destroy the first capture. */
async function requireExpendable(path: string, engine: CoreEngine): Promise<void> {
  if (path === "-") throw new Error("an export needs a file's name.");
  const stat = statSync(path, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size === 0) return;
  const { kind } = await withFile(path, (source) => engine.identify(source));
  if (kind !== "unknown") throw new Error(`it holds ${PRECIOUS[kind]}, and is not overwritten.`);
}

export class Outputs {
  readonly #files: number[] = [];

  /** Looks at all the paths before any is opened, so that a refusal changes nothing. */
  static async check(given: (string | undefined)[], inputs: string[], engine: CoreEngine): Promise<void> {
    const taken = new Set(inputs.map((path) => resolve(path)));
    for (const path of given.filter((one) => one !== undefined)) {
      await about(path, async () => {
        await requireExpendable(path, engine);
        if (taken.has(resolve(path))) throw new Error("it is named twice.");
      });
      taken.add(resolve(path));
    }
  }

  async open(path: string, { isSecret = false } = {}): Promise<Write> {
    const file = await about(path, () => openSync(path, "w", isSecret ? OWNER_ONLY : undefined));
    this.#files.push(file);
    // A file that was there already has kept its mode.
    if (isSecret && fstatSync(file).isFile()) await about(path, () => fchmodSync(file, OWNER_ONLY));
    return (part) => about(path, () => writeFileSync(file, part));
  }

  close(): void {
    for (const file of this.#files.splice(0)) closeSync(file);
  }
}
