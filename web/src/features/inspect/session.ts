// The room's files, and the judging that follows each change to them. It knows nothing of React.
import type { Connection, Engine, Hit, Overview, Progress, Secret, SecretOutcome } from "../../core";
import { describeError } from "../../ui/format";
import { NoticeBoard } from "../../ui/notice-board";
import { Store } from "../../ui/store";
import { NO_FILTER, type Filter } from "./filter";
import { Inspector } from "./inspector";

/** Up to this size a secret is copied: a browser keeps appending to its key log, and a changed File is unreadable. */
const SNAPSHOT_LIMIT = 32 * 1024 * 1024;

interface EngineHandle {
  engine: Engine;
  stop(): void;
  crashed: Promise<Error>;
}

export interface LoadedSecret {
  id: number;
  secret: Secret;
  outcome: SecretOutcome | null;
}

export type RunStatus =
  | { state: "running"; progress: Progress | null }
  | { state: "done"; overview: Overview }
  | { state: "cancelled" }
  | { state: "failed"; message: string };

/** One judging of the capture, by one engine. */
export type Run = { id: number; captureName: string; engine: Engine; inspector: Inspector } & RunStatus;

/** `hit` is a match of the search, to open the connection at. */
export type ConnectionRef = Pick<Connection, "id" | "first_frame"> & { hit?: Hit };

/** What fills the room beside the list. */
export type View = "connection" | "overview" | "search";

export interface SessionState {
  capture: File | null;
  secrets: LoadedSecret[];
  run: Run | null;
  selected: ConnectionRef | null;
  view: View;
  filter: Filter;
  /** Set if the engine stopped while that connection was shown. It is then not reread until it is selected again. */
  isWithheld: boolean;
  /** Whether files are being recognised. */
  adding: boolean;
}

const EMPTY: SessionState = {
  capture: null,
  secrets: [],
  run: null,
  selected: null,
  view: "connection",
  filter: NO_FILTER,
  isWithheld: false,
  adding: false,
};

async function firstOfInterest(engine: Engine, overview: Overview): Promise<ConnectionRef | null> {
  const verdict = overview.verdicts.violates > 0 ? "violates" : null;
  return (await engine.page({ search: "", verdict, offset: 0, limit: 1 })).connections[0] ?? null;
}

export class Session extends Store<SessionState> {
  readonly board = new NoticeBoard();
  #handle: EngineHandle | null = null;
  #spare: EngineHandle | null = null;
  #additions: Promise<void> = Promise.resolve();
  /** Counts calls of `clear`, so that files still being recognised do not come back after one. */
  #clearings = 0;
  /** What to return to if a new capture turns out to be unreadable. */
  #replaced: Pick<SessionState, "capture" | "selected"> | null = null;
  #nextId = 0;

  constructor(private readonly startEngine: () => EngineHandle) {
    super(EMPTY);
  }

  /** Starts an engine now, so that the next files need not wait for one. */
  prepare(): void {
    if (this.#spare) return;
    const spare = (this.#spare = this.startEngine());
    void spare.crashed.then(() => this.#spare === spare && (this.#spare = null));
  }

  /** Takes files of any kind. It never rejects: what goes wrong becomes a notice. */
  add(files: File[], secrets: Secret[] = []): Promise<void> {
    const clearings = this.#clearings;
    const wanted = () => clearings === this.#clearings;
    this.#additions = this.#additions
      .then(() => this.#add(files, secrets, wanted))
      .catch((error) => this.board.say("error", describeError(error)))
      .finally(() => this.update({ adding: false }));
    return this.#additions;
  }

  /** Adds files in place of the secrets that have their names, which would otherwise pile up and contradict them. */
  renew(files: File[]): Promise<void> {
    const names = new Set(files.map(({ name }) => name));
    const { capture, secrets } = this.state;
    if (capture && names.has(capture.name)) this.removeCapture();
    this.update({ secrets: secrets.filter(({ secret }) => !names.has(secret.name)) });
    return this.add(files);
  }

  removeCapture(): void {
    this.#replaced = null;
    this.board.clear();
    this.update({ capture: null, selected: null });
    this.judge();
  }

  removeSecret(id: number): void {
    this.update({ secrets: this.state.secrets.filter((loaded) => loaded.id !== id) });
    this.judge();
  }

  unlock(id: number, password: string): void {
    this.#changeSecret(id, ({ secret }) => ({
      secret: secret.kind === "key" ? { ...secret, password } : secret,
      outcome: null,
    }));
    this.judge();
  }

  clear(): void {
    this.#clearings++;
    this.#replaced = null;
    this.#stop();
    this.board.clear();
    this.update(EMPTY);
  }

  cancel(): void {
    if (this.state.run?.state !== "running") return;
    this.#stop();
    this.#setStatus({ state: "cancelled" });
  }

  select(selected: ConnectionRef): void {
    this.update({ selected, view: "connection", isWithheld: false });
  }

  show(view: View): void {
    this.update({ view });
  }

  filterBy(filter: Filter): void {
    this.update({ filter });
  }

  /** Starts over with the present files. An engine cannot forget a secret, so each run has a new one. */
  judge(fresh?: EngineHandle): void {
    this.update({ isWithheld: false });
    this.#start(fresh, true);
  }

  /** A crash that ends the judging is tried once more, since a second one would end it too. */
  #start(fresh: EngineHandle | undefined, mayRetry: boolean) {
    this.#stop();
    const { capture, secrets } = this.state;
    if (!capture && secrets.length === 0) return this.update({ run: null });
    const handle = (this.#handle = fresh ?? this.startEngine());
    const { engine } = handle;
    const inspector = new Inspector(engine);
    this.update({
      run: capture && {
        id: this.#nextId++,
        captureName: capture.name,
        engine,
        inspector,
        state: "running",
        progress: null,
      },
    });
    void handle.crashed.then((cause) => {
      if (this.#handle !== handle) return;
      const wasDone = this.state.run?.state === "done";
      if (!wasDone && !mayRetry) return this.#fail(cause.message);
      this.board.say("error", `${cause.message} A new one has taken over, and your files are still open.`);
      this.update({ isWithheld: wasDone });
      this.#start(undefined, wasDone);
    });
    this.#run(handle).catch((error) => {
      if (this.#handle === handle) this.#fail(describeError(error));
    });
  }

  async #add(files: File[], given: Secret[], wanted: () => boolean) {
    this.board.clear();
    this.update({ adding: true });
    // A spare engine recognises the files, so that a useless one disturbs nothing.
    const spare = this.#spare ?? this.startEngine();
    this.#spare = null;
    const captures: File[] = [];
    const secrets = [...given];
    const kinds = await Promise.allSettled(files.map((file) => spare.engine.identify(file)));
    for (const [index, file] of files.entries()) {
      try {
        const recognised = kinds[index]!;
        if (recognised.status === "rejected") throw recognised.reason;
        const found = recognised.value;
        if (found.kind === "capture") captures.push(file);
        else if (found.kind === "keylog" || found.kind === "key" || found.kind === "certificates") {
          const data = file.size <= SNAPSHOT_LIMIT ? await new Response(file.stream()).blob() : file;
          secrets.push({ kind: found.kind, name: file.name, data });
        } else if (found.kind === "unknown") throw new Error(found.message);
      } catch (error) {
        if (wanted()) this.board.say("error", `${file.name} was not added. ${describeError(error)}`);
      }
    }
    if (!wanted() || captures.length + secrets.length === 0) return spare.stop();

    this.#takeCapture(captures);
    const added = secrets.map((secret) => ({ id: this.#nextId++, secret, outcome: null }));
    this.update({ secrets: [...this.state.secrets, ...added] });
    this.judge(spare);
  }

  #takeCapture(captures: File[]) {
    const capture = captures.at(-1);
    if (!capture) return;
    const { capture: before, selected } = this.state;
    const displaced = [...(before ? [before] : []), ...captures.slice(0, -1)].map((file) => file.name);
    if (displaced.length > 0) {
      this.board.say("note", `${capture.name} replaced ${displaced.join(", ")}: one capture is open at a time.`);
    }
    this.#replaced ??= before && { capture: before, selected };
    this.update({ capture, selected: null, view: "connection", filter: NO_FILTER });
  }

  async #run(handle: EngineHandle) {
    const { engine } = handle;
    const { capture, secrets } = this.state;
    const current = () => this.#handle === handle;
    // All is asked at once, and done in turn, so that the engine never waits for the page to be drawn.
    const added = secrets.map(async ({ id, secret }) => {
      const outcome = await engine
        .addSecret(secret)
        .catch((error): SecretOutcome => ({ status: "unusable", message: describeError(error) }));
      if (current()) this.#changeSecret(id, () => ({ outcome }));
    });
    if (!capture) return Promise.all(added).then(() => void (current() && this.#stop()));

    const overview = await engine.analyse(capture, (progress) => {
      // Progress comes over a channel of its own, and so can arrive after the end.
      if (current() && this.state.run?.state === "running") this.#setStatus({ state: "running", progress });
    });
    const first = await firstOfInterest(engine, overview);
    if (!current()) return;
    this.#replaced = null;
    this.update({ selected: this.state.selected ?? first });
    this.#setStatus({ state: "done", overview });
  }

  #fail(message: string) {
    this.#stop();
    const replaced = this.#replaced;
    if (!replaced) return this.#setStatus({ state: "failed", message });
    const name = this.state.capture?.name;
    this.#replaced = null;
    this.board.clear("note");
    this.update(replaced);
    this.board.say("error", `${name} was not added. ${message}`);
    this.judge();
  }

  #stop() {
    this.#handle?.stop();
    this.#handle = null;
  }

  #setStatus(status: RunStatus) {
    const { run } = this.state;
    if (run)
      this.update({
        run: { id: run.id, captureName: run.captureName, engine: run.engine, inspector: run.inspector, ...status },
      });
  }

  #changeSecret(id: number, change: (loaded: LoadedSecret) => Partial<LoadedSecret>) {
    const secrets = this.state.secrets.map((loaded) => (loaded.id === id ? { ...loaded, ...change(loaded) } : loaded));
    this.update({ secrets });
  }
}
