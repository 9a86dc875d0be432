//! HTTPCrypt's secret-key box: a 24-byte nonce, a detached tag, and a text that is changed in place.
//!
//! No stock AEAD is the XChaCha20 form. Its text starts at key stream byte 64, as in RFC 8439, but its tag covers the
//! bare ciphertext, with no padding and no lengths, as in NaCl.

use crate::chacha20::{KeyStream, hchacha20};
use crate::poly1305::Poly1305;
use crate::{Aead, AeadAlg, are_equal, meter};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxCipher {
    XChaCha20Poly1305,
    /// Under the same subkey and short nonce that XChaCha20 would use.
    Aes256Gcm,
}

/// Which half of key stream block 0 keys Poly1305. With a prefix it is the second, so that a tag over a prefix and a
/// text never verifies as one over a longer text. GCM keeps them apart by itself.
pub type OneTimeKey = [u8; 32];

#[derive(Clone)]
pub struct Cryptobox {
    cipher: BoxCipher,
    key: [u8; 32],
}

impl Cryptobox {
    pub fn new(cipher: BoxCipher, key: [u8; 32]) -> Self {
        Self { cipher, key }
    }

    pub fn subkey(&self, nonce: &[u8; 24]) -> [u8; 32] {
        hchacha20(&self.key, &nonce.as_chunks().0[0])
    }

    /// None for GCM.
    pub fn one_time_key(&self, nonce: &[u8; 24], prefix: &[u8]) -> Option<OneTimeKey> {
        (self.cipher == BoxCipher::XChaCha20Poly1305).then(|| self.stream(nonce, prefix).1)
    }

    fn stream(&self, nonce: &[u8; 24], prefix: &[u8]) -> (KeyStream, OneTimeKey) {
        let (stream, halves) = KeyStream::new(&self.subkey(nonce), &short_nonce(nonce));
        (stream, halves[usize::from(!prefix.is_empty())])
    }

    fn gcm(&self, nonce: &[u8; 24]) -> Option<Aead> {
        (self.cipher == BoxCipher::Aes256Gcm).then(|| Aead::new(AeadAlg::AesGcm, &self.subkey(nonce)))?
    }

    /// Encrypts the buffers as one text. The tag also covers `prefix`, which may be empty.
    pub fn seal(&self, nonce: &[u8; 24], prefix: &[u8], buffers: &mut [&mut [u8]]) -> [u8; 16] {
        if let Some(gcm) = self.gcm(nonce) {
            let sealed = gcm.seal(&short_nonce(nonce), prefix, &buffers.concat());
            scatter(&sealed, buffers);
            return sealed.last_chunk().copied().unwrap_or_default();
        }
        count("seal", buffers);
        let (mut stream, key) = self.stream(nonce, prefix);
        buffers.iter_mut().for_each(|buffer| stream.apply(buffer));
        tag_of(&key, prefix, buffers)
    }

    /// Decrypts the buffers if the tag is right, and else leaves them as they were.
    #[must_use]
    pub fn open(&self, nonce: &[u8; 24], prefix: &[u8], buffers: &mut [&mut [u8]], tag: &[u8; 16]) -> bool {
        if let Some(gcm) = self.gcm(nonce) {
            let mut sealed = buffers.concat();
            sealed.extend_from_slice(tag);
            return gcm.open(&short_nonce(nonce), prefix, &sealed).map(|plain| scatter(&plain, buffers)).is_some();
        }
        count("open", buffers);
        let (mut stream, key) = self.stream(nonce, prefix);
        let is_authentic = are_equal(&tag_of(&key, prefix, buffers), tag);
        if is_authentic {
            buffers.iter_mut().for_each(|buffer| stream.apply(buffer));
        }
        is_authentic
    }
}

/// It runs on the kernels of the stock AEAD, so it has that one's price.
fn count(function: &'static str, buffers: &[&mut [u8]]) {
    let bytes = buffers.iter().map(|buffer| buffer.len()).sum();
    meter::count(function, &|| AeadAlg::ChaCha20Poly1305.metered_name(32), 1, bytes);
}

/// The zeros stand where the original ChaCha20 has the high half of its block counter.
fn short_nonce(nonce: &[u8; 24]) -> [u8; 12] {
    let mut short = [0; 12];
    short[4..].copy_from_slice(&nonce[16..]);
    short
}

fn tag_of(key: &OneTimeKey, prefix: &[u8], buffers: &[&mut [u8]]) -> [u8; 16] {
    Poly1305::tag(key, std::iter::once(prefix).chain(buffers.iter().map(|buffer| &**buffer)))
}

fn scatter(mut bytes: &[u8], buffers: &mut [&mut [u8]]) {
    for buffer in buffers {
        let (part, rest) = bytes.split_at(buffer.len().min(bytes.len()));
        buffer[..part.len()].copy_from_slice(part);
        bytes = rest;
    }
}
