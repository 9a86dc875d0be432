import { createHash, randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { blobSource } from "./source.ts";

const BYTES = randomBytes(11 * 2 ** 20 + 5);

/** A blob whose streams give at most `most` bytes, and then do as `fail` does. */
function unreliable(blob, most, fail) {
  function stream() {
    let given = 0;
    async function pull(controller) {
      if (given >= most) return fail(controller);
      const bytes = new Uint8Array(await blob.slice(given, (given += 2 ** 19)).arrayBuffer());
      if (bytes.length > 0) controller.enqueue(bytes);
    }
    return new ReadableStream({ type: "bytes", pull });
  }
  const slice = (...range) => unreliable(blob.slice(...range), most, fail);
  return { size: blob.size, arrayBuffer: () => blob.arrayBuffer(), stream, slice };
}

test.for([
  ["stalls", 2 ** 20, () => new Promise(() => {})],
  ["fails", 2 ** 20, (controller) => controller.error(new Error("lost"))],
  ["never gives anything", 0, (controller) => controller.error(new Error("unsupported"))],
])("a file is read whole although its stream %s", async ([, most, fail]) => {
  const hash = createHash("sha256");
  for await (const slice of blobSource(unreliable(new Blob([BYTES]), most, fail)).slices()) hash.update(slice);
  expect(hash.digest()).toEqual(createHash("sha256").update(BYTES).digest());
});
