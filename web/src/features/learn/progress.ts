import { Solved } from "../../ui/solved";
import { Stored, type Shelf } from "../../ui/stored";

/** The questions that were answered rightly, such as "tls13/records". */
export class Progress extends Solved<string> {
  constructor(shelf?: () => Shelf) {
    super(new Stored("handshake-lab.learn", 1, shelf), (key) => typeof key === "string");
  }
}
