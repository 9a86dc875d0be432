export type { Flip, Goal, Prize, RoleReport, ScriptMessage, ScriptReport } from "../../pkg/secalgo.js";
export type { SyntaxFault } from "./prepare.js";
