import init from "../pkg/wasm.js";
import { certificates } from "./certificates.js";
import { cost } from "./cost.js";
import { exposeCalls } from "./expose.js";
import { live } from "./live.js";

exposeCalls(init().then(() => [certificates, live, cost]));
