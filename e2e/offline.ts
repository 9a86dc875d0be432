// Copies of the built app, on a server that a test can really stop. Its tests run with service workers allowed.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serve } from "../cli/serve.js";
import { test as base, expect, inProject } from "./lab.js";

export const offlineStatus = (page) => page.getByTestId("offline-status");
export const expectReadyOffline = (page) => expect(offlineStatus(page)).toHaveText("Ready offline");

/** Visits the app once, waits until it is saved, and stops the server. The page is not reloaded. */
export async function goOffline(page, host, url = host.url) {
  await page.goto(url);
  await expectReadyOffline(page);
  await host.stop();
}

const knock = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy() && "open"));
    socket.on("error", ({ code }) => resolve(code));
  });

export const test = base.extend({
  serviceWorkers: "allow",

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  host: async ({}, use) => {
    const root = mkdtempSync(join(tmpdir(), "handshake-lab-"));
    cpSync(inProject("dist/web"), root, { recursive: true });
    let server = await serve(root, 0);
    const { url } = server;
    await use({
      url,
      /** The folder that is served, for a test to alter. */
      root,
      /** Adds a copy of the app under a path such as "talks/lab/", and gives its address. */
      copyTo(path) {
        cpSync(inProject("dist/web"), join(root, path), { recursive: true });
        return url + path;
      },
      async stop() {
        await base.step("stop the server", () => server.close(), { timeout: 20_000 });
        server = undefined;
        // Another test's server may have taken the port since, so only its being free at some moment is asked for.
        await expect.poll(() => knock(Number(new URL(url).port))).toBe("ECONNREFUSED");
      },
      async restart() {
        server = await serve(root, Number(new URL(url).port));
      },
    });
    await server?.close();
    rmSync(root, { recursive: true });
  },
});
