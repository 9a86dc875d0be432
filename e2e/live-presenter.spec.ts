import { expect } from "./lab.js";
import { test } from "./live-room.js";

test("presenter mode works where full screen is refused", async ({ live, page }) => {
  await page.evaluate(() => {
    Element.prototype.requestFullscreen = () => Promise.reject(new TypeError("Refused"));
  });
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

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(live.presenter).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(live.presenter).toBeHidden();
  await expect(page.getByRole("navigation")).toBeVisible();
});
