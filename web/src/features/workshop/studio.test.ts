import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { Drafts } from "./drafts";
import { readLink, writeLink } from "./link";
import { Runner } from "./runner";
import { Studio } from "./studio";

function shelfWith(initial) {
  let text = initial ?? null;
  return { getItem: () => text, setItem: (_, next) => (text = next) };
}

function openTab(shelf) {
  const ran = [];
  const worker = { calls: { run: async (source) => void ran.push(source) }, stop() {} };
  const drafts = new Drafts(() => shelf);
  return { studio: new Studio(new Runner(() => worker), drafts), drafts, ran };
}

test("format 1 opens whole, and a stored draft does not run by itself", () => {
  const { studio, ran } = openTab(
    shelfWith('{"format":1,"open":"b","drafts":[{"name":"a","source":"1"},{"name":"b","source":"2"}]}'),
  );
  expect(studio.getState()).toMatchObject({ name: "b", source: "2", draftNames: ["a", "b"] });
  studio.setFixed(true);
  expect(ran).toEqual([]);
});

test("version 1 of the link opens whole", async () => {
  expect(await readLink("#workshop?v=1&name=my+sdh&script=eJwrKMrMK9FQOrxSSdMaAB8UBGo")).toEqual({
    name: "my sdh",
    source: 'print("é");',
  });
});

test("a link that is cut, newer or a bomb is refused", async () => {
  const link = await writeLink({ name: "a&b", source: "nonce();" });
  expect(await readLink(link)).toEqual({ name: "a&b", source: "nonce();" });
  await expect(readLink(link.slice(0, -3))).rejects.toThrow("damaged");
  await expect(readLink(link.replace("v=1", "v=2"))).rejects.toThrow("Update the app");
  await expect(
    readLink(`#workshop?v=1&script=${deflateSync(Buffer.alloc(2 ** 24)).toString("base64url")}`),
  ).rejects.toThrow("larger");
});

test("a link neither runs nor replaces anything, whatever name it claims", async () => {
  const { studio, drafts, ran } = openTab(shelfWith());
  studio.edit("mine");
  for (const name of ["my first-steps", "ns-pk"])
    await studio.openLink(await writeLink({ name, source: `theirs ${name}` }));
  expect(drafts.all().map(({ name }) => name)).toEqual(["my first-steps", "my first-steps 2", "ns-pk 2"]);
  expect(drafts.all()[0].source).toBe("mine");
  expect(ran).toEqual([expect.stringContaining("B challenges A")]);
});

test("two tabs that edit one draft both keep their work", () => {
  const shelf = shelfWith();
  const one = openTab(shelf);
  one.studio.edit("shared");
  const other = openTab(shelf);
  one.studio.edit("one's");
  other.studio.edit("other's");
  one.studio.edit("one's again");
  expect(
    openTab(shelf)
      .drafts.all()
      .map(({ source }) => source),
  ).toEqual(["one's again", "other's"]);
});

test("a deleted draft can be had back", () => {
  const { studio, drafts } = openTab(shelfWith());
  studio.edit("mine");
  studio.remove();
  expect(drafts.all()).toEqual([]);
  studio.board.getState().notices[0].action.run();
  expect(drafts.all()).toEqual([{ name: "my first-steps", source: "mine" }]);
});

test("a later format is left alone, and the draft is then kept in memory", () => {
  const shelf = shelfWith('{"format":2}');
  const { studio } = openTab(shelf);
  studio.edit("mine");
  studio.open("sdh");
  studio.open("my first-steps");
  expect([shelf.getItem(), studio.getState()]).toMatchObject(['{"format":2}', { source: "mine", isUnsaved: true }]);
});
