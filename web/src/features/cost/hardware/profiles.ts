// The user's hardware profiles, a stored format: {"format": 1, "chosen": "name", "profiles": [...]}.
import type { Hardware } from "../../../core";
import { Store } from "../../../ui/store";
import { Stored, type Shelf } from "../../../ui/stored";

interface State {
  own: Hardware[];
  /** A name that no profile has means the first that is built in. */
  chosen: string;
  isUnsaved: boolean;
}

/** Enough to list it. The core checks the rest when it is used. */
function isProfile(value: unknown): value is Hardware {
  const { name, description, rates } = { ...(value as Partial<Hardware>) };
  return typeof name === "string" && typeof description === "string" && Array.isArray(rates) && rates.every(Boolean);
}

const ownIn = (stored: Stored) => stored.list("profiles", isProfile);

export class Profiles extends Store<State> {
  readonly #stored: Stored;

  constructor(shelf?: () => Shelf) {
    const stored = new Stored("handshake-lab.profiles", 1, shelf);
    const { chosen } = stored.read();
    super({ own: ownIn(stored), chosen: typeof chosen === "string" ? chosen : "", isUnsaved: false });
    this.#stored = stored;
  }

  /** Another tab may have changed them meanwhile. */
  #latest(): Hardware[] {
    return this.state.isUnsaved ? this.state.own : ownIn(this.#stored);
  }

  #keep(own: Hardware[], chosen: string): void {
    this.update({ own, chosen, isUnsaved: !this.#stored.write({ chosen, profiles: own }) });
  }

  choose(name: string): void {
    this.#keep(this.#latest(), name);
  }

  /** Adds it, under a name that no other has, and chooses it. */
  add(profile: Hardware, builtIn: Hardware[]): void {
    const own = this.#latest();
    const taken = new Set([...builtIn, ...own].map(({ name }) => name));
    let name = profile.name;
    for (let copy = 2; taken.has(name); copy++) name = `${profile.name} ${copy}`;
    this.#keep([...own, { ...profile, name }], name);
  }

  remove(name: string): void {
    this.#keep(
      this.#latest().filter((profile) => profile.name !== name),
      "",
    );
  }
}
