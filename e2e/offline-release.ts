// Turns a copy of the build into a later one, as a rebuild would: new names for hashed files, and none of the old.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const hash = (algorithm, encoding, bytes) => createHash(algorithm).update(bytes).digest(encoding);

/** The page of the new version has `data-release` on its root element. `changes` gives other files new contents. */
export function release(root, name, changes = {}) {
  const assets = readdirSync(join(root, "assets"));
  const rename = (text) => assets.reduce((renamed, asset) => renamed.replaceAll(asset, `${name}-${asset}`), text);
  let worker = readFileSync(join(root, "sw.js"), "latin1");

  function rewrite(path, edit) {
    const before = readFileSync(join(root, path));
    const after = Buffer.from(edit(before.toString("latin1")), "latin1");
    rmSync(join(root, path));
    writeFileSync(join(root, rename(path)), after);
    worker = worker
      .replace(hash("md5", "hex", before), hash("md5", "hex", after))
      .replace(hash("sha256", "base64", before), hash("sha256", "base64", after));
  }

  for (const asset of assets) rewrite(`assets/${asset}`, asset.endsWith(".js") ? rename : (same) => same);
  rewrite("index.html", (page) => rename(page).replace(/<html[^>]*>/, `<html lang="en" data-release="${name}">`));
  for (const [path, content] of Object.entries(changes)) rewrite(path, () => content);
  writeFileSync(join(root, "sw.js"), rename(worker), "latin1");
}
