import { Solved } from "../../../ui/solved";
import { Stored, type Shelf } from "../../../ui/stored";

const isLevel = (value: unknown): value is number => Number.isInteger(value);

/** The levels that were won. */
export class Progress extends Solved<number> {
  constructor(shelf?: () => Shelf) {
    super(new Stored("handshake-lab.pinata", 1, shelf), isLevel, (a, b) => a - b);
  }
}
