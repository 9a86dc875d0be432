import { expect } from "./lab.js";
import { driveLive } from "./live-room.js";
import { goOffline, test } from "./offline.js";

const isFullScreen = (page) => page.evaluate(() => document.fullscreenElement !== null);
const fontSize = (locator) => locator.evaluate((element) => parseFloat(getComputedStyle(element).fontSize));

test("a speaker renegotiates in presenter mode after an offline reload", async ({ page, host }) => {
  const live = driveLive(page);
  await goOffline(page, host);
  await page.reload();
  await live.open("TLS 1.2");
  await live.button("Present").click();
  await expect.poll(() => isFullScreen(page)).toBe(true);
  await expect(page.getByRole("navigation")).toBeHidden();

  await page.keyboard.press("Home");
  for (const key of ["PageDown", "ArrowRight", "Space", "ArrowDown", "PageUp"]) await page.keyboard.press(key);
  await expect(live.caption).toContainText("ServerKeyExchange.");
  expect(await fontSize(live.caption)).toBeGreaterThanOrEqual(24);
  expect(await fontSize(live.selected)).toBeGreaterThanOrEqual(20);

  // The new records are played one by one, so their count is checked at the end.
  await live.button("Renegotiate").click();
  await expect(live.values("New hellos")).toHaveCount(3);
  const [client, server] = await live.values("Old Finished values").allTextContents();
  expect(client).toMatch(/^[0-9a-f]{24}$/);
  await expect(live.values("New hellos")).toHaveText([client, client, server]);
  // Space goes on, and does not press Renegotiate again.
  await page.keyboard.press("Space");
  await page.keyboard.press("End");
  await expect(live.count).toHaveText("Step 24 of 24");
  await expect(live.caption).toContainText("The renegotiation is complete");
  for (const part of [live.binding, live.caption, live.selected, live.button("Renegotiate")]) {
    await expect(part).toBeInViewport({ ratio: 0.99 });
  }

  // The browser takes Esc for itself in full screen.
  await page.evaluate(() => document.exitFullscreen());
  await expect(live.presenter).toBeHidden();
  await live.tab("Verdict");
  await expect(live.main.getByTestId("live-verdict")).toContainText("Conforms");
});

test("presenter mode works where full screen is refused", async ({ page, host }) => {
  const live = driveLive(page);
  await page.addInitScript(() => {
    Element.prototype.requestFullscreen = () => Promise.reject(new TypeError("Refused"));
  });
  await page.goto(host.url);
  await live.open("TLS 1.2");
  await live.button("Present").click();
  expect(await live.presenter.boundingBox()).toEqual({ x: 0, y: 0, width: 1280, height: 720 });

  await page.keyboard.press("Home");
  for (const key of ["b", "."]) {
    await page.keyboard.press(key);
    await expect(live.button("Show the slide again")).toBeVisible();
    await page.keyboard.press("PageDown");
    await expect(live.button("Show the slide again")).toBeHidden();
  }
  await expect(live.count).toHaveText("Step 1 of 13");

  const text = live.main.getByLabel("Text to send");
  await text.pressSequentially("b r.");
  await page.keyboard.press("PageDown");
  await expect(text).toHaveValue("b r.");
  await expect(live.count).toHaveText("Step 2 of 13");
  await live.caption.click();
  await page.keyboard.press("r");
  await expect(live.binding).toBeVisible();
  await page.keyboard.press("e");
  await expect(live.binding).toBeHidden();

  await page.keyboard.press("Escape");
  await expect(live.presenter).toBeHidden();
  await expect(page.getByRole("navigation")).toBeVisible();
});
