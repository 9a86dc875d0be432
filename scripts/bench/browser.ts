// Times the built app in Chromium, from the moment it is given the files to the last verdict.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { serve } from "../../cli/serve.ts";
import { findChromium } from "../lib/chromium.mjs";
import { ROOT } from "../lib/project.mjs";
import type { Workload } from "./commands.ts";

const PATIENCE_MS = 120_000;

export async function withBrowser<T>(
  use: (timeApp: (workload: Workload) => Promise<number>) => Promise<T>,
): Promise<T> {
  const server = await serve(join(ROOT, "dist/web"), 0);
  try {
    const browser = await chromium.launch({ executablePath: findChromium() });
    try {
      return await use(async ({ capturePath, keylogPath, connections }) => {
        const page = await browser.newPage();
        await page.goto(server.url);
        const input = page.getByTestId("file-input");
        await input.waitFor({ state: "attached" });
        const start = performance.now();
        await input.setInputFiles([capturePath, keylogPath]);
        const done = '[data-testid="overview"][data-state="done"]';
        await page.waitForFunction((selector) => document.querySelector(selector) !== null, done, {
          polling: 10,
          timeout: PATIENCE_MS,
        });
        const seconds = (performance.now() - start) / 1000;
        const conforming = await page.locator(done).getAttribute("data-conforms");
        if (Number(conforming) !== connections)
          throw new Error(`the app read ${conforming} of ${connections} downloads`);
        await page.close();
        return seconds;
      });
    } finally {
      await browser.close();
    }
  } finally {
    await server.close();
  }
}
