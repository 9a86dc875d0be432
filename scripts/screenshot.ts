// npm run screenshot. Retakes the README's picture from the built app.
import { chromium, expect } from "@playwright/test";
import { join } from "node:path";
import { serve } from "../cli/serve.js";
import { findLightestChromium } from "./lib/chromium.mjs";
import { ROOT } from "./lib/project.mjs";

const server = await serve(join(ROOT, "dist/web"), 0);
const browser = await chromium.launch({ executablePath: findLightestChromium() });
try {
  const page = await browser.newPage({ viewport: { width: 1366, height: 700 } });
  await page.goto(server.url);
  await expect(page.getByTestId("offline-status")).toHaveText("Ready offline", { timeout: 60_000 });
  await page.getByText("A forged key exchange", { exact: true }).click();
  await page.locator(".hex [data-finding=violation]").first().waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, "docs/screenshot.png") });
} finally {
  await browser.close();
  await server.close();
}
