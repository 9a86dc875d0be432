import { readFileSync } from "node:fs";
import { expect, test, trace } from "./lab.js";

// Tall enough to draw every highlighted row at once.
test.use({ viewport: { width: 1920, height: 1200 } });

/** The signature, found in the file without the core: it is the last 256 bytes before ServerHelloDone's record. */
function forgedSignature() {
  const capture = readFileSync(trace("openssl/tls12-bad-signature.pcap"));
  const end = capture.indexOf(Buffer.from("16030300040e000000", "hex"));
  expect(capture.readUInt16BE(end - 258)).toBe(256);
  return capture.subarray(end - 256, end);
}

test("stepping to a forged signature highlights exactly its bytes", async ({ lab, page }) => {
  await lab.open("openssl/tls12-bad-signature");
  await lab.expectVerdict("Violates");
  await expect(lab.verdict).toContainText("Violation by the server");
  await expect(lab.verdict).toContainText(/RFC \d+/);

  await page.keyboard.press("Home");
  for (const label of ["ClientHello", "ServerHello", "Certificate"]) {
    await lab.expectStep(label);
    await expect(lab.bytes("Wire bytes", "[data-finding=violation]")).toHaveCount(0);
    await page.keyboard.press("ArrowRight");
  }
  await lab.expectStep("ServerKeyExchange");
  await lab.expectHex(lab.bytes("Wire bytes", "[data-finding=violation]"), forgedSignature());

  await lab.button("Next finding").click();
  const selected = lab.bytes("Wire bytes", "[data-selected]");
  await lab.expectHex(selected, forgedSignature());
  await expect(selected.first()).toBeInViewport();
  await expect(page.getByRole("note", { name: "About the field" })).toContainText(/^signature/);
  await expect(lab.step.getByRole("region", { name: "Checks" })).toContainText("1 failed");
});

test("with a key log, a click on the finding shows the record that was altered", async ({ lab, page }) => {
  await lab.open("openssl/tls13-altered-record");
  await page.keyboard.press("Home");
  await lab.expectStep("ClientHello");
  await lab.button(/Violation, side unknown/).click();

  const selected = lab.bytes("Wire bytes", "[data-selected]");
  await expect(selected.first()).toBeInViewport();
  const shown = Buffer.from((await selected.allTextContents()).join(""), "hex");
  // The server's last record, whose length tshark gives as 103.
  const capture = readFileSync(trace("openssl/tls13-altered-record.pcap"));
  const record = capture.lastIndexOf(Buffer.from([23, 3, 3, 0, 103]));
  expect(shown).toEqual(capture.subarray(record, record + 5 + 103));
  await expect(lab.messages.getByRole("option", { selected: true })).toHaveAccessibleName(/Violation/);
});
