import { useEffect, useState } from "react";
import type { Sample } from "virtual:samples";
import type { Secret } from "../../core";
import { describeError } from "../../ui/format";
import { takesTyping } from "../../ui/hooks";
import type { Session } from "./session";

export const pastedFile = (text: string): File => new File([text], "Pasted text");

export const pskSecret = (hex: string): Secret => ({ kind: "psk", name: "Pre-shared key", hex });

async function fetchFile(path: string): Promise<File> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`The server answered ${response.status} for ${path}.`);
  return new File([await response.blob()], path.slice(path.lastIndexOf("/") + 1));
}

export async function openSample(session: Session, sample: Sample): Promise<void> {
  try {
    await session.add(await Promise.all(sample.files.map(fetchFile)), sample.psk ? [pskSecret(sample.psk)] : []);
  } catch (error) {
    session.notify("error", `The sample could not be loaded. ${describeError(error)}`);
  }
}

/** Takes what is dropped or pasted anywhere on the page. Tells whether files are being dragged over it. */
export function useDropAndPaste(session: Session): boolean {
  // Entering a child fires before leaving its parent, so entries are counted.
  const [depth, setDepth] = useState(0);

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const onDrag = (type: "dragenter" | "dragover" | "dragleave" | "drop", handle?: (files: File[]) => void) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          handle?.([...event.dataTransfer.files]);
        },
        { signal },
      );
    onDrag("dragenter", () => setDepth((entries) => entries + 1));
    onDrag("dragleave", () => setDepth((entries) => Math.max(0, entries - 1)));
    onDrag("dragover");
    onDrag("drop", (files) => {
      setDepth(0);
      void session.add(files);
    });

    function paste({ clipboardData, target }: ClipboardEvent) {
      if (!clipboardData || takesTyping(target)) return;
      const text = clipboardData.getData("text/plain");
      if (clipboardData.files.length > 0) void session.add([...clipboardData.files]);
      else if (text.trim()) void session.add([pastedFile(text)]);
    }
    addEventListener("paste", paste, { signal });
    return () => listening.abort();
  }, [session]);

  return depth > 0;
}
