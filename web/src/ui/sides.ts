import type { Side } from "../core";

export const SIDES: readonly Side[] = ["client", "server"];
