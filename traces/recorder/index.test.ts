import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scenarios } from "./scenarios/index.ts";
import { TRACES } from "./tools.ts";

const index = JSON.parse(readFileSync(join(TRACES, "index.json"), "utf8"));

test("the index has every scenario, as it is now worded", () => {
  const wording = ({ name, title, description, sample = false }) => ({ name, title, description, sample });
  expect(index.map(wording)).toEqual(scenarios.map(wording));
});

test("the index names exactly the recordings that exist", () => {
  const files = readdirSync(TRACES, { recursive: true }).map((path) => path.replaceAll("\\", "/"));
  const named = index.flatMap((entry) => [entry.capture, entry.keylog ?? []].flat());
  expect(files.filter((path) => /\.(pcap|keys)$/.test(path)).sort()).toEqual(named.sort());
  expect(files).toEqual(expect.arrayContaining(index.flatMap((entry) => entry.key ?? [])));
});
