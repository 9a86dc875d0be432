//! The AEAD of RFC 8439 section 2.8, over our own kernels.

use crate::aead::Construction;
use crate::cbc::xor;
use crate::chacha20::{BATCH_LEN, BLOCK_LEN, ChaCha20};
use crate::poly1305::Poly1305;

pub(crate) struct ChaCha20Poly1305 {
    key: [u8; 32],
}

impl ChaCha20Poly1305 {
    pub fn new(key: [u8; 32]) -> Self {
        Self { key }
    }
}

/// The key stream of one message. Its first batch keys Poly1305 with block 0 and starts the text with the other three.
struct Message {
    first_batch: [u8; BATCH_LEN],
    rest: ChaCha20,
}

impl Message {
    fn new(key: &[u8; 32], nonce: &[u8; 12]) -> Self {
        let mut rest = ChaCha20::new(key, nonce);
        Self { first_batch: rest.next_batch(), rest }
    }

    fn mac_key(&self) -> [u8; 32] {
        self.first_batch.as_chunks().0[0]
    }

    fn apply(self, data: &mut [u8]) {
        let (start, rest) = data.split_at_mut(data.len().min(BATCH_LEN - BLOCK_LEN));
        xor(start, &self.first_batch[BLOCK_LEN..]);
        self.rest.finish(rest);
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
        let message = Message::new(&self.key, nonce);
        let expected = compute_tag(&message.mac_key(), aad, ciphertext);
        if u128::from_le_bytes(expected) != u128::from_le_bytes(tag.try_into().ok()?) {
            return None;
        }
        let mut plain = ciphertext.to_vec();
        message.apply(&mut plain);
        Some(plain)
    }

    fn seal(&self, nonce: &[u8; 12], aad: &[u8], buffer: &mut Vec<u8>) {
        let message = Message::new(&self.key, nonce);
        let mac_key = message.mac_key();
        message.apply(buffer);
        let tag = compute_tag(&mac_key, aad, buffer);
        buffer.extend_from_slice(&tag);
    }
}
