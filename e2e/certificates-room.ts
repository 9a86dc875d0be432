// Drives the Certificates room.
import { X509Certificate } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { drop, enter, expect, inProject, paste, saveBy, test as base } from "./lab.js";

export const sample = (name) => inProject(`protocols/certificates/${name}`);
/** A PEM file's first certificate, read without the core. */
export const firstCertificate = (path) => new X509Certificate(readFileSync(path));

export function driveCertificates(page, lab) {
  const room = {
    items: page.getByRole("listbox", { name: "Items" }).getByRole("option"),
    item: page.getByRole("region", { name: "Selected item" }),
    verdict: page.getByRole("region", { name: "Verdict" }),
    drawing: page.getByRole("group", { name: "Paths tried" }),
    troubles: page.getByRole("list", { name: "Checks not passed" }).getByRole("button"),
    field: page.getByRole("treeitem", { selected: true }),
    host: page.getByRole("textbox", { name: "Host", exact: true }),
    time: page.getByLabel("Time, UTC"),
    dialog: page.getByRole("dialog"),
    enter: (name) => enter(page, name),
    add: (...files) => page.getByTestId("certificate-input").setInputFiles(files),
    openSample: (title) => page.getByRole("region", { name: "Samples" }).getByText(title, { exact: true }).click(),
    bytes: (selector) => lab.bytes("DER bytes", selector),
    paste: (text) => paste(page, text),
    drop: (name, content) => drop(page, name, content),
    async download(label) {
      const { name, buffer } = await saveBy(lab.button(label).first());
      const path = base.info().outputPath(name);
      writeFileSync(path, buffer);
      return path;
    },
    async expectVerdict(badge, summary = "") {
      await expect(room.verdict).toHaveAttribute("aria-busy", "false");
      await expect(room.verdict.locator(".badge")).toHaveText(badge);
      await expect(room.verdict).toContainText(summary);
    },
  };
  return room;
}

export const test = base.extend({
  room: async ({ page, lab }, use) => {
    const room = driveCertificates(page, lab);
    await room.enter("Certificates");
    await expect(lab.button("Paste text")).toBeVisible();
    await use(room);
  },
});
