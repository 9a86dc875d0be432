import { type ToHelper, serveJobs } from "./helper.js";
import { webPlatform } from "./platform.js";

const hear = serveJobs(webPlatform(), (message, transfer) => postMessage(message, { transfer }));
addEventListener("message", ({ data }: MessageEvent<ToHelper>) => hear(data));
