import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { serve } from "./serve.js";

const folder = mkdtempSync(join(tmpdir(), "serve-"));
const root = join(folder, "web");
let server;

beforeAll(async () => {
  mkdirSync(root);
  writeFileSync(join(root, "index.html"), "<p>app</p>");
  writeFileSync(join(root, "core.wasm"), "\0asm");
  writeFileSync(join(root, "app.js"), "export {};");
  writeFileSync(join(folder, "web-private.txt"), "private");
  server = await serve(root, 0);
});

afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

// fetch would tidy the path before sending it.
const statusOf = (path, options = {}) =>
  new Promise((resolve, reject) => {
    request(server.url, { path, ...options }, (response) => resolve(response.resume().statusCode))
      .on("error", reject)
      .end();
  });

test("serves the page on loopback under a policy that allows its own origin alone", async () => {
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const response = await fetch(server.url);
  expect(await response.text()).toBe("<p>app</p>");
  expect(response.headers.get("content-security-policy")).toMatch(/default-src 'none'.*connect-src 'self';/);
});

test.each([
  ["core.wasm", "application/wasm"],
  ["app.js", "text/javascript"],
])("%s is served as %s", async (path, type) => {
  expect((await fetch(server.url + path)).headers.get("content-type")).toBe(type);
});

test.each(["/../web-private.txt", "/%2e%2e/web-private.txt", "/..%2fweb-private.txt", "/%00", "/%zz", "/absent"])(
  "%s is not found",
  async (path) => {
    expect(await statusOf(path)).toBe(404);
  },
);

test("a rebuilt service worker is never hidden by a cache", async () => {
  writeFileSync(join(root, "sw.js"), "// one");
  const { headers } = await fetch(`${server.url}sw.js`);
  expect(headers.get("cache-control")).toBe("no-cache");
  const revalidate = () => statusOf("/sw.js", { headers: { "if-none-match": headers.get("etag") } });
  expect(await revalidate()).toBe(304);
  writeFileSync(join(root, "sw.js"), "// another");
  expect(await revalidate()).toBe(200);
});

test("a backward range gets the whole file, and a POST is refused", async () => {
  expect(await statusOf("/app.js", { headers: { range: "bytes=5-2" } })).toBe(200);
  expect(await statusOf("/", { method: "POST" })).toBe(405);
});

test("names a port that is in use", async () => {
  const port = Number(new URL(server.url).port);
  await expect(serve(root, port)).rejects.toThrow(`Port ${port} is in use`);
});

test("says how to build a missing app", async () => {
  await expect(serve(folder, 0)).rejects.toThrow("npm run build");
});
