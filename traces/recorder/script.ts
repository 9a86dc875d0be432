// What the two sides do on a connection, in the steps that peers.ts describes.
import { peerOf, type Side } from "./pcap.ts";

export type Script = Record<Side, string[]>;

export const REQUEST = "GET / HTTP/1.1\r\nHost: lab.example\r\n\r\n";
export const response = (body: string): string =>
  `HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
export const RESPONSE = response("Hello from the Handshake Lab.\n");

export const hex = (text: string): string => Buffer.from(text, "latin1").toString("hex");

export function sequence(...parts: Script[]): Script {
  return { client: parts.flatMap((part) => part.client), server: parts.flatMap((part) => part.server) };
}

export const does = (side: Side, ...steps: string[]): Script => ({ client: [], server: [], [side]: steps });

export const says = (side: Side, text: string): Script =>
  sequence(does(side, `send:${hex(text)}`), does(peerOf(side), `read:${text.length}`));

export const closes = (side: Side): Script =>
  sequence(does(side, "close", "await-close"), does(peerOf(side), "await-close", "close"));

export const handshake: Script = { client: ["handshake"], server: ["handshake"] };

export const exchange = sequence(says("client", REQUEST), says("server", RESPONSE));

/** A whole connection: the handshake, then `parts`, then close_notify both ways. */
export const connection = (...parts: Script[]): Script => sequence(handshake, ...parts, closes("client"));

export const fetchPage = connection(exchange);
