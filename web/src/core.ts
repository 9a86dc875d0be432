export type * from "../../wasm-core/host/api.js";
