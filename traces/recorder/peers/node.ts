// The peer for Node's tls module, as a client with one connection. ../peers.ts describes the arguments and the report.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:tls";
import { parseOptions } from "../peers.ts";

const [, port, ...rest] = process.argv.slice(2);
const divider = rest.indexOf("--");
const options = parseOptions(rest.slice(0, divider));
const ca = readFileSync(options.ca ?? "");
const socket = connect({ host: "127.0.0.1", port: Number(port), servername: "lab.example", ca });
const chunks = socket[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
socket.on("keylog", (line) => console.log(`key ${line.toString().trim()}`));
console.log("open");

async function read(wanted: number): Promise<void> {
  while (wanted > 0) {
    const { value } = await chunks.next();
    if (!value) return;
    console.log(`received ${value.toString("hex")}`);
    wanted -= value.length;
  }
}

for (const step of rest.slice(divider + 2)) {
  const [name, argument = ""] = step.split(":");
  if (name === "handshake") await once(socket, "secureConnect");
  else if (name === "read") await read(Number(argument));
  else if (name === "await-close") await read(Infinity);
  else if (name === "close") socket.end();
  else if (name === "send") {
    socket.write(argument, "hex");
    console.log(`sent ${argument}`);
  } else throw new Error(`unknown step ${step}`);
}
