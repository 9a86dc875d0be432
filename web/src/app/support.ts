const SIMD_PROBE = [
  [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0], // magic and version
  [1, 5, 1, 0x60, 0, 1, 0x7b], // one type: () -> v128
  [3, 2, 1, 0], // one function of that type
  [10, 8, 1, 6, 0, 0x41, 0, 0xfd, 0x0f, 0x0b], // its body: i32.const 0, i8x16.splat
].flat();

export function supportsWasmSimd(): boolean {
  return typeof WebAssembly === "object" && WebAssembly.validate(Uint8Array.from(SIMD_PROBE));
}
