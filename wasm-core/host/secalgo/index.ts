// handshake-lab/secalgo. docs/secalgo.md is its manual.
import load, { Operations as Core, Scope } from "../../pkg/secalgo.js";
import { freshSeed } from "../seed.js";
import { answer, type Answer, type Job } from "./subtle.js";
import type { Key, Labels, Operations, RefusalCode, Role, Settings, Value } from "./types.js";

export type * from "./types.js";

/** What every operation throws. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: RefusalCode;

  constructor(code: RefusalCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** The core reads the encoding, labels included, again at each use. */
class LabelledKey implements Key {
  readonly #encoding: Uint8Array;

  constructor(encoding: Uint8Array) {
    this.#encoding = encoding;
  }

  static encodingOf(object: object): Uint8Array | undefined {
    return #encoding in object ? object.#encoding : undefined;
  }

  get labels(): Labels {
    return Object.freeze(core.describe(this)[0] as Labels);
  }

  toJWK(): Record<string, string> {
    return core.describe(this)[1] as Record<string, string>;
  }
}

class Wanted {
  constructor(readonly job: Job) {}
}

let warn = (warning: string) => console.warn(`secalgo: ${warning}`);

const host = {
  inside(object: object) {
    const prototype: unknown = Object.getPrototypeOf(object);
    if (prototype !== Object.prototype && prototype !== null) return LabelledKey.encodingOf(object);
    return Object.entries(object).filter(([, member]) => member !== undefined);
  },
  key: (encoding: Uint8Array) => new LabelledKey(encoding),
  wants: (job: Job) => new Wanted(job),
  refusal: (code: RefusalCode, message: string) => new Refusal(code, message),
  warn: (warning: string) => warn(warning),
};

const module = new URL("secalgo_bg.wasm", import.meta.url);
await load({
  module_or_path: module.protocol === "file:" ? process.getBuiltinModule("node:fs").readFileSync(module) : module,
});

const core = new Core(freshSeed(), host);
const NOTHING = new Scope();
/** Replaced at each change, so that a role can tell whether what it has merged is still current. */
let around = { global: NOTHING, scoped: NOTHING };

async function performLater(scope: Scope, operation: string, given: unknown[]): Promise<unknown> {
  const seed = freshSeed();
  const answers: Answer[] = [];
  const attempt = (values: unknown[]): unknown => core.attempt(scope, operation, values, seed, JSON.stringify(answers));
  let result = attempt(given);
  if (!(result instanceof Wanted)) return result;
  // The caller may change its arguments while WebCrypto works.
  const copies = given.map((value) => (value === undefined ? value : (core.decode(core.encode(value)) as unknown)));
  for (; result instanceof Wanted; result = attempt(copies)) {
    answers.push(
      await answer(result.job).catch(({ message }: Error) => Promise.reject(new Refusal("backend", message))),
    );
  }
  return result;
}

function operationsOf(own: Scope): Role {
  let merged: { from: typeof around; scope: Scope } | undefined;
  function scope() {
    if (merged?.from !== around) merged = { from: around, scope: around.scoped.within(own.within(around.global)) };
    return merged.scope;
  }
  const names = ["keygen", "encrypt", "decrypt", "sign", "verify", "hash", "nonce", "agree", "derive"] as const;
  const each = (perform: (name: string, given: unknown[]) => unknown): unknown =>
    Object.fromEntries(names.map((name) => [name, (...given: unknown[]) => perform(name, given)]));
  return {
    ...(each((name, given) => core.perform(scope(), name, given)) as Operations),
    promises: each((name, given) => performLater(scope(), name, given)) as Operations<true>,
  };
}

/** Sets the global settings that it names. Inside a scope, it sets that scope's. */
export function configure(settings: Settings): void;
/** Sets them until `scope` returns. */
export function configure<Result>(settings: Settings, scope: () => Result): Result;
export function configure(settings: Settings, scope?: () => unknown): unknown {
  const [inner, outer] = [core.scope(settings), around];
  if (!scope && outer.scoped === NOTHING) {
    around = { ...outer, global: inner.within(outer.global) };
    return;
  }
  if (Object.prototype.toString.call(scope) === "[object AsyncFunction]") {
    throw new Refusal("usage", "A scope would end at its first await. Use withSettings in asynchronous code.");
  }
  around = { ...outer, scoped: inner.within(outer.scoped) };
  if (!scope) return;
  try {
    return scope();
  } finally {
    around = outer;
  }
}

/** The operations with one role's settings. They win over the global ones, and yield to a scope's and a call's. */
export function withSettings(settings: Settings): Role {
  return operationsOf(core.scope(settings));
}

/** Each dated choice is warned of once. Unless this is called, warnings go to the console. */
export function onWarning(listener: (warning: string) => void): void {
  warn = listener;
}

/** The canonical bytes of a value: what is encrypted, signed and hashed, and a way to send or store it. */
export function encode(value: Value): Uint8Array {
  return core.encode(value);
}

export function decode(bytes: Uint8Array): Value {
  if (!(bytes instanceof Uint8Array)) throw new Refusal("usage", "decode takes a Uint8Array.");
  return core.decode(bytes) as Value;
}

const usual = operationsOf(NOTHING);

export const keygen: Operations["keygen"] = usual.keygen;
export const encrypt: Operations["encrypt"] = usual.encrypt;
export const decrypt: Operations["decrypt"] = usual.decrypt;
export const sign: Operations["sign"] = usual.sign;
export const verify: Operations["verify"] = usual.verify;
export const hash: Operations["hash"] = usual.hash;
export const nonce: Operations["nonce"] = usual.nonce;
export const agree: Operations["agree"] = usual.agree;
export const derive: Operations["derive"] = usual.derive;
/** The same operations, giving promises. The webcrypto back end needs these. */
export const promises: Operations<true> = usual.promises;
