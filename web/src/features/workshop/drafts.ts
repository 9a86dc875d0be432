// A stored format: {"format": 1, "open": name, "drafts": [{"name", "source"}]}. `open` may name a built-in script.
import { SCRIPTS } from "../../../../protocols/catalogue.js";
import { hasTexts, Stored, type Shelf } from "../../ui/stored";

export interface Draft {
  name: string;
  source: string;
}

const LONGEST_NAME = 40;

/** Storage is read again before each change, since another tab may have written to it. */
export class Drafts {
  readonly #stored: Stored;
  /** What the browser would not store. Null stands for a draft that was removed. */
  readonly #unsaved = new Map<string, string | null>();

  constructor(shelf?: () => Shelf) {
    this.#stored = new Stored("handshake-lab.workshop", 1, shelf);
  }

  all(): Draft[] {
    const kept = this.#stored.list("drafts", hasTexts("name", "source"));
    const sources = new Map([...kept.map(({ name, source }) => [name, source] as const), ...this.#unsaved]);
    return [...sources].flatMap(([name, source]) => (source === null ? [] : [{ name, source }]));
  }

  /** The script that was last open. */
  lastOpen(): Draft {
    const { open } = this.#stored.read();
    return [...this.all(), ...SCRIPTS].find(({ name }) => name === open) ?? SCRIPTS[0];
  }

  freeName(wanted: string): string {
    const stem = Array.from(wanted.trim()).slice(0, LONGEST_NAME).join("") || "script";
    const taken = new Set([...SCRIPTS, ...this.all()].map(({ name }) => name));
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem} ${number}`;
    return name;
  }

  /** Tells whether everything is stored. */
  save(open: string, change?: [name: string, source: string | null]): boolean {
    if (change) this.#unsaved.set(...change);
    if (this.#stored.write({ open, drafts: this.all() })) this.#unsaved.clear();
    return this.#unsaved.size === 0;
  }
}
