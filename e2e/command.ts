import { spawn } from "node:child_process";
import { once } from "node:events";

function printedUrl(command) {
  return new Promise((resolve, reject) => {
    let printed = "";
    command.stdout.on("data", (chunk) => {
      const url = /(http:\S+)\s/.exec((printed += chunk))?.[1];
      if (url) resolve(url);
    });
    command.once("exit", (status) => reject(new Error(`The command ended with status ${status}.`)));
  });
}

/** Has the command in `script` serve its app, until `use` has finished with the origin. */
export async function whileServing(script, use) {
  const command = spawn(process.execPath, [script, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  const origin = new URL(await printedUrl(command)).origin;
  const ended = once(command, "exit");
  try {
    await use(origin);
  } finally {
    command.kill();
    await ended;
  }
}
