import { useState } from "react";
import { CloseButton, Dialog } from "../../ui/Dialog";
import { pastedFile } from "../../ui/files";
import { describeError, visible } from "../../ui/format";
import type { Desk } from "./desk";

export function PasteDialog({ desk, onClose }: { desk: Desk; onClose: () => void }) {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string | null>(null);

  async function submit() {
    const file = pastedFile(text);
    try {
      // Bad text stays in the box, where it can be mended.
      await desk.calls.readItems(file);
    } catch (error) {
      return setProblem(describeError(error));
    }
    void desk.add({ files: [file] });
    onClose();
  }

  return (
    <Dialog title="Paste certificates" onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit();
        }}
      >
        <p className="soft">PEM with any text around it, base64 or hex. You can also paste anywhere on the page.</p>
        {/* Some spell checkers send text to a server, and autocomplete would store it. */}
        <textarea
          className="input"
          aria-label="PEM, base64 or hex"
          aria-invalid={problem !== null}
          placeholder="-----BEGIN CERTIFICATE-----"
          rows={12}
          required
          spellCheck={false}
          autoComplete="off"
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            setProblem(null);
          }}
        />
        <footer>
          <span className="tone-bad" role="alert">
            {problem && visible(problem)}
          </span>
          <CloseButton>Cancel</CloseButton>
          <button className="button primary">Add</button>
        </footer>
      </form>
    </Dialog>
  );
}
