// The questions that were answered rightly, a stored format: {"format": 1, "solved": ["tls13/records"]}.
import { Store } from "../../ui/store";
import { listIn, Stored, type Shelf } from "../../ui/stored";

const solvedIn = (stored: Stored) => listIn(stored.read()["solved"]).filter((key) => typeof key === "string");

export class Progress extends Store<{ solved: string[]; isUnsaved: boolean }> {
  readonly #stored: Stored;

  constructor(shelf?: () => Shelf) {
    const stored = new Stored("handshake-lab.learn", 1, shelf);
    super({ solved: solvedIn(stored), isUnsaved: false });
    this.#stored = stored;
  }

  /** Another tab may have solved others meanwhile. */
  solve(...keys: string[]): void {
    const unsaved = this.state.isUnsaved ? this.state.solved : [];
    this.#keep([...new Set([...solvedIn(this.#stored), ...unsaved, ...keys])]);
  }

  forget(): void {
    this.#keep([]);
  }

  #keep(solved: string[]): void {
    this.update({ solved, isUnsaved: !this.#stored.write({ solved }) });
  }
}
