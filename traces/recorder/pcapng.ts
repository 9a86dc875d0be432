// For tests: a recording in the other container format.
import { RECORD_HEADER, recordsOf } from "./pcap.ts";

const words = (...numbers: number[]) => Buffer.from(Uint32Array.from(numbers).buffer);

function block(type: number, fields: number[], data: Buffer = Buffer.alloc(0)): Buffer {
  const body = Buffer.concat([words(...fields), data, Buffer.alloc(-data.length & 3)]);
  return Buffer.concat([words(type, body.length + 12), body, words(body.length + 12)]);
}

/** The same frames as pcapng. The key log comes after them all, which makes the engine read the capture twice. */
export function withLateSecrets(pcap: Buffer, keylog: Buffer): Buffer {
  const frames = recordsOf(pcap).map((record) => record.subarray(RECORD_HEADER));
  return Buffer.concat([
    block(0x0a0d0d0a, [0x1a2b3c4d, 1, -1, -1]),
    block(1, [1, 0]),
    ...frames.map((frame) => block(6, [0, 0x60000, 0, frame.length, frame.length], frame)),
    block(10, [0x544c534b, keylog.length], keylog),
  ]);
}
