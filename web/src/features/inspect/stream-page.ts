import { visible } from "../../ui/format";

export const PAGE_BYTES = 64 * 1024;

const LONGEST_TAIL = 3;

/** How many bytes from `offset` on continue a UTF-8 character that began before it. */
function tailAt(bytes: Uint8Array, offset: number): number {
  let length = 0;
  while (length < LONGEST_TAIL && ((bytes[offset + length] ?? 0) & 0xc0) === 0x80) length++;
  return length;
}

/** One page of a stream. In its text, a character that straddles two pages belongs to the first. */
export async function readPage(
  read: (start: number, end: number) => Promise<Blob>,
  page: number,
): Promise<{ base: number; bytes: Uint8Array; text: string }> {
  const base = page * PAGE_BYTES;
  const bytes = new Uint8Array(await (await read(base, base + PAGE_BYTES + LONGEST_TAIL)).arrayBuffer());
  const whole = bytes.subarray(page === 0 ? 0 : tailAt(bytes, 0), PAGE_BYTES + tailAt(bytes, PAGE_BYTES));
  const text = visible(new TextDecoder().decode(whole).replaceAll("\r\n", "\n"));
  return { base, bytes: bytes.subarray(0, PAGE_BYTES), text };
}
