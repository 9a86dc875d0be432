import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import type { Extension, Text } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";
import { EDITOR_KEYS } from "../shortcuts";
import { theme } from "./theme";

/** Lines and columns count from 1, and columns and lengths count characters. */
export interface Place {
  line: number;
  column: number;
  length: number;
}

export interface Problem extends Place {
  severity: "error" | "warning";
  message: string;
}

interface Props {
  label: string;
  /** Read once. Give the editor a new key to show another text. */
  initial: string;
  language: Extension;
  /** Null while they are being worked out. The last ones then move with the text. */
  problems: Problem[] | null;
  /** Each new object puts the cursor there. */
  revealed: Place | null;
  onChange: (text: string) => void;
  onRun: () => void;
}

function rangeOf(doc: Text, { line, column, length }: Place): { from: number; to: number } {
  const { from, text } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  const offset = (characters: number) => from + Array.from(text).slice(0, characters).join("").length;
  return { from: offset(column - 1), to: offset(column - 1 + length) };
}

/** Left to replace a selection, Chromium writes inline styles, which the security policy refuses with an error. */
const replaceSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export function CodeEditor({ label, initial, language, problems, revealed, onChange, onRun }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const change = useEffectEvent(onChange);
  const run = useEffectEvent(onRun);
  const start = useEffectEvent(() => ({
    doc: initial,
    own: [language, EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" })],
  }));

  useEffect(() => {
    if (!host.current) return;
    // In a document CodeMirror adds a <style>, which the security policy forbids. In a shadow root it needs none.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const { doc, own } = start();
    const runKey = () => {
      run();
      return true;
    };
    const extensions = [
      [own, theme, lintGutter(), lineNumbers(), highlightActiveLineGutter(), highlightSpecialChars()],
      [history(), bracketMatching(), indentOnInput(), replaceSelection],
      keymap.of([{ key: EDITOR_KEYS.run.keys[0], run: runKey }, ...defaultKeymap, ...historyKeymap]),
      EditorView.updateListener.of((update) => update.docChanged && change(update.state.doc.toString())),
    ];
    const created = (view.current = new EditorView({ doc, extensions, root, parent: root }));
    return () => created.destroy();
  }, []);

  useEffect(() => {
    if (!view.current || !problems) return;
    const { state } = view.current;
    const marks = problems.map((one) => ({ ...rangeOf(state.doc, one), severity: one.severity, message: one.message }));
    view.current.dispatch(setDiagnostics(state, marks));
  }, [problems]);

  useEffect(() => {
    if (!view.current || !revealed) return;
    const { from, to } = rangeOf(view.current.state.doc, revealed);
    view.current.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    view.current.focus();
  }, [revealed]);

  return <div ref={host} className="code-editor" />;
}
