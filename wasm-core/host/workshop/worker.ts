import quickjsUrl from "@jitl/quickjs-wasmfile-release-sync/wasm?url";
import load from "../../pkg/secalgo.js";
import { exposeCalls } from "../expose.js";
import { prepare, type SyntaxFault } from "./prepare.js";
import { runScript, type RunOptions } from "./sandbox.js";

let loaded: Promise<[WebAssembly.Module, unknown]> | undefined;

const calls = {
  /** Runs none of the script. */
  diagnose(source: string): Promise<SyntaxFault | null> {
    const prepared = prepare(source);
    return Promise.resolve("fault" in prepared ? prepared.fault : null);
  },
  async run(source: string, options: RunOptions) {
    const compile = async () => WebAssembly.compile(await (await fetch(quickjsUrl)).arrayBuffer());
    const [quickjs] = await (loaded ??= Promise.all([compile(), load()]));
    return runScript(quickjs, source, options);
  },
};

export type WorkshopCalls = typeof calls;

exposeCalls(Promise.resolve([calls]));
