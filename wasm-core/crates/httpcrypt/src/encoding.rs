//! The two text encodings: unpadded base64url for the paper's profile, and Rspamd's base32.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

const BASE32: &[u8; 32] = b"ybndrfg8ejkmcpqxot1uwisza345h769";

pub fn base64(bytes: &[u8]) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}

pub fn from_base64(text: &[u8]) -> Option<Vec<u8>> {
    URL_SAFE_NO_PAD.decode(text).ok()
}

/// The alphabet is that of z-base-32, but the bytes are one little-endian number, written from its lowest bits up.
pub fn base32(bytes: &[u8]) -> String {
    let byte = |at: usize| u16::from(bytes.get(at).copied().unwrap_or(0));
    let group = |bit: usize| (byte(bit / 8) | byte(bit / 8 + 1) << 8) >> (bit % 8) & 31;
    (0..8 * bytes.len()).step_by(5).map(|bit| char::from(BASE32[usize::from(group(bit))])).collect()
}

pub fn from_base32(text: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, mut held, mut bits) = (Vec::new(), 0, 0);
    for letter in text {
        held |= BASE32.iter().position(|known| *known == letter.to_ascii_lowercase())? << bits;
        bits += 5;
        if bits >= 8 {
            bytes.push(held as u8);
            (held, bits) = (held >> 8, bits - 8);
        }
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn base32_is_that_of_rspamd() {
        for (bytes, text) in [(&[1][..], "by"), (b"hello", "em3ags7p"), (&[8, 0x50, 0x4b, 0x71, 0x3a], "eywswaj8")] {
            assert_eq!(base32(bytes), text);
            assert_eq!(from_base32(text.as_bytes()).as_deref(), Some(bytes));
        }
        assert_eq!(from_base32(b"l0v2"), None);
    }
}
