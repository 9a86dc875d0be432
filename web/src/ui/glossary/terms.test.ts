import { expect, test } from "vitest";
import { GLOSSARY } from "../../../../protocols/glossary";
import { findTerms, searchGlossary } from "./terms";

const marked = (text) =>
  findTerms(text, new Set())
    .map((piece) => (typeof piece === "string" ? piece : `[${piece.words}→${piece.entry.id}]`))
    .join("");

test("each spelling leads to its own entry, and ids are distinct and in order", () => {
  for (const { id, term, also = [] } of GLOSSARY) {
    for (const spelling of [term, ...also]) expect(marked(spelling)).toBe(`[${spelling}→${id}]`);
  }
  const ids = GLOSSARY.map(({ id }) => id);
  expect(ids).toEqual([...new Set(ids)].sort());
});

test.each([
  ["Two key shares, then a key share.", "Two [key shares→key-share], then a key share."],
  ["The extended master secret", "The [extended master secret→extended-master-secret]"],
  ["It has finished, and sends Finished.", "It has finished, and sends [Finished→finished]."],
  ["TLS_RSA_WITH_AES_128_CBC_SHA", "TLS_RSA_WITH_AES_128_CBC_SHA"],
  ["“Test CA” is a CA", "“Test CA” is a [CA→certificate-authority]"],
  ["tag.example, my-ticket and www.root", "tag.example, my-ticket and www.root"],
])("%s", (text, expected) => expect(marked(text)).toBe(expected));

test("a search puts the named entry before those that mention it", () => {
  const ids = (query) => searchGlossary(query).map(({ id }) => id);
  expect(ids("sni")[0]).toBe("server-name");
  expect(ids(" Forward-Secrecy ")[0]).toBe("forward-secrecy");
  expect(ids("forward secrecy")).toContain("ephemeral-key");
  expect(ids("")).toHaveLength(GLOSSARY.length);
  expect(ids("(((")).toEqual([]);
});
