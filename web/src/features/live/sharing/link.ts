// The link, a stored format: every later release must read what this one writes. docs/live.md describes it.
import type { Scenario, Viewpoint } from "../../../core";

const VERSION = 1;
const PREFIX = "#live?";
/** The core's limit for a scenario file. */
const MOST_BYTES = 2 ** 20;
export const MOST_SEED = 2 ** 32 - 1;

export interface Link<Content> {
  scenario: Content;
  seed: number;
  /** From 0. The link itself counts from 1, as the page does. */
  step: number;
  viewpoint: Viewpoint;
}

export const isLink = (fragment: string): boolean => fragment.startsWith(PREFIX);

const damaged = (why: string) => new Error(`It is damaged: ${why}. Check that all of it was copied.`);

function toBase64Url(bytes: Uint8Array): string {
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function fromBase64Url(text: string): Uint8Array<ArrayBuffer> {
  try {
    return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
  } catch {
    throw damaged("its scenario cannot be unpacked");
  }
}

async function inflate(packed: Uint8Array<ArrayBuffer>): Promise<Blob> {
  // A decompressor unpacks all that it is handed at once, and deflate can grow a thousandfold.
  const SLICE = 1024;
  let offset = 0;
  const slices = new ReadableStream<BufferSource>({
    pull(stream) {
      if (offset < packed.length) stream.enqueue(packed.subarray(offset, (offset += SLICE)));
      else stream.close();
    },
  });
  const reader = slices.pipeThrough(new DecompressionStream("deflate")).getReader();
  const parts: BlobPart[] = [];
  for (let size = 0; size <= MOST_BYTES;) {
    const { done, value } = await reader.read().catch(() => {
      throw damaged("its scenario cannot be unpacked");
    });
    if (done) return new Blob(parts);
    parts.push(value);
    size += value.length;
  }
  await reader.cancel();
  throw new Error("Its scenario is larger than the limit of 1 MiB.");
}

/** Gives the fragment, with its `#`. */
export async function writeLink({ scenario, seed, step, viewpoint }: Link<Scenario>): Promise<string> {
  const packing = new Blob([JSON.stringify(scenario)]).stream().pipeThrough(new CompressionStream("deflate"));
  const packed = new Uint8Array(await new Response(packing).arrayBuffer());
  // The scenario has a checksum and comes last, so a link that is cut short never opens as another run.
  return `${PREFIX}v=${VERSION}&seed=${seed}&step=${step + 1}&view=${viewpoint}&scenario=${toBase64Url(packed)}`;
}

/** Rejects with a sentence. The scenario is a file for the core to read. */
export async function readLink(fragment: string): Promise<Link<Blob>> {
  const fields = new URLSearchParams(fragment.slice(PREFIX.length));

  function wholeNumber(field: string, name: string, least: number, most = Infinity): number {
    const text = fields.get(field) ?? "";
    if (!/^\d{1,15}$/.test(text) || Number(text) < least || Number(text) > most) {
      throw damaged(`it has no valid ${name}`);
    }
    return Number(text);
  }

  const version = wholeNumber("v", "version", 1);
  if (version > VERSION) {
    throw new Error(`It has version ${version}, and this Handshake Lab reads version ${VERSION}. Update the app.`);
  }
  const seed = wholeNumber("seed", "seed", 0, MOST_SEED);
  const step = wholeNumber("step", "step", 1) - 1;
  const viewpoint = fields.get("view") ?? "endpoints";
  if (viewpoint !== "endpoints" && viewpoint !== "attacker" && viewpoint !== "eavesdropper")
    throw damaged("it has no valid viewpoint");
  const packed = fields.get("scenario");
  if (!packed) throw damaged("it has no scenario");
  return { scenario: await inflate(fromBase64Url(packed)), seed, step, viewpoint };
}
