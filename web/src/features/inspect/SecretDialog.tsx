import { useState, type SyntheticEvent } from "react";
import { CloseButton, Dialog } from "../../ui/Dialog";
import { pastedFile } from "../../ui/files";
import { pskSecret } from "./intake";
import { parsePsk } from "./psk";
import type { Session } from "./session";

const WORDING = {
  text: {
    title: "Paste a key log or a private key",
    help: "Lines from an SSLKEYLOGFILE, or an RSA key in PEM. You can also paste anywhere on the page.",
    label: "Key log or PEM text",
    rows: 8,
  },
  psk: {
    title: "Add a pre-shared key",
    help: "The external PSK that both sides were configured with. It is tried on every connection that uses one.",
    label: "Key in hex",
    rows: 2,
  },
};

export type SecretForm = keyof typeof WORDING;

export function SecretDialog({ form, session, onClose }: { form: SecretForm; session: Session; onClose: () => void }) {
  const { title, help, label, rows } = WORDING[form];
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string | null>(null);

  function submit(event: SyntheticEvent) {
    if (form === "text") return void session.add([pastedFile(text)]);
    const psk = parsePsk(text);
    if ("hex" in psk) return void session.add([], [pskSecret(psk.hex)]);
    event.preventDefault();
    setProblem(psk.problem);
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form method="dialog" onSubmit={submit}>
        <p className="soft">{help}</p>
        {/* Some spell checkers send text to a server, and autocomplete would store it. */}
        <textarea
          className="input"
          aria-label={label}
          aria-invalid={problem !== null}
          placeholder={label}
          rows={rows}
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
            {problem}
          </span>
          <CloseButton>Cancel</CloseButton>
          <button className="button primary">Add</button>
        </footer>
      </form>
    </Dialog>
  );
}
