// What only large or hostile input reaches: helper threads, leaps, and an engine that stops.
import { recordDownloads } from "../traces/recorder/bulk.ts";
import { expect, saveBy, test } from "./lab.js";

test("a helper thread opens costly records, and a long connection can be stepped and paged", async ({
  lab,
  page,
}, testInfo) => {
  const cbc = { version: "TLSv1.2", cipher: "ECDHE-RSA-AES128-SHA", recordBytes: 1024 };
  const bytesEach = 3 * 2 ** 20;
  const workers = [];
  page.on("worker", (worker) => workers.push(worker.url()));
  const [capturePath, keylogPath] = [testInfo.outputPath("a.pcap"), testInfo.outputPath("a.keys")];
  await recordDownloads({ capturePath, keylogPath, connections: 1, bytesEach, ...cbc });
  await lab.add(capturePath, keylogPath);
  await lab.expectVerdict("Conforms");
  await expect(lab.overview).not.toContainText("helper");
  const hasSecondCore = await page.evaluate(() => navigator.hardwareConcurrency > 1);
  expect(workers.some((url) => url.includes("helper"))).toBe(hasSecondCore);

  await lab.messages.getByRole("option", { name: /folded$/ }).click();
  await lab.messages.getByRole("option", { name: "Application data from the server" }).nth(8).click();
  await lab.expectStep("Application data");
  await expect(lab.step).toContainText("benchmark data");

  await page.getByRole("tab", { name: "Decrypted stream" }).click();
  await page.getByText(/^Server · /).click();
  await page.getByRole("spinbutton", { name: "Page" }).fill("20");
  await page.keyboard.press("Enter");
  await expect(page.getByText("From byte 1,245,184")).toBeVisible();
  const saved = (await saveBy(lab.button("Download"))).buffer.toString("latin1");
  expect(saved.length).toBe(bytesEach);
  await expect
    .poll(() => page.getByRole("group", { name: "Stream text" }).textContent())
    .toBe(saved.slice(19 * 65_536, 20 * 65_536));
});

test("an engine that crashes is reported and replaced, and the files stay open", async ({ lab, page }) => {
  await lab.open("openssl/tls13-basic");
  await page.workers()[0].evaluate(() => {
    setTimeout(() => {
      throw new WebAssembly.RuntimeError("unreachable");
    });
  });
  await expect(page.getByRole("alert")).toContainText(
    /The engine stopped \(.*unreachable\)\. A new one has taken over/,
  );
  await expect(lab.connections).toContainText("Conforms");
  await expect(lab.files.getByRole("listitem")).toHaveCount(2);
  await lab.button("Open it again").click();
  await lab.expectStep("ClientHello");
});
