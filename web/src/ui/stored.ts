export type Shelf = Pick<Storage, "getItem" | "setItem">;

/** One JSON object in the browser's storage, with the version of its format. */
export class Stored {
  constructor(
    private readonly key: string,
    private readonly format: number,
    /** A function, since a browser that forbids storage throws as soon as it is named. */
    private readonly shelf: () => Shelf = () => localStorage,
  ) {}

  #object(): Record<string, unknown> {
    try {
      return { ...(JSON.parse(this.shelf().getItem(this.key) ?? "{}") as object) };
    } catch {
      return {};
    }
  }

  /** Its fields, unchecked. There are none if it is absent, damaged or of another format. */
  read(): Record<string, unknown> {
    const object = this.#object();
    return object["format"] === this.format ? object : {};
  }

  /** Tells whether it was kept. What a later version of the app wrote is never replaced. */
  write(fields: object): boolean {
    if (Number(this.#object()["format"]) > this.format) return false;
    try {
      this.shelf().setItem(this.key, JSON.stringify({ format: this.format, ...fields }));
      return true;
    } catch {
      return false;
    }
  }
}

export const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** `defaults`, with each field replaced by `value`'s where that is text. */
export function textsIn<Key extends string>(value: unknown, defaults: Record<Key, string>): Record<Key, string> {
  const given: Record<string, unknown> = { ...(value as object) };
  const entries = Object.entries(defaults).map(([key, usual]) => [
    key,
    typeof given[key] === "string" ? given[key] : usual,
  ]);
  return Object.fromEntries(entries) as Record<Key, string>;
}
