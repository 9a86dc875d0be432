//! The oracle's ciphers with no protocol around them, for the benchmark to time.

use crypto::{Aead, AeadAlg, BlockAlg, Cbc, HashAlg};
use wasm_bindgen::prelude::*;

use crate::missing;

fn aead(is_gcm: bool, key: &[u8]) -> Result<Aead, JsError> {
    let algorithm = if is_gcm { AeadAlg::AesGcm } else { AeadAlg::ChaCha20Poly1305 };
    Aead::for_recordings(algorithm, key).ok_or_else(|| missing("key of that length"))
}

/// AES-GCM or ChaCha20-Poly1305, with a nonce of zeros and no associated data.
#[wasm_bindgen]
pub struct BareAead(Aead);

#[wasm_bindgen]
impl BareAead {
    #[wasm_bindgen(constructor)]
    pub fn new(is_gcm: bool, key: &[u8]) -> Result<BareAead, JsError> {
        aead(is_gcm, key).map(Self)
    }

    pub fn open(&self, sealed: &[u8]) -> Option<Vec<u8>> {
        self.0.open(&[0; 12], &[], sealed)
    }

    pub fn authenticates(&self, sealed: &[u8]) -> bool {
        self.0.skim(&[0; 12], &[], sealed, None).is_some()
    }
}

/// The HMAC-SHA1 of what AES-CBC decrypts, with one key for both and an IV of zeros.
#[wasm_bindgen(js_name = bareCbcMac)]
pub fn bare_cbc_mac(key: &[u8], mut blocks: Vec<u8>) -> Option<Vec<u8>> {
    Cbc::new(BlockAlg::Aes, key)?.decrypt(&[0; 16], &mut blocks);
    Some(HashAlg::Sha1.hmac(key, &[&blocks]))
}
