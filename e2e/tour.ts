// A walk through every room, with real data, that stops wherever the screen shows something new.
import { driveCertificates } from "./certificates-room.js";
import { driveInspect, expect } from "./lab.js";
import { driveLive } from "./live-room.js";

/** Each room's walk calls `stop` with a name, when the screen is ready to be looked at. */
export function tourOf(page, stop) {
  const [lab, live] = [driveInspect(page), driveLive(page)];
  const certificates = driveCertificates(page, lab);
  const main = page.getByRole("main");
  const dialog = page.getByRole("dialog");

  async function stopAt(name, sight = main) {
    await expect(sight).toBeVisible();
    await expect(main.locator('[aria-busy="true"]:visible')).toHaveCount(0);
    await stop(name);
  }

  async function stopInDialog(button) {
    await lab.button(button).first().click();
    await stopAt(button, dialog);
    await page.keyboard.press("Escape");
    await expect(dialog).toBeHidden();
  }

  async function stopAtTab(name, sight) {
    await main.getByRole("tab", { name }).click();
    await stopAt(name, sight);
  }

  async function play(title) {
    await live.pick(title);
    await live.button("Last step").click();
  }

  return {
    async Inspect() {
      await stopAt("welcome", lab.button("Choose files"));
      await stopInDialog("Keyboard shortcuts");
      await lab.open("openssl/tls13-altered-record");
      await stopAt("a violation", lab.tree);
      await stopInDialog("Messages as a table");
      await stopAtTab("Decrypted stream", main.getByRole("group", { name: "Stream text" }));
    },

    async Live() {
      await stopAt("gallery", live.button("Configure your own"));
      await play("Renegotiation");
      await stopAt("Message", lab.tree);
      for (const tab of ["States", "Keys", "Renegotiation", "Verdict", "Tamper", "Configure"]) await stopAtTab(tab);
      await stopInDialog("Share");
      await live.button("Present").click();
      await stopAt("presenter", live.presenter);
      await page.keyboard.press("Escape");

      await live.button("Scenarios").click();
      await play("Renegotiation prefix injection");
      await stopAtTab("Attack", live.result);
      await live.button("Scenarios").click();
      await play("HTTPCrypt");
      await stopAtTab("Events");
      await live.button("Scenarios").click();
      await live.button("Play the Piñata").click();
      await live.button("Bridge").click();
      await stopAt("Piñata", main.getByRole("region", { name: "Moves" }).getByRole("listitem"));
    },

    async Certificates() {
      await stopAt("welcome", lab.button("Paste text"));
      await stopInDialog("Paste text");
      await stopInDialog("Make keys and certificates");
      await certificates.openSample("A name constraint breached");
      await stopAt("a rejected chain", certificates.drawing);
    },

    async Cost() {
      await stopAt("Compare", main.getByRole("figure", { name: "Total time by payload" }));
      await stopAtTab("Model", main.getByRole("table", { name: "Versions" }));
      await stopAtTab("Hardware", lab.button("Paste openssl speed"));
    },

    async Workshop() {
      await expect(main.getByTestId("outcome")).toContainText("Completed");
      await main.getByLabel("Protocol").selectOption("kerberos");
      await stopAt("Kerberos", main.getByText("Completed after 6 messages"));
      for (const tab of ["Intruder", "Calls"]) await stopAtTab(tab);
    },

    async Learn() {
      await main.getByRole("link", { name: /TLS 1.3, byte by byte/ }).click();
      await stopAt("a lesson", main.getByRole("checkbox").first());
      await lab.button("Open in Inspect").first().click();
      await page.getByRole("complementary", { name: "Lesson" }).getByRole("button", { name: "Check" }).click();
      await stopAt("a narrative, above a question", main.getByRole("heading", { name: "The verdict" }));
    },
  };
}
