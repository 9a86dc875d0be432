import type { Scenario } from "../scenario.ts";
import { failures } from "./failures.ts";
import { tls12Scenarios } from "./tls12.ts";
import { tls13Scenarios } from "./tls13.ts";

export const scenarios: Scenario[] = [...tls13Scenarios, ...tls12Scenarios, ...failures];
