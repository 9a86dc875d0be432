// A speaker prepares at home, and gives the talk with no network, on an old projector and with a clicker.
import { driveInspect, expect } from "./lab.js";
import { driveLive } from "./live-room.js";
import { expectReadyOffline, goOffline, test } from "./offline.js";

const isFullScreen = (page) => page.evaluate(() => document.fullscreenElement !== null);
const fontSize = (locator) => locator.evaluate((element) => parseFloat(getComputedStyle(element).fontSize));

async function expectOnScreen(...parts) {
  for (const part of parts) await expect(part).toBeInViewport({ ratio: 0.99 });
}

test.use({ viewport: { width: 1024, height: 768 } });

test("a speaker shows renegotiation, its attack and its cure, offline", async ({ page, host }) => {
  const [live, lab] = [driveLive(page), driveInspect(page)];
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  const slideLink = await test.step("at home: make a link for a slide, and save the app", async () => {
    await goOffline(page, host);
    await live.open("TLS 1.2");
    await press("Home");
    await live.button("Share").click();
    return live.link();
  });

  await test.step("on stage: follow the link, and step with a clicker", async () => {
    await page.goto("about:blank");
    await page.goto(slideLink);
    await expectReadyOffline(page);
    await expect(live.count).toHaveText("Step 1 of 13");
    await live.button("Present").click();
    await expect.poll(() => isFullScreen(page)).toBe(true);
    await expect(page.getByRole("navigation")).toBeHidden();
    // F5 would lose the run, and 1 would leave for another room.
    await press("F5", "1", "PageDown", "ArrowRight", "Space", "ArrowDown", "PageUp");
    await expect(live.caption).toContainText("ServerKeyExchange.");
    expect(await fontSize(live.caption)).toBeGreaterThanOrEqual(23);
    expect(await fontSize(live.selected)).toBeGreaterThanOrEqual(17.5);
  });

  await test.step("renegotiate, and show what binds the two handshakes", async () => {
    await live.button("Renegotiate").click();
    await expect(live.values("New hellos")).toHaveCount(3);
    const [client, server] = await live.values("Old Finished values").allTextContents();
    expect(client).toMatch(/^[0-9a-f]{24}$/);
    await expect(live.values("New hellos")).toHaveText([client, client, server]);
    // Space goes on, and does not press Renegotiate again.
    await press("Space", "End");
    await expect(live.count).toHaveText("Step 24 of 24");
    await expect(live.caption).toContainText("The renegotiation is complete");
    await expectOnScreen(live.binding, live.caption, live.selected, live.button("Renegotiate"));
    // Stepping back keeps what led up to the step in sight.
    await press(...Array(9).fill("PageUp"));
    await expect(live.count).toHaveText("Step 15 of 24");
    await expectOnScreen(live.records.nth(11), live.selected);
    await press("End");
  });

  await test.step("for a question from the floor, have the oracle judge the run", async () => {
    // The browser takes Esc for itself in full screen.
    await page.evaluate(() => document.exitFullscreen());
    await expect(live.main).toBeFocused();
    await live.button("Open in Inspect").click();
    await lab.expectVerdict("Conforms");
    await expect(lab.verdict).toContainText("A new handshake begins inside the protected connection.");
    await page.goBack();
    await expect(live.count).toHaveText("Step 24 of 24");
  });

  await test.step("on a better projector, in the dark: the attack, and then its cure", async () => {
    await page.setViewportSize({ width: 1920, height: 1080 });
    await lab.button("Use the dark theme").click();
    await live.button("Scenarios").click();
    await live.pick("Renegotiation prefix injection");
    await live.button("Present").click();
    await expect(live.presenter).toBeFocused();
    await press("End");
    await expect(live.result).toContainText("The attack succeeds");
    expect(await fontSize(live.selected)).toBeGreaterThanOrEqual(26);
    await expectOnScreen(live.result, live.caption, live.selected);
    await press("c");
    await expect(live.presenter.getByRole("heading", { name: "Two runs, one clock" })).toBeVisible();
    await press("End");
    await expect(live.result).toHaveText([/The attack succeeds/, /The attack fails/]);
  });
});
