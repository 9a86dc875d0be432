/** A capture that can be read in any order, and more than once. */
export interface Source {
  size: number;
  /** The bytes from `start` to `end`, or fewer at the end of the file. They may be overwritten two reads later. */
  read(start: number, end: number): Promise<Uint8Array>;
}

export const SLICE_BYTES = 4 * 1024 * 1024;

// Not `blob.stream()`: in a Chromium worker its BYOB reads can stall for good, and the whole is no faster.
export function blobSource(blob: Blob): Source {
  return { size: blob.size, read: async (start, end) => new Uint8Array(await blob.slice(start, end).arrayBuffer()) };
}

/** The whole source in order. Each slice is being read while the one before it is worked on. */
export async function* slices(source: Source, sliceBytes = SLICE_BYTES): AsyncGenerator<Uint8Array> {
  const readFrom = (start: number): Promise<Uint8Array> => {
    const slice = source.read(start, Math.min(start + sliceBytes, source.size));
    // It is awaited later, or never if the consumer stops early.
    slice.catch(() => undefined);
    return slice;
  };
  let next = readFrom(0);
  for (let position = 0; position < source.size;) {
    const slice = await next;
    if (slice.length === 0) return;
    position += slice.length;
    next = readFrom(position);
    yield slice;
  }
}
