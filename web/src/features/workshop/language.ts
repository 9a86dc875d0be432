import {
  autocompletion,
  completeFromList,
  ifNotIn,
  type Completion,
  type CompletionContext,
} from "@codemirror/autocomplete";
import { typescriptLanguage, localCompletionSource } from "@codemirror/lang-javascript";
import { EditorView } from "@codemirror/view";
import globals from "../../../../protocols/scripts/globals.d.ts?raw";
import types from "../../../../wasm-core/host/secalgo/types.ts?raw";

const DECLARED = /\/\*\* (.*) \*\/\ndeclare (function|const) (\w+)([^;]*);/g;

const names: Completion[] = [...globals.matchAll(DECLARED)].map(([, help, kind, label = "", signature]) => ({
  label,
  type: kind === "const" ? "constant" : "function",
  info: `${label}${signature}\n\n${help}`,
}));
const settings = [...types.matchAll(/^ {2}(\w+_\w+)\?: /gm)].map(([, label = ""]) => ({ label, type: "property" }));
const keywords = ["const", "await", "async", "function", "return"].map((label) => ({ label, type: "keyword" }));

const quotedIn = (text = "") => [...text.matchAll(/"(\w+)"/g)].map(([, word = ""]) => word);

/** The strings that a setting takes, from the types. */
function choicesOf(setting: string): string[] {
  const type = new RegExp(`^ {2}${setting}\\?: (.*);`, "m").exec(types)?.[1] ?? "";
  return quotedIn(/^\w+$/.test(type) ? new RegExp(`type ${type} =([^;]*)`).exec(types)?.[1] : type);
}

function completeString(context: CompletionContext) {
  const [, setting, call, typed = ""] =
    /(?:(\w+):\s*|(\w+)\()"(\w*)$/.exec(context.matchBefore(/.{1,80}/)?.text ?? "") ?? [];
  const roles = () =>
    [...context.state.doc.toString().matchAll(/\b(?:role|server|intruder)\("(\w+)"/g)].map(([, name = ""]) => name);
  let words: string[] = [];
  if (setting) words = choicesOf(setting);
  else if (call === "keygen") words = ["key_type", "key_type_shared", "key_type_public"].flatMap(choicesOf);
  else if (call && /^(send|receive|forge|intercept|running|commit)$/.test(call)) words = roles();
  return words.length > 0 ? { from: context.pos - typed.length, options: words.map((label) => ({ label })) } : null;
}

const NO_CODE = ["String", "TemplateString", "LineComment", "BlockComment", "VariableDefinition", "PropertyName", "."];

/** The pane is narrower than the scripts. What wraps is indented, so that it does not pass for a new line. */
const wrapping = [
  EditorView.lineWrapping,
  EditorView.theme({ ".cm-line": { paddingLeft: "calc(6px + 6ch)", textIndent: "-6ch" } }),
];

export const scriptLanguage = [
  typescriptLanguage,
  wrapping,
  autocompletion({
    icons: false,
    override: [
      ifNotIn(NO_CODE, completeFromList([...names, ...settings, ...keywords])),
      localCompletionSource,
      completeString,
    ],
  }),
];
