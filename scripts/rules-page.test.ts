// docs/rules.md is made from the catalogue. `npx vitest run --update scripts` writes it again.
import { expect, test } from "vitest";
import { loadEngine } from "../wasm-core/host/node.ts";

const SECTIONS = {
  violation: ["Violations", "One failure makes the verdict `violates`."],
  policy: ["Policy warnings", "Weak, deprecated or untrusted, but no breach of the negotiated protocol."],
  note: ["Notes", "Things worth knowing."],
};

test("the rules page is current", async () => {
  const rules = await (await loadEngine(new URL("../wasm-core/pkg/wasm_bg.wasm", import.meta.url))).rules();
  const row = ({ id, title, explanation, versions, references }) =>
    `| \`${id}\` | **${title}.** ${explanation} | ${versions} | ${references.join(", ")} |`;
  const sections = Object.entries(SECTIONS).flatMap(([kind, [heading, meaning]]) => [
    `\n## ${heading}\n\n${meaning}\n`,
    "| Rule | Meaning | Versions | Sections |\n|---|---|---|---|",
    ...rules.filter((rule) => rule.kind === kind).map(row),
  ]);
  const page = [
    "# Rules\n",
    "Made from `wasm-core/crates/tls/src/rules/catalogue.rs` by `npx vitest run --update scripts`.",
    "[Verdicts](verdicts.md) explains how findings add up, and what is not checked.",
    ...sections,
  ];
  await expect(`${page.join("\n")}\n`).toMatchFileSnapshot("../docs/rules.md");
});
