//! The AEAD of RFC 8439 section 2.8, over our own kernels.

use crate::aead::Construction;
use crate::chacha20::KeyStream;
use crate::poly1305::Poly1305;

pub(crate) struct ChaCha20Poly1305 {
    key: [u8; 32],
}

impl ChaCha20Poly1305 {
    pub fn new(key: [u8; 32]) -> Self {
        Self { key }
    }
}

fn compute_tag(mac_key: &[u8; 32], aad: &[u8], ciphertext: &[u8]) -> [u8; 16] {
    let lengths = aad.len() as u128 | (ciphertext.len() as u128) << 64;
    let mut mac = Poly1305::new(mac_key);
    mac.update_padded(aad);
    mac.update_padded(ciphertext);
    mac.update_padded(&lengths.to_le_bytes());
    mac.finish()
}

impl Construction for ChaCha20Poly1305 {
    fn open(&self, nonce: &[u8; 12], aad: &[u8], ciphertext: &[u8], tag: &[u8]) -> Option<Vec<u8>> {
        let (mut stream, [mac_key, _]) = KeyStream::new(&self.key, nonce);
        let expected = compute_tag(&mac_key, aad, ciphertext);
        if u128::from_le_bytes(expected) != u128::from_le_bytes(tag.try_into().ok()?) {
            return None;
        }
        let mut plain = ciphertext.to_vec();
        stream.apply(&mut plain);
        Some(plain)
    }

    fn seal(&self, nonce: &[u8; 12], aad: &[u8], buffer: &mut Vec<u8>) {
        let (mut stream, [mac_key, _]) = KeyStream::new(&self.key, nonce);
        stream.apply(buffer);
        let tag = compute_tag(&mac_key, aad, buffer);
        buffer.extend_from_slice(&tag);
    }
}
