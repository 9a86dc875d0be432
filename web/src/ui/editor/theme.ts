// The editor lives in a shadow root, which the page's style sheets do not reach. Their variables do.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const underline = (colour: string) => ({ backgroundImage: "none", textDecoration: `underline wavy var(${colour})` });

const frame = EditorView.theme({
  "&": { height: "100%", fontSize: "12px" },
  "&.cm-focused": { outline: "1px solid var(--accent)", outlineOffset: "-1px" },
  ".cm-scroller": { fontFamily: "var(--bytes)", lineHeight: "1.55", scrollbarWidth: "thin" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { background: "var(--surface-raised)", color: "var(--text-soft)", borderColor: "var(--line)" },
  ".cm-activeLineGutter": { background: "var(--surface-hover)", color: "var(--text)" },
  ".cm-tooltip": { background: "var(--surface-raised)", border: "1px solid var(--line-strong)", maxWidth: "60ch" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--accent-tint)", color: "var(--text)" },
  ".cm-completionInfo": { whiteSpace: "pre-wrap" },
  // CodeMirror's own marks are data: images, which the security policy forbids.
  ".cm-lint-marker": { content: "normal", width: "8px", height: "8px", margin: "5px 2px", background: "var(--warn)" },
  ".cm-lint-marker-error": { borderRadius: "50%", background: "var(--bad)" },
  ".cm-lintRange-error": underline("--bad"),
  ".cm-lintRange-warning": underline("--warn"),
});

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)" },
  { tag: tags.comment, color: "var(--text-soft)", fontStyle: "italic" },
  { tag: [tags.number, tags.bool], color: "var(--rose)" },
  { tag: tags.string, color: "var(--teal)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "var(--violet)" },
  { tag: tags.typeName, color: "var(--warn)" },
]);

export const theme = [frame, syntaxHighlighting(colours)];
