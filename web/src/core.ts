export type * from "../../wasm-core/host/api.js";
export type * from "../../wasm-core/host/workshop/api.js";
