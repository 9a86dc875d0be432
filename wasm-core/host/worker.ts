import { expose } from "comlink";
import init from "../pkg/wasm.js";
import { certificates } from "./certificates.js";
import { cost } from "./cost.js";
import { CoreEngine } from "./engine.js";
import { live } from "./live.js";
import { webCryptoBackend } from "./offload.js";

const ready = init().then(({ memory }) => new CoreEngine(memory, { gcm: webCryptoBackend() }));

type Method = (...args: unknown[]) => Promise<unknown>;

/** Exposed at once, so that no call is lost while the module loads. */
async function call(method: string, ...args: unknown[]): Promise<unknown> {
  const engine = await ready;
  const owner = [certificates, live, cost].find((calls) => method in calls) ?? engine;
  return (owner as unknown as Record<string, Method | undefined>)[method]?.(...args);
}

expose(call);
