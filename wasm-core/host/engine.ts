import { Core, identify, rules } from "../pkg/wasm.js";
import type * as Api from "./api.js";
import { inflate, inflateHead } from "./gzip.js";
import { type GcmBackend, answerJobs } from "./offload.js";
import { type Source, blobSource, slices } from "./source.js";

const HEAD_BYTES = 64 * 1024;
const LARGEST_SECRET_MIB = 512;

export interface EngineOptions {
  gcm?: GcmBackend | undefined;
  /** Hash each direction's application data. */
  digest?: boolean;
  /** Keep what `inspect` needs. On unless turned off. */
  rereadable?: boolean;
  sliceBytes?: number;
}

/** Drives one `Core`. The WASM module must have been initialised; `memory` is its memory. */
export class CoreEngine implements Api.Engine {
  readonly #core = new Core();
  readonly #memory: WebAssembly.Memory;
  readonly #options: EngineOptions;
  #source: Source | undefined;
  #plaintext: Record<Api.Side, Blob[]> = { client: [], server: [] };
  #work: Promise<unknown> = Promise.resolve();

  constructor(memory: WebAssembly.Memory, options: EngineOptions = {}) {
    this.#memory = memory;
    this.#options = options;
  }

  /** Work that spans several calls into the core takes turns, in the order in which it was asked for. */
  #inTurn<T>(work: () => Promise<T> | T): Promise<T> {
    const result = this.#work.then(work);
    this.#work = result.catch(() => undefined);
    return result;
  }

  async identify(file: Blob): Promise<Api.FileKind> {
    const head = await blobSource(file).read(0, HEAD_BYTES);
    const outer = identify(head);
    if (outer.kind !== "gzip") return outer;
    const inner = identify(inflateHead(head));
    return inner.kind === "capture"
      ? inner
      : { kind: "unknown", message: "It is a gzip file, but what it holds is not a pcap or pcapng capture." };
  }

  addSecret(secret: Api.Secret): Promise<Api.SecretOutcome> {
    return this.#inTurn(async () => {
      if (secret.kind === "psk") return this.#core.addPsk(secret.hex);
      if (secret.data.size > LARGEST_SECRET_MIB * 2 ** 20) {
        return { status: "unusable", message: `it is larger than the limit of ${LARGEST_SECRET_MIB} MiB` };
      }
      const bytes = new Uint8Array(await secret.data.arrayBuffer());
      if (secret.kind === "certificates") return this.#core.addRoots(secret.name, bytes);
      return secret.kind === "keylog"
        ? this.#core.addKeylog(secret.name, bytes)
        : this.#core.addKey(secret.name, bytes, secret.password);
    });
  }

  analyse(capture: Blob, onProgress?: (progress: Api.Progress) => void): Promise<Api.Overview> {
    return this.#inTurn(async () => {
      const source = blobSource(capture);
      if (identify(await source.read(0, HEAD_BYTES)).kind !== "gzip") return this.#analyse(source, onProgress);
      const { blob, warning } = await inflate(capture, (bytesRead) =>
        onProgress?.({ bytesRead, bytesTotal: capture.size, connections: 0 }),
      );
      return this.#analyse(blobSource(blob), onProgress, warning);
    });
  }

  /** Like `analyse`, from any source. A gzip source is judged, but its connections cannot be reread. */
  analyseSource(source: Source, onProgress?: (progress: Api.Progress) => void): Promise<Api.Overview> {
    return this.#inTurn(() => this.#analyse(source, onProgress));
  }

  async #analyse(
    source: Source,
    onProgress?: (progress: Api.Progress) => void,
    warning?: string,
  ): Promise<Api.Overview> {
    const { digest = false, gcm, rereadable = true, sliceBytes } = this.#options;
    this.#source = source;
    do {
      this.#core.begin(digest, gcm !== undefined, rereadable);
      let bytesRead = 0;
      for await (const slice of slices(source, sliceBytes)) {
        this.#fill(slice);
        this.#core.push();
        await this.#answerJobs();
        bytesRead += slice.length;
        onProgress?.({ bytesRead, bytesTotal: source.size, connections: this.#core.connectionCount() });
      }
      this.#core.end(warning);
      await this.#answerJobs();
    } while (!this.#core.conclude());
    return this.#core.overview();
  }

  #fill(bytes: Uint8Array): void {
    const address = this.#core.input(bytes.length);
    new Uint8Array(this.#memory.buffer, address, bytes.length).set(bytes);
  }

  async #answerJobs(): Promise<void> {
    if (this.#options.gcm) await answerJobs(this.#core, this.#memory, this.#options.gcm);
  }

  // It does not wait its turn, so that connections can be listed while the analysis goes on.
  page(query: Api.Query): Promise<Api.Page> {
    return Promise.resolve().then(() => this.#core.page(JSON.stringify(query)));
  }

  inspect(id: number): Promise<Api.Trace> {
    return this.#inTurn(async () => {
      this.#plaintext = { client: [], server: [] };
      this.#core.inspect(id);
      try {
        await this.#reread();
      } catch (error) {
        this.#core.abandon();
        throw error;
      }
      return this.#core.trace();
    });
  }

  async #reread(): Promise<void> {
    for (;;) {
      await this.#answerJobs();
      for (const side of ["client", "server"] as const) {
        const bytes = this.#core.takePlaintext(side === "client");
        if (bytes.length > 0) this.#plaintext[side].push(new Blob([bytes as Uint8Array<ArrayBuffer>]));
      }
      const [start, end] = this.#core.wanted();
      if (start === undefined || end === undefined || !this.#source) return;
      this.#fill(await this.#source.read(start, end));
      this.#core.supply(start);
    }
  }

  steps(first: number, count: number): Promise<Api.Step[]> {
    return this.#inTurn(() => this.#core.steps(first, count));
  }

  detail(step: number): Promise<Api.StepDetail> {
    return this.#inTurn(() => this.#core.detail(step));
  }

  plaintext(side: Api.Side): Promise<Blob> {
    return this.#inTurn(() => new Blob(this.#plaintext[side]));
  }

  rules(): Promise<Api.RuleInfo[]> {
    return Promise.resolve(rules());
  }
}
