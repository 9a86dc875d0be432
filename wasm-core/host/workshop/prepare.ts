// Turns a script into JavaScript, with every line where it was.
import { parser } from "@lezer/javascript";
import { transform } from "sucrase";
import { LONGEST_SCRIPT, TOO_LONG } from "./text.js";

export interface SyntaxFault {
  message: string;
  line: number;
  column: number;
}

type Node = ReturnType<typeof parser.parse>["topNode"];

export function stripTypes(source: string): string {
  return transform(source, { transforms: ["typescript"], disableESTransforms: true, keepUnusedImports: true }).code;
}

/** The variable or member that `node` stands for, or those of a list's pattern. */
function namesOf(node: Node | null, code: string): string | string[] | undefined {
  if (!node) return undefined;
  const text = code.slice(node.from, node.to);
  if (/^(Variable|Property)(Definition|Name)$/.test(node.name)) return text;
  if (node.name === "MemberExpression")
    return node.lastChild?.name === "PropertyName" ? namesOf(node.lastChild, code) : undefined;
  if (!/^\[[\p{ID_Continue}$.,\s]*\]$/u.test(text) || text.includes("...")) return undefined;
  return text
    .slice(1, -1)
    .split(",")
    .map((path) => path.slice(path.lastIndexOf(".") + 1).trim());
}

/**
 * Terms call a key or a nonce by the variable that first holds it, so `x = f()` becomes `x = $named("x", f())`.
 * The interpreter cannot say where it was interrupted, so each loop notes its line.
 */
function annotated(code: string): string {
  const openings: [offset: number, text: string][] = [];
  const closings: typeof openings = [];
  let [line, counted] = [1, 0];
  function wrap(from: number, opening: string, to: number, closing: string) {
    openings.push([from, opening]);
    closings.push([to, closing]);
  }
  let isUnderstood = true;
  parser.parse(code).iterate({
    enter({ name, node, type, from, to }) {
      if (type.isError) isUnderstood = false;
      const body =
        name === "DoStatement" ? node.firstChild?.nextSibling : /^(For|While)Statement$/.test(name) && node.lastChild;
      if (body) {
        line += code.slice(counted, from).split("\n").length - 1;
        counted = from;
        wrap(body.from, `{$loop = ${line};`, body.to, "}");
      }
      const before = name === "CallExpression" ? node.prevSibling : null;
      const sign = before && code.slice(before.from, before.to);
      const isKept = sign === "=" || (sign === ":" && node.parent?.name === "Property");
      const names = isKept ? namesOf(before?.prevSibling ?? null, code) : undefined;
      if (names) wrap(from, `$named(${JSON.stringify(names)}, `, to, ")");
    },
  });
  // A tree with errors is a guess. The interpreter then judges the text as it is.
  if (!isUnderstood) return code;
  // Where two end together, the inner one closes first.
  const insertions = [...closings.reverse(), ...openings].sort(([one], [other]) => one - other);
  const parts = insertions.map(([offset, text], index) => code.slice(insertions[index - 1]?.[0] ?? 0, offset) + text);
  return parts.join("") + code.slice(insertions.at(-1)?.[0] ?? 0);
}

export function prepare(source: string): { code: string } | { fault: SyntaxFault } {
  const refuse = (message: string, line = 1, column = 1) => ({ fault: { message, line, column } });
  if (source.length > LONGEST_SCRIPT) return refuse(TOO_LONG);
  try {
    const code = stripTypes(source);
    const moduleWord = /^(import|export)\b(?!\s*\()/m.exec(code);
    if (!moduleWord) return { code: annotated(code) };
    const line = code.slice(0, moduleWord.index).split("\n").length;
    return refuse(`A script has no ${moduleWord[0]}s. The operations are there already.`, line);
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number; column: number } };
    if (!loc) return refuse("The script is nested too deeply to be read.");
    return refuse(`${message.replace(/ \(\d+:\d+\)$/, "").replace(/\.$/, "")}.`, loc.line, loc.column);
  }
}
