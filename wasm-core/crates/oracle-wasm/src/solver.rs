//! Solves a batch of jobs, in any thread.

use js_sys::{Array, Uint8Array};
use lab::{Batch, BatchSolver};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const PLATFORM_TYPES: &str = r#"
/** A signature in WebCrypto's terms. The key is an uncompressed point, or an RSA modulus whose exponent is 65537. */
export type CommonClaim = [
    scheme: "RSASSA-PKCS1-v1_5" | "RSA-PSS" | "ECDSA",
    hashBits: number,
    curve: string | undefined,
    key: Uint8Array<ArrayBuffer>,
    message: Uint8Array<ArrayBuffer>,
    signature: Uint8Array<ArrayBuffer>,
];

/** AES-GCM with a 16-byte tag. It must not keep its arguments, and gives undefined when the tag is wrong. */
export interface GcmOpener {
    open(key: Uint8Array, nonce: Uint8Array, aad: Uint8Array, sealed: Uint8Array): Uint8Array | undefined;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "GcmOpener")]
    pub type GcmOpener;

    #[wasm_bindgen(method)]
    fn open(this: &GcmOpener, key: &[u8], nonce: &[u8], aad: &[u8], sealed: &[u8]) -> Option<Vec<u8>>;
}

#[wasm_bindgen]
pub struct Solver(BatchSolver);

#[wasm_bindgen]
impl Solver {
    #[wasm_bindgen(constructor)]
    pub fn new(jobs: Vec<u8>, platform: Option<GcmOpener>) -> Self {
        let open = |[key, nonce, aad, sealed]: [&[u8]; 4]| platform.as_ref()?.open(key, nonce, aad, sealed);
        Self(BatchSolver::new(&Batch(jobs), &open))
    }

    /// Each signature, where the platform may be asked about it.
    #[wasm_bindgen(unchecked_return_type = "(CommonClaim | undefined)[]")]
    pub fn claims(&self) -> Array {
        let claims = self.0.claims().map(|claim| {
            let form = claim.common_form()?;
            let terms =
                [form.scheme.into(), (8 * form.hash.size()).into(), form.curve.map(|curve| curve.name()).into()];
            let bytes = [form.key, &claim.message, &form.signature].map(|bytes| Uint8Array::from(bytes).into());
            Some(terms.into_iter().chain(bytes).collect::<Vec<JsValue>>().into_iter().collect::<Array>())
        });
        claims.map(JsValue::from).collect()
    }

    /// Takes a 1 for each of `claims` that the platform found valid.
    pub fn finish(self, vouched: &[u8]) -> Vec<u8> {
        self.0.finish(|index| vouched.get(index) == Some(&1)).0
    }
}
