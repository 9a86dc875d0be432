import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sample } from "virtual:samples";
import type { Plugin } from "vite";

const MODULE = "virtual:samples";

interface Recording {
  name: string;
  title: string;
  description: string;
  capture: string;
  keylog: string | null;
  key: string | null;
  psk: string | null;
  sample: boolean;
}

/** Copies the recordings marked as samples into the app, and lists them in the module `virtual:samples`. */
export function samples(folder: string): Plugin {
  return {
    name: "samples",
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : null),
    load(id) {
      if (id !== `\0${MODULE}`) return null;
      const recordings = JSON.parse(readFileSync(join(folder, "index.json"), "utf8")) as Recording[];
      const copy = (path: string) => {
        const fileName = `samples/${path}`;
        this.emitFile({ type: "asset", fileName, source: readFileSync(join(folder, path)) });
        return fileName;
      };
      const gallery = recordings
        .filter((recording) => recording.sample)
        .map(({ name, title, description, capture, keylog, key, psk }): Sample => {
          const files = [capture, keylog, key].filter((path) => path !== null).map(copy);
          return { name, title, description, files, psk };
        });
      return `export default ${JSON.stringify(gallery)};`;
    },
  };
}
