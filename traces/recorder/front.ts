// Plays the server's part of a plaintext opening (STARTTLS, a proxy request), then hands over to the TLS server.
import { once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";
import { LOOPBACK } from "./relay.ts";

export interface Front {
  /** The protocol's usual port. */
  port: number;
  /** The server says nothing until the client's bytes match `after`. Both are Latin-1, so they may be binary. */
  turns: { after?: RegExp; say: string }[];
}

export function createFront(front: Front, tlsPort: number): Server {
  return createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    client.on("error", () => client.destroy());
    playTurns(front, client).then(
      () => {
        const server = connect({ host: LOOPBACK, port: tlsPort, allowHalfOpen: true, noDelay: true });
        server.on("error", () => client.destroy());
        client.pipe(server).pipe(client);
      },
      () => client.destroy(),
    );
  });
}

async function playTurns(front: Front, client: Socket): Promise<void> {
  let heard = "";
  for (const { after, say } of front.turns) {
    let match = after?.exec(heard);
    while (after && !match) {
      const [chunk] = (await once(client, "data")) as [Buffer];
      heard += chunk.toString("latin1");
      match = after.exec(heard);
    }
    if (match) heard = heard.slice(match.index + match[0].length);
    client.write(say, "latin1");
  }
  // A MySQL client sends its hello without waiting for an answer.
  client.pause().unshift(Buffer.from(heard, "latin1"));
}
