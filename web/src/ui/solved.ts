// What the user has solved, a stored format: {"format": 1, "solved": [...]}.
import { Store } from "./store";
import type { Stored } from "./stored";

export class Solved<Key> extends Store<{ solved: Key[]; isUnsaved: boolean }> {
  constructor(
    private readonly stored: Stored,
    private readonly isKey: (value: unknown) => value is Key,
    /** Without it, they stay in the order of their solving. */
    private readonly order: (a: Key, b: Key) => number = () => 0,
  ) {
    super({ solved: stored.list("solved", isKey), isUnsaved: false });
  }

  /** Another tab may have solved others meanwhile. What cannot be stored lasts until the page closes. */
  solve(...keys: Key[]): void {
    const unsaved = this.state.isUnsaved ? this.state.solved : [];
    this.#keep([...new Set([...this.stored.list("solved", this.isKey), ...unsaved, ...keys])].sort(this.order));
  }

  forget(): void {
    this.#keep([]);
  }

  #keep(solved: Key[]): void {
    this.update({ solved, isUnsaved: !this.stored.write({ solved }) });
  }
}
