// What lies in the room, and what is asked about it. It knows nothing of React.
import type { CertificateCalls, PathLink } from "../../core";
import { describeError, plural } from "../../ui/format";
import { NoticeBoard } from "../../ui/notice-board";
import { Store } from "../../ui/store";
import { Judge } from "./judge";
import { readEntries, withoutDuplicates } from "./reading";
import { DEFAULT_SETTINGS, keyOf, type Case, type DeskState, type Entry, type Question, type Settings } from "./state";

const NO_QUESTION: Question = { entries: [], trusted: new Set(), leaf: null, settings: DEFAULT_SETTINGS };

export class Desk extends Store<DeskState> {
  readonly board = new NoticeBoard();
  readonly judge: Judge;
  #additions: Promise<void> = Promise.resolve();
  /** Counts calls of `clear`, so that files still being read do not come back after one. */
  #clearings = 0;
  #selections = 0;

  constructor(readonly calls: CertificateCalls) {
    super({ ...NO_QUESTION, selection: null, adding: false });
    this.judge = new Judge(calls);
  }

  /** Adds to the list. It never rejects: what goes wrong becomes a notice. */
  add(added: Case): Promise<void> {
    return this.#inTurn(added, false);
  }

  /** Takes the place of what is listed, and offers to bring that back. */
  open(opened: Case): Promise<void> {
    return this.#inTurn(opened, true);
  }

  remove(key: string): void {
    const { entries, trusted, leaf, selection } = this.state;
    if (selection?.entry.key === key) this.update({ selection: null });
    const rest = entries.filter((entry) => entry.key !== key);
    if (rest.length === 0) return this.#ask(NO_QUESTION);
    this.#ask({
      entries: rest,
      trusted: new Set([...trusted].filter((other) => other !== key)),
      leaf: leaf === key ? null : leaf,
    });
  }

  clear(): void {
    this.#clearings++;
    this.board.clear();
    this.update({ selection: null });
    this.#ask(NO_QUESTION);
  }

  setTrust(keys: string[], isTrusted: boolean): void {
    const trusted = new Set(this.state.trusted);
    for (const key of keys) trusted[isTrusted ? "add" : "delete"](key);
    this.#ask({ trusted });
  }

  chooseLeaf(leaf: string | null): void {
    this.#ask({ leaf });
  }

  change(settings: Partial<Settings>): void {
    this.#ask({ settings: { ...this.state.settings, ...settings } });
  }

  select(entry: Entry, field?: string): void {
    this.#selections++;
    this.update({ selection: { entry, field } });
  }

  /** One of Mozilla's roots is shown without joining the list. */
  selectLink({ sha256, pem }: PathLink, field?: string): void {
    const listed = this.state.entries.find(({ key }) => key === keyOf("certificate", sha256));
    if (listed) return this.select(listed, field);
    if (!pem) return;
    const turn = ++this.#selections;
    readEntries(this.calls, new File([pem], "Mozilla's roots")).then(
      ([root]) => root && turn === this.#selections && this.select(root, field),
      (error) => this.board.say("error", describeError(error)),
    );
  }

  #inTurn(given: Case, replaces: boolean): Promise<void> {
    const clearings = this.#clearings;
    this.#additions = this.#additions
      .then(async () => {
        this.board.clear();
        this.update({ adding: true });
        const found = await this.#read([...given.files, ...(given.roots ?? [])]);
        if (clearings === this.#clearings && found.size > 0) this.#take(given, found, replaces);
      })
      .catch((error) => this.board.say("error", describeError(error)))
      .finally(() => this.update({ adding: false }));
    return this.#additions;
  }

  async #read(files: File[]): Promise<Map<File, Entry[]>> {
    const found = new Map<File, Entry[]>();
    for (const file of files) {
      try {
        found.set(file, await readEntries(this.calls, file));
      } catch (error) {
        this.board.say("error", `${file.name} was not added. ${describeError(error)}`);
      }
    }
    return found;
  }

  #take({ files, roots = [], leaf, settings }: Case, found: Map<File, Entry[]>, replaces: boolean) {
    const entriesOf = (some: File[]) => some.flatMap((file) => found.get(file) ?? []);
    const certificateKeys = (some: File[]) =>
      entriesOf(some).flatMap(({ key, item }) => (item.kind === "certificate" ? [key] : []));
    if (replaces) this.#setAside();
    const before = replaces ? NO_QUESTION : this.state;
    const added = entriesOf([...files, ...roots]);
    const entries = withoutDuplicates([...before.entries, ...added]);
    const repeated = before.entries.length + added.length - entries.length;
    if (repeated > 0 && !settings) {
      this.board.say("note", `${plural(repeated, "item")} ${repeated === 1 ? "was" : "were"} in the list already.`);
    }
    // In a list that was empty, the selection follows the certificate that the core picks.
    const shown = before.entries.length > 0 && !leaf ? entries[before.entries.length] : undefined;
    if (shown) this.select(shown);
    else if (replaces || leaf) this.update({ selection: null });
    this.#ask({
      entries,
      trusted: new Set([...before.trusted, ...certificateKeys(roots)]),
      leaf: leaf ? (entriesOf([leaf])[0]?.key ?? null) : before.leaf,
      settings: { ...before.settings, ...settings },
    });
  }

  #setAside() {
    const { entries, trusted, leaf, settings, selection } = this.state;
    if (entries.length === 0) return;
    this.judge.forget();
    const undo = () => {
      this.board.clear();
      this.update({ selection });
      this.#ask({ entries, trusted, leaf, settings });
    };
    this.board.say("note", `This took the place of ${plural(entries.length, "item")}.`, undo);
  }

  #ask(change: Partial<Question>) {
    this.update(change);
    this.judge.ask(this.state);
  }
}
