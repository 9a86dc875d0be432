// All that is compared of one connection. It is plain data, and so outlasts its capture.
import type { Connection, Engine, Side, Sides, Step, Trace } from "../../../core";
import { type Field, messageOf } from "./fields";

export const MOST_MESSAGES = 100;

export interface Message {
  from: Side;
  isEncrypted: boolean;
  /** False where the message was judged, but was too large to be kept. */
  hasFields: boolean;
  field: Field;
}

export interface Handshake {
  connection: Connection;
  messages: Message[];
  /** Whether there are messages past the limit. */
  isCut: boolean;
  /** Why a side may have sent messages that are not here. */
  hidden: Sides<"gap" | "encrypted" | null>;
}

/** HTTPCrypt has no handshake, so its exchanges are compared. In TLS, how a connection was closed is left out. */
function isCompared({ kind, summary }: Step, { protocol }: Connection): boolean {
  if (protocol !== "tls") return kind !== "gap";
  return kind === "handshake" || kind === "control" || (kind === "alert" && !summary.startsWith("close_notify"));
}

export async function readHandshake({ connection, rows }: Trace, engine: Pick<Engine, "detail">): Promise<Handshake> {
  const steps = rows.filter((row) => row.row === "step");
  const compared = steps.filter((step) => isCompared(step, connection));
  const messages: Message[] = [];
  for (const { index, from, epoch } of compared.slice(0, MOST_MESSAGES)) {
    const detail = await engine.detail(index);
    messages.push({ from, isEncrypted: epoch.encrypted, hasFields: detail.omitted === null, field: messageOf(detail) });
  }
  const hidden = (side: Side) => {
    const kinds = steps.filter(({ from }) => from === side).map(({ kind }) => kind);
    const { state, reason } = connection.decryption[side];
    if (kinds.includes("gap") || reason === "capture-gap") return "gap";
    return kinds.includes("unreadable") || state === "partial" ? "encrypted" : null;
  };
  const isCut = compared.length > MOST_MESSAGES;
  return { connection, messages, isCut, hidden: { client: hidden("client"), server: hidden("server") } };
}
