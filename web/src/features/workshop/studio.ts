// The script in the editor. Opening another never replaces a draft, and only a built-in script runs unasked.
import { SCRIPTS, withParts } from "../../../../protocols/catalogue.js";
import { MOST_SCRIPT_BYTES, readScript } from "../../../../wasm-core/host/workshop/text.js";
import { describeError } from "../../ui/format";
import { NoticeBoard } from "../../ui/notice-board";
import { Store } from "../../ui/store";
import type { Draft, Drafts } from "./drafts";
import { readLink } from "./link";
import type { Runner } from "./runner";

export interface StudioState extends Draft {
  /** Changes whenever another script is opened. */
  edition: number;
  draftNames: string[];
  fixed: boolean;
  isFromLink: boolean;
  isUnsaved: boolean;
}

const MOST_FILES = 20;

export const isBuiltIn = (name: string): boolean => SCRIPTS.some((script) => script.name === name);

export class Studio extends Store<StudioState> {
  readonly board = new NoticeBoard();

  constructor(
    readonly runner: Runner,
    private readonly drafts: Drafts,
  ) {
    super({ name: "", source: "", edition: 0, draftNames: [], fixed: false, isFromLink: false, isUnsaved: false });
    this.#show(drafts.lastOpen());
  }

  #save(change?: [name: string, source: string | null]): void {
    const isUnsaved = !this.drafts.save(this.state.name, change);
    this.update({ isUnsaved, draftNames: this.drafts.all().map(({ name }) => name) });
  }

  #show({ name, source }: Draft, isFromLink = false): void {
    this.runner.clear();
    this.update({ name, source, isFromLink, edition: this.state.edition + 1, fixed: false });
    this.#save();
    if (isBuiltIn(name)) this.run();
  }

  /** A built-in script or a draft. */
  open(wanted: string): void {
    this.#show([...SCRIPTS, ...this.drafts.all()].find(({ name }) => name === wanted) ?? SCRIPTS[0]);
  }

  #add({ name, source }: Draft, isFromLink = false): void {
    const draft = this.drafts.all().find((known) => known.source === source) ?? {
      name: this.drafts.freeName(name),
      source,
    };
    this.#save([draft.name, source]);
    this.#show(draft, isFromLink);
  }

  edit(source: string): void {
    const { name } = this.state;
    // What another tab has made of this draft stays as it is.
    const isOwn = this.drafts.all().some((draft) => draft.name === name && draft.source === this.state.source);
    this.update({ source, name: isOwn ? name : this.drafts.freeName(isBuiltIn(name) ? `my ${name}` : name) });
    this.#save([this.state.name, source]);
  }

  remove(): void {
    const { name, source } = this.state;
    this.#save([name, null]);
    this.#show(SCRIPTS[0]);
    this.board.say("note", `The draft "${name}" was deleted.`, () => this.#add({ name, source }));
  }

  run(): void {
    const { source, fixed } = this.state;
    void this.runner.run({ source, fixed, leaks: this.runner.getState().trial?.leaks ?? [], flip: null });
  }

  setFixed(fixed: boolean): void {
    this.update({ fixed });
    this.runner.vary({ fixed, flip: null });
  }

  async openLink(fragment: string): Promise<void> {
    try {
      this.#add(await readLink(fragment), true);
    } catch (error) {
      this.board.say("error", `The link cannot be opened. ${describeError(error)}`);
    }
  }

  async addFiles(files: File[]): Promise<void> {
    if (files.length > MOST_FILES) return this.board.say("error", `At most ${MOST_FILES} files are opened at once.`);
    for (const file of files) {
      try {
        const bytes = new Uint8Array(await file.slice(0, MOST_SCRIPT_BYTES + 1).arrayBuffer());
        this.#add({ name: file.name.replace(/\.m?[jt]s$/i, ""), source: withParts(readScript(bytes)) });
      } catch (error) {
        this.board.say("error", `${file.name}: ${describeError(error)}`);
      }
    }
  }
}
