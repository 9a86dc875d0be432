import { connect, type Remote } from "../remote.js";
import type { WorkshopCalls } from "./worker.js";

export type RunningWorkshop = Remote<WorkshopCalls>;

export function startWorkshop(): RunningWorkshop {
  return connect(new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }));
}
