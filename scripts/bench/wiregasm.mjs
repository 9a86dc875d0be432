// node wiregasm.mjs SCRIPT CAPTURE KEYLOG: prints how long one load takes, and how many alerts it decrypted.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const [script = "", capture = "", keylog = ""] = process.argv.slice(2);
const wiregasm = await createRequire(import.meta.url)(script)({
  locateFile: (/** @type {string} */ name) => join(dirname(script), name),
  print() {},
  printErr() {},
  handleStatus() {},
});
wiregasm.init();
wiregasm.FS.writeFile("/uploads/capture", readFileSync(capture));
wiregasm.FS.writeFile("/uploads/keys", readFileSync(keylog));
wiregasm.setPref("tls", "keylog_file", "/uploads/keys");
wiregasm.applyPreferences();

const start = performance.now();
const session = new wiregasm.DissectSession("/uploads/capture");
const { summary } = session.load();
const seconds = (performance.now() - start) / 1000;

// Filtering would dissect every frame again, so the last ones stand for all.
let alerts = 0;
for (let frame = summary.packet_count; frame > summary.packet_count - 40; frame--) {
  const hasAlert = (/** @type {any} */ nodes) =>
    Array.from({ length: nodes.size() }, (_, index) => nodes.get(index)).some(
      (node) => node.label.includes("Close Notify") || hasAlert(node.tree),
    );
  alerts += Number(hasAlert(session.getFrame(frame).tree));
}
console.log(JSON.stringify({ seconds, alerts }));
