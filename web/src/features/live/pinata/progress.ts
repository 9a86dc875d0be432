// The solved levels, a stored format: {"format": 1, "solved": [1, 3]}.
import { Store } from "../../../ui/store";
import { listIn, Stored, type Shelf } from "../../../ui/stored";

/** Whatever is damaged counts as unsolved. */
const solvedIn = (stored: Stored): number[] =>
  listIn(stored.read()["solved"]).filter((level): level is number => Number.isInteger(level));

export class Progress extends Store<{ solved: number[] }> {
  readonly #stored: Stored;

  constructor(shelf: () => Shelf) {
    const stored = new Stored("handshake-lab.pinata", 1, shelf);
    super({ solved: solvedIn(stored) });
    this.#stored = stored;
  }

  /** If it cannot be stored, the level stays solved until the page closes. */
  solve(level: number): void {
    // Another tab may have solved others meanwhile.
    const solved = [...new Set([...solvedIn(this.#stored), ...this.state.solved, level])].sort((a, b) => a - b);
    this.update({ solved });
    this.#stored.write({ solved });
  }
}
