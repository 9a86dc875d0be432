// Records many or large downloads between Node's own TLS client and server, for benchmarks.
import { once } from "node:events";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { connect, createSecureContext, createServer, type SecureVersion, type TLSSocket } from "node:tls";
import { fileHeader, LOOPBACK_SEGMENT } from "./pcap.ts";
import { type Identity, identity, pkiFile } from "./pki.ts";
import { listenOnLoopback, LOOPBACK, startRelay } from "./relay.ts";
import { REQUEST } from "./script.ts";

const AT_ONCE = 4;
const FRAMES_A_WRITE = 256;
const BLOCK = Buffer.alloc(1 << 18, "Handshake Lab benchmark data. ");

export interface Downloads {
  capturePath: string;
  keylogPath: string;
  connections: number;
  /** The whole of each response, its HTTP header included. */
  bytesEach: number;
  /** By default TLS 1.3. */
  version?: SecureVersion;
  /** By OpenSSL's name; the default is AES-256-GCM. */
  cipher?: string;
  /** The TCP payload of one frame; by default that of loopback. */
  segmentSize?: number;
  /** The server's certificate; by default RSA of 2,048 bits. */
  certificate?: Identity;
  /** The data in one record, from 512 to the default of 16,384. */
  recordBytes?: number;
  /** What both sides name in ALPN, if anything. */
  protocol?: string;
  /** What the client sends; by default a GET. */
  request?: string;
}

export async function recordDownloads(downloads: Downloads): Promise<void> {
  const {
    capturePath,
    keylogPath,
    connections,
    bytesEach,
    version = "TLSv1.3",
    segmentSize = LOOPBACK_SEGMENT,
  } = downloads;
  const ciphers =
    downloads.cipher ?? (version === "TLSv1.3" ? "TLS_AES_256_GCM_SHA384" : "ECDHE-RSA-AES256-GCM-SHA384");
  const alpn = downloads.protocol === undefined ? {} : { ALPNProtocols: [downloads.protocol] };
  const terms = { minVersion: version, maxVersion: version, ciphers, ecdhCurve: "X25519" };
  const { cert, key } = identity(downloads.certificate ?? "rsa");
  const server = createServer({ ...terms, ...alpn, cert: readFileSync(cert), key: readFileSync(key) }, (socket) => {
    if (downloads.recordBytes) socket.setMaxSendFragment(downloads.recordBytes);
    // A failure here cuts the download short, which the client reports.
    socket.once("data", () => void pipeline(Readable.from(responseBlocks(bytesEach)), socket).catch(() => {}));
  });
  const keys: Buffer[] = [];
  server.on("keylog", (line: Buffer) => keys.push(line));

  const file = openSync(capturePath, "w");
  const unwritten: Buffer[] = [];
  const flush = () => writeFileSync(file, Buffer.concat(unwritten.splice(0)));
  const write = (record: Buffer) => unwritten.push(record) === FRAMES_A_WRITE && flush();
  write(fileHeader());
  const targetPort = await listenOnLoopback(server);
  const relay = await startRelay({ targetPort, shownPort: 443, segmentSize, write });
  const secureContext = createSecureContext({ ...terms, ca: readFileSync(pkiFile("ca.pem")) });
  const target = { host: LOOPBACK, port: relay.port, servername: "lab.example", secureContext, ...alpn };
  let started = 0;
  const downloadInTurn = async (): Promise<void> => {
    while (started++ < connections) await download(connect(target), downloads.request ?? REQUEST, bytesEach);
  };
  try {
    await Promise.all(Array.from({ length: AT_ONCE }, downloadInTurn));
  } finally {
    started = connections;
    await relay.close();
    server.close();
    flush();
    closeSync(file);
  }
  writeFileSync(keylogPath, Buffer.concat(keys));
}

function* responseBlocks(length: number): Generator<Buffer> {
  const header = Buffer.from("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n").subarray(0, length);
  yield header;
  for (let left = length - header.length; left > 0; left -= BLOCK.length) yield BLOCK.subarray(0, left);
}

async function download(socket: TLSSocket, request: string, length: number): Promise<void> {
  let received = 0;
  socket.on("data", (chunk: Buffer) => (received += chunk.length));
  socket.write(request);
  await once(socket, "close");
  if (received !== length) throw new Error(`a download brought ${received} of ${length} bytes`);
}
