import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { CertificateSample } from "virtual:certificate-samples";
import type { Sample } from "virtual:samples";
import type { ScenarioSample } from "virtual:scenario-samples";
import type { Plugin } from "vite";
import type { IndexEntry } from "../traces/recorder/scenario.ts";

/** It issued the certificates in the recordings. */
const RECORDINGS_ROOT = "pki/ca.pem";

/** Puts one of the folder's files into the app, and gives its address. */
type Copy = (path: string) => string;

/** Makes the module `virtual:<name>` from the folder's index.json. */
function gallery<Entry>(name: string, folder: string, list: (index: Entry[], copy: Copy) => unknown[]): Plugin {
  const module = `virtual:${name}`;
  return {
    name,
    resolveId: (id) => (id === module ? `\0${module}` : null),
    load(id) {
      if (id !== `\0${module}`) return null;
      const index = JSON.parse(readFileSync(join(folder, "index.json"), "utf8")) as Entry[];
      const copied = new Set<string>();
      const copy: Copy = (path) => {
        const fileName = `${name}/${path}`;
        if (!copied.has(path)) this.emitFile({ type: "asset", fileName, source: readFileSync(join(folder, path)) });
        copied.add(path);
        return fileName;
      };
      return `export default ${JSON.stringify(list(index, copy))};`;
    },
  };
}

export function captureSamples(folder: string): Plugin {
  return gallery<IndexEntry>("samples", folder, (recordings, copy) =>
    recordings
      .filter((recording) => recording.sample)
      .map(({ name, title, description, capture, keylog, key, psk }): Sample => {
        const files = [capture, keylog, key, RECORDINGS_ROOT].filter((path) => path !== null).map(copy);
        return { name, title, description, files, psk };
      }),
  );
}

export function certificateSamples(folder: string): Plugin {
  return gallery<CertificateSample>("certificate-samples", folder, (samples, copy) =>
    samples.map((sample) => ({ ...sample, files: sample.files.map(copy), roots: sample.roots.map(copy) })),
  );
}

export function scenarioSamples(folder: string): Plugin {
  return gallery<Pick<ScenarioSample, "name" | "group">>("scenario-samples", folder, (entries, copy) =>
    entries.map(({ name, group }): ScenarioSample => {
      const path = `${name}.json`;
      const { title, description } = JSON.parse(readFileSync(join(folder, path), "utf8")) as ScenarioSample;
      return { name, group, title, description, file: copy(path) };
    }),
  );
}
