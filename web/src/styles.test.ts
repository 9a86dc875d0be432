// A room's style sheet loads at the first visit and then stays, so a name that two rooms use breaks only later.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const SOURCES = new URL(".", import.meta.url);

const filesEndingIn = (ending) =>
  readdirSync(SOURCES, { recursive: true })
    .filter((path) => path.endsWith(ending))
    .map((path) => ({
      room: /^features.(\w+)/.exec(path)?.[1],
      text: readFileSync(new URL(path, SOURCES), "utf8").replace(/\/\*[^]*?\*\//g, ""),
    }));

const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

test("each selector of a room has a class that no other room uses", () => {
  const uses = filesEndingIn(".tsx").flatMap(({ room, text }) =>
    all(text, /className(?:=|: )("[^"]*"|\{.*\})/g)
      .flatMap((value) => all(value, /["`]([^"`]*)["`]/g))
      .flatMap((names) => names.split(" ").map((name) => ({ room, name }))),
  );
  const leaks = filesEndingIn(".css").flatMap(({ room, text }) => {
    const isUsedElsewhere = (name) => uses.some((use) => use.name === name && use.room !== room);
    return all(room ? text : "", /([^{}]+)\{/g)
      .flatMap((selectors) => selectors.split(/,(?![^(]*\))/))
      .filter((selector) => {
        const names = all(selector, /\.([a-z][\w-]*)/g);
        return names.length > 0 && names.every(isUsedElsewhere);
      });
  });
  expect(leaks).toEqual([]);
});
