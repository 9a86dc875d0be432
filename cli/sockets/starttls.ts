import { on } from "node:events";
import type { Socket } from "node:net";
import { type StartTlsProtocol, StartTlsTalk } from "../../wasm-core/pkg/wasm.js";

/** Resolves when the next byte on the socket is to be a ClientHello. */
export async function startTls(
  socket: Socket,
  protocol: StartTlsProtocol,
  domain: string,
  seconds: number,
): Promise<void> {
  const talk = new StartTlsTalk(JSON.stringify(protocol), domain);
  const fail = (why: string) => () => socket.destroy(new Error(why));
  const [stalled, left] = [
    fail(`The server did not agree to start TLS within ${seconds} s.`),
    fail("The server closed the connection before TLS began."),
  ];
  const timer = seconds > 0 ? setTimeout(stalled, seconds * 1000) : undefined;
  socket.once("end", left).write(talk.takeOutput());
  try {
    for await (const [bytes] of on(socket, "data") as AsyncIterable<[Buffer]>) {
      if (talk.receive(bytes)) return;
      socket.write(talk.takeOutput());
    }
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
    socket.off("end", left);
    talk.free();
  }
}
