// The solved levels, a stored format: {"format": 1, "solved": [1, 3]}.
import { Store } from "../../../ui/store";

const KEY = "handshake-lab.pinata";
const FORMAT = 1;

type Shelf = Pick<Storage, "getItem" | "setItem">;

/** Whatever is damaged counts as unsolved. */
function read(shelf: () => Shelf): { solved: number[]; isNewer: boolean } {
  try {
    const { format, solved } = JSON.parse(shelf().getItem(KEY) ?? "{}") as { format?: unknown; solved?: unknown };
    const levels: unknown[] = format === FORMAT && Array.isArray(solved) ? solved : [];
    return {
      solved: levels.filter((level): level is number => Number.isInteger(level)),
      isNewer: typeof format === "number" && format > FORMAT,
    };
  } catch {
    return { solved: [], isNewer: false };
  }
}

export class Progress extends Store<{ solved: number[] }> {
  /** A function, since a browser that forbids storage throws as soon as it is named. */
  constructor(private readonly shelf: () => Shelf) {
    super({ solved: read(shelf).solved });
  }

  solve(level: number): void {
    // Another tab may have solved others meanwhile.
    const stored = read(this.shelf);
    const solved = [...new Set([...stored.solved, ...this.state.solved, level])].sort((a, b) => a - b);
    this.update({ solved });
    try {
      if (!stored.isNewer) this.shelf().setItem(KEY, JSON.stringify({ format: FORMAT, solved }));
    } catch {
      // The level then stays solved until the page closes.
    }
  }
}
