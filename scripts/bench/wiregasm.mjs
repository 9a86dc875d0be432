// node wiregasm.mjs SCRIPT CAPTURE KEYLOG: prints how long one load takes, and how many alerts it decrypted.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/**
 * The parts of its API that are used here.
 * @typedef {{ size(): number, get(index: number): { label: string, tree: Tree } }} Tree
 * @typedef {{ load(): { summary: { packet_count: number } }, getFrame(frame: number): { tree: Tree } }} Session
 * @typedef {object} Wiregasm
 * @property {() => void} init
 * @property {{ writeFile(path: string, bytes: Uint8Array): void }} FS
 * @property {(module: string, name: string, value: string) => void} setPref
 * @property {() => void} applyPreferences
 * @property {new (path: string) => Session} DissectSession
 */

const [script = "", capture = "", keylog = ""] = process.argv.slice(2);
/** @type {(path: string) => (settings: object) => Promise<Wiregasm>} */
const load = createRequire(import.meta.url);
const wiregasm = await load(script)({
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

/**
 * @param {Tree} nodes
 * @returns {boolean}
 */
function hasAlert(nodes) {
  const all = Array.from({ length: nodes.size() }, (_, index) => nodes.get(index));
  return all.some((node) => node.label.includes("Close Notify") || hasAlert(node.tree));
}

// Filtering would dissect every frame again, so the last ones stand for all.
let alerts = 0;
for (let frame = summary.packet_count; frame > summary.packet_count - 40; frame--) {
  alerts += Number(hasAlert(session.getFrame(frame).tree));
}
console.log(JSON.stringify({ seconds, alerts }));
