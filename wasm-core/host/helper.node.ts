import { parentPort } from "node:worker_threads";
import { serveJobs } from "./helper.js";
import { nodePlatform } from "./platform.node.js";

parentPort?.on(
  "message",
  serveJobs(nodePlatform, (message, transfer) => parentPort?.postMessage(message, transfer)),
);
