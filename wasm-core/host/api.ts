// What the app and the command may ask of the core. Value types are generated from Rust.
import type {
  FileKind,
  Overview,
  Page,
  Query,
  RuleInfo,
  SecretOutcome,
  Side,
  Step,
  StepDetail,
  Trace,
} from "../pkg/wasm.js";

export type * from "../pkg/wasm.js";

export type Secret =
  | { kind: "keylog"; name: string; data: Blob }
  | { kind: "key"; name: string; data: Blob; password?: string }
  | { kind: "psk"; name: string; hex: string };

export interface Progress {
  bytesRead: number;
  bytesTotal: number;
  /** Connections judged so far. `page` can already list them. */
  connections: number;
}

/** One capture and its secrets. A worker holds one engine, and is replaced to cancel work or to close the file. */
export interface Engine {
  /** Recognises a file by its content, looking inside gzip. It never answers "gzip". */
  identify(file: Blob): Promise<FileKind>;
  /** Adds a secret for the next `analyse`. */
  addSecret(secret: Secret): Promise<SecretOutcome>;
  /** Judges every connection. It rejects, with a sentence that names the cause, when the file is no capture. */
  analyse(capture: Blob, onProgress?: (progress: Progress) => void): Promise<Overview>;
  /** Connections in order of their first frame. */
  page(query: Query): Promise<Page>;
  /** Rereads one connection. `steps`, `detail` and `plaintext` then speak of it. */
  inspect(id: number): Promise<Trace>;
  steps(first: number, count: number): Promise<Step[]>;
  detail(step: number): Promise<StepDetail>;
  /** All that one side sent as authenticated application data. */
  plaintext(side: Side): Promise<Blob>;
  rules(): Promise<RuleInfo[]>;
}
