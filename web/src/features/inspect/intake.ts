import type { Sample } from "virtual:samples";
import type { Secret } from "../../core";
import { fetchFile } from "../../ui/files";
import { describeError } from "../../ui/format";
import type { Session } from "./session";

export const pskSecret = (hex: string): Secret => ({ kind: "psk", name: "Pre-shared key", hex });

export async function openSample(session: Session, sample: Sample): Promise<void> {
  try {
    await session.add(await Promise.all(sample.files.map(fetchFile)), sample.psk ? [pskSecret(sample.psk)] : []);
  } catch (error) {
    session.board.say("error", `The sample could not be loaded. ${describeError(error)}`);
  }
}
