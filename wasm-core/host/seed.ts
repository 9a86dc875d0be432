/** For a generator in the core, which has no randomness of its own. */
export const freshSeed = (): Uint8Array => crypto.getRandomValues(new Uint8Array(32));
