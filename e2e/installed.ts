// The package as a user has it: installed in an empty folder, far from the checkout and its node_modules.
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { whileServing } from "./command.js";
import { driveInspect, expect, inProject, test, trace } from "./lab.js";

const [CAPTURE, KEYLOG] = ["pcap", "keys"].map((end) => trace(`openssl/tls13-basic.${end}`));

/** What `npm test` put in the environment speaks of the checkout. */
const USERS_ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package_|lifecycle_|command|config_local_prefix)/.test(name)),
);

export async function outputOf(program, args, cwd, env = USERS_ENVIRONMENT) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((failure) => {
    throw new Error(failure.message + failure.stdout);
  });
  return stdout;
}

const PROGRAM = `
import { check, InputError, type Report, type Verdict } from "handshake-lab";
import { decrypt, encrypt, keygen } from "handshake-lab/secalgo";
declare const console: { log(text: string): void };

const report: Report = await check(${JSON.stringify(CAPTURE)}, { keylog: [${JSON.stringify(KEYLOG)}] });
const verdict: Verdict | undefined = report.connections[0]?.verdict;
const code = await check("absent.pcap").catch((error: unknown) => error instanceof InputError && error.code);
const key = keygen("shared");
console.log(JSON.stringify([verdict, code, decrypt(encrypt("text", key), key)]));

// Types that had decayed to "any" would let these pass.
export async function mistakes() {
  // @ts-expect-error
  await check("a.pcap", { keylogs: "a.keys" });
  // @ts-expect-error
  const frames: string = report.frames;
  // @ts-expect-error
  encrypt("text", frames);
}
`;

/** Neither the DOM's types nor Node's are at hand, and the package's own declarations are checked too. */
const STRICTEST = {
  strict: true,
  exactOptionalPropertyTypes: true,
  skipLibCheck: false,
  module: "nodenext",
  target: "es2022",
  lib: ["es2022"],
  types: [],
};

/** `install` is given an empty project's folder, and puts the package in it. */
export function testInstalled(install) {
  let folder;
  const inPackage = (path) => join(folder, "node_modules/handshake-lab", path);
  const command = () => join(folder, "node_modules/.bin/handshake-lab");
  /** With no cargo, compiler or other tool on PATH. */
  const withNodeAlone = (program, args) => outputOf(program, args, folder, { PATH: dirname(process.execPath) });

  test.beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "handshake-lab-"));
    writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
    await install(folder);
  });
  test.afterAll(() => rmSync(folder, { recursive: true }));

  test("it brings no other package and no sources, but the notices of what it bundles", () => {
    expect(readdirSync(join(folder, "node_modules")).filter((name) => name[0] !== ".")).toEqual(["handshake-lab"]);
    expect(readdirSync(inPackage(".")).sort()).toEqual(["LICENSE", "README.md", "dist", "docs", "package.json"]);

    const [app, cli] = ["web", "cli"].map((part) => readFileSync(inPackage(`dist/${part}/licences.txt`), "utf8"));
    const listed = (notices, kind) =>
      [...notices.matchAll(RegExp(`^(\\S+) \\S+ \\(${kind}\\)`, "gm"))].map((m) => m[1]);
    // One each from the page, a room that loads later, a worker and the service worker.
    const inApp = ["react-dom", "@codemirror/view", "quickjs-emscripten-core", "workbox-core"];
    expect(listed(app, "npm")).toEqual(expect.arrayContaining(inApp));
    expect(listed(cli, "npm")).toEqual(expect.arrayContaining(["commander", "sirv", "sucrase"]));
    for (const notices of [app, cli]) {
      expect(listed(notices, "crate")).toEqual(expect.arrayContaining(["ring", "rsa", "wasm-bindgen"]));
      expect(notices).toContain("Fabrice Bellard");
      expect(notices).toContain("Brian Smith");
    }
  });

  test("its command judges a capture and runs a scenario", async () => {
    const json = async (...args) => JSON.parse(await withNodeAlone(command(), [...args, "--json"]));
    expect((await json("check", CAPTURE, "--keylog", KEYLOG)).connections).toMatchObject([{ verdict: "conforms" }]);
    for (const name of ["renegotiation", "ns-pk"]) expect((await json("run", name)).outcome).toBe("completed");
  });

  test("it serves the app, which judges a capture", ({ page }) =>
    whileServing(command(), async (origin) => {
      const lab = driveInspect(page);
      await page.goto(origin);
      await lab.add(CAPTURE, KEYLOG);
      await lab.expectVerdict("Conforms");
      await lab.expectStep("ClientHello");
    }));

  test("a strict tsc accepts a use of its exports, which then runs", async () => {
    writeFileSync(join(folder, "program.ts"), PROGRAM);
    writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions: STRICTEST }));
    await withNodeAlone(process.execPath, [inProject("node_modules/typescript/bin/tsc")]);
    const printed = await withNodeAlone(process.execPath, ["program.js"]);
    expect(JSON.parse(printed)).toEqual(["conforms", "unreadable", "text"]);
    const schema = createRequire(join(folder, "program.js"))("handshake-lab/check.schema.json");
    expect(schema.required).toContain("connections");
  });
}
