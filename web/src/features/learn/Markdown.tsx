// Shows the project's own Markdown as elements, with its terms linked to the glossary. No HTML is ever parsed.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { Fragment, useMemo, type ReactNode } from "react";
import type { Entry } from "../../../../protocols/glossary";
import { CopyButton } from "../../ui/CopyButton";
import { Terms } from "../../ui/glossary/Glossed";
import { findTerms } from "../../ui/glossary/terms";

/** Without `linked`, no term is marked. */
function render(tokens: Token[], linked?: Set<Entry>): ReactNode {
  return (tokens as MarkedToken[]).map((token, index) => <Fragment key={index}>{renderOne(token, linked)}</Fragment>);
}

function renderTable({ header, rows }: Tokens.Table): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          {header.map((cell, column) => (
            <th key={column}>{render(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {row.map((cell, column) => (
              <td key={column}>{render(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function renderOne(token: MarkedToken, linked?: Set<Entry>): ReactNode {
  switch (token.type) {
    case "heading":
      return token.depth === 1 ? <h2 tabIndex={-1}>{render(token.tokens)}</h2> : <h3>{render(token.tokens)}</h3>;
    case "paragraph":
      return <p>{render(token.tokens, linked)}</p>;
    case "table":
      return renderTable(token);
    case "code":
      return (
        <div className="snippet">
          <pre>{token.text}</pre>
          <CopyButton label="Copy" text={() => token.text} />
        </div>
      );
    case "strong":
      return <b>{render(token.tokens)}</b>;
    case "codespan":
      return <code>{token.text}</code>;
    case "text":
      return linked ? <Terms pieces={findTerms(token.text, linked)} /> : token.text;
    case "space":
      return null;
    default:
      return token.raw;
  }
}

export function Markdown({ text }: { text: string }) {
  return useMemo(() => render(Lexer.lex(text), new Set()), [text]);
}
