import init from "../pkg/oracle.js";
import { CoreEngine } from "./engine.js";
import { exposeCalls } from "./expose.js";
import { type FromHelper, type Thread, helperOn } from "./helper.js";
import { webPlatform } from "./platform.js";

function startThread(hear: (message: FromHelper) => void): Thread {
  const worker = new Worker(new URL("./helper.worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("message", ({ data }: MessageEvent<FromHelper>) => hear(data));
  worker.addEventListener("error", (event) => {
    // Left alone, it would be taken for a failure of this worker too.
    event.preventDefault();
    hear(event.message || "it could not be started");
  });
  return { post: (message) => worker.postMessage(message), stop: () => worker.terminate() };
}

async function start(): Promise<CoreEngine[]> {
  const response = await fetch(new URL("../pkg/oracle_bg.wasm", import.meta.url));
  // Some hosts send the file with a type that the streaming compiler refuses.
  const module = await (response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer()));
  const { memory } = await init({ module_or_path: module });
  const startHelper = () => helperOn(startThread, module);
  return [new CoreEngine(memory, { platform: webPlatform(), cores: navigator.hardwareConcurrency, startHelper })];
}

exposeCalls(start());
