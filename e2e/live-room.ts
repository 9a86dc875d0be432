import { readFileSync } from "node:fs";
import { enter, expect, inProject, saveBy, test as base } from "./lab.js";

const scenarioPath = (name) => inProject(`protocols/scenarios/${name}.json`);
export const readScenario = (name) => JSON.parse(readFileSync(scenarioPath(name), "utf8"));
export const scenarioIndex = readScenario("index");

export function driveLive(page) {
  const main = page.getByRole("main", { name: "Live" });
  const live = {
    main,
    records: main.getByRole("listbox", { name: "Records" }).first().getByRole("option"),
    selected: main.getByRole("option", { selected: true }).and(main.locator(".flight")),
    caption: main.getByTestId("caption"),
    count: main.getByTestId("step-count"),
    step: main.getByTestId("step"),
    binding: main.getByRole("group", { name: "Renegotiation binding" }),
    presenter: main.getByRole("region", { name: "Presenter" }),
    failure: main.getByRole("status", { name: "Why it fails" }),
    finding: main.getByRole("status", { name: "The oracle's finding" }),
    result: main.getByRole("status", { name: "Result" }),
    flaws: main.getByTestId("flaws"),
    tamperings: main.getByRole("region", { name: "Tamperings" }).getByRole("listitem"),
    button: (name) => main.getByRole("button", { name, exact: typeof name === "string" }),
    form: (name) => main.getByRole("group", { name, exact: true }),
    tab: (name) => main.getByRole("tab", { name }).click(),
    enter: (name = "Live") => enter(page, name),
    async pick(title) {
      await main.getByRole("region", { name: "Samples" }).getByRole("button").getByText(title, { exact: true }).click();
      await expect(live.button("Pause")).toBeVisible();
    },
    async open(title) {
      await live.enter();
      await live.pick(title);
    },
    /** While it plays, the diagram scrolls under the pointer, and a click may land on another record. */
    async select(name) {
      if (await live.button("Pause").isVisible()) await live.button("Last step").click();
      await live.records.and(main.getByRole("option", { name })).last().locator("b").click();
    },
    /** The open Share dialog's, which is empty until the scenario is packed. */
    async link() {
      const field = main.getByRole("textbox", { name: "Link" });
      await expect(field).not.toHaveValue("");
      return field.inputValue();
    },
    async tamperWith(record) {
      await live.button("Last step").click();
      await live.select(record);
      await live.tab(/^Tamper/);
    },
    /** Presses a button, and waits for the records that it adds. */
    async act(name, added) {
      const before = await live.records.count();
      await live.button(name).click();
      await expect(live.records).toHaveCount(before + added);
    },
    values: (region) => live.binding.getByRole("region", { name: region }).locator("code"),
    /** Gives the name and content of a file from the open Share dialog. */
    save: (what) => saveBy(live.button(`Save the ${what}`)),
  };
  return live;
}

export const test = base.extend({
  // Asking for `lab` loads the page.
  live: ({ lab, page }, use) => use({ ...driveLive(page), lab }),
});
