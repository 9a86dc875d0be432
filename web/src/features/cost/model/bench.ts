// The model in the editor, and its last run. The draft is a stored format: {"format": 1, "files": [{"name", "text"}]}.
import type { ModelFile, ModelResults } from "../../../core";
import { describeError } from "../../../ui/format";
import { Store } from "../../../ui/store";
import { hasTexts, Stored, type Shelf } from "../../../ui/stored";
import type { StartWorker } from "../worker";

export interface BenchState {
  files: ModelFile[];
  /** Changes whenever the files are replaced. */
  edition: number;
  isRunning: boolean;
  /** With the files that were run. */
  last: { files: ModelFile[]; results: ModelResults } | null;
  /** Why the last run has no results. */
  failure: string | null;
  isUnsaved: boolean;
}

export class Bench extends Store<BenchState> {
  readonly #stored: Stored;
  #worker: ReturnType<StartWorker> | null = null;

  constructor(
    private readonly start: StartWorker,
    opening: ModelFile,
    shelf?: () => Shelf,
  ) {
    const stored = new Stored("handshake-lab.model", 1, shelf);
    const kept = stored.list("files", hasTexts("name", "text"));
    const files = kept.length > 0 ? kept : [opening];
    super({ files, edition: 0, isRunning: false, last: null, failure: null, isUnsaved: false });
    this.#stored = stored;
  }

  #keep(files: ModelFile[]): void {
    this.update({ files, isUnsaved: !this.#stored.write({ files }) });
  }

  edit(index: number, text: string): void {
    this.#keep(this.state.files.map((file, at) => (at === index ? { ...file, text } : file)));
  }

  open(files: ModelFile[]): void {
    this.update({ edition: this.state.edition + 1, last: null });
    this.#keep(files);
    void this.run();
  }

  async run(): Promise<void> {
    if (this.state.isRunning) this.#stop();
    const { files } = this.state;
    const worker = (this.#worker ??= this.start());
    this.update({ isRunning: true, failure: null });
    try {
      const results = await worker.cost.runModel(files, { timeline: true });
      if (this.#worker === worker) this.update({ isRunning: false, last: { files, results } });
    } catch (error) {
      if (this.#worker === worker) this.#stop(describeError(error));
    }
  }

  cancel(): void {
    this.#stop("The run was cancelled.");
  }

  #stop(failure: string | null = null): void {
    this.#worker?.stop();
    this.#worker = null;
    this.update({ isRunning: false, failure });
  }
}
