//! Big-endian integers as keys and signatures carry them.

use num_bigint::BigUint;

pub fn without_leading_zeros(integer: &[u8]) -> &[u8] {
    &integer[integer.iter().take_while(|&&byte| byte == 0).count()..]
}

pub fn bit_len(integer: &[u8]) -> usize {
    let integer = without_leading_zeros(integer);
    integer.first().map_or(0, |first| integer.len().saturating_mul(8) - first.leading_zeros() as usize)
}

/// The integer in exactly `len` bytes, if it fits.
pub fn left_pad(integer: &[u8], len: usize) -> Option<Vec<u8>> {
    let integer = without_leading_zeros(integer);
    let mut padded = vec![0; len.checked_sub(integer.len())?];
    padded.extend_from_slice(integer);
    Some(padded)
}

pub(crate) fn big(integer: &[u8]) -> BigUint {
    BigUint::from_bytes_be(integer)
}

/// Bounds what a hostile key can cost: the work of one full 4096-bit exponentiation.
pub(crate) fn exponentiation_is_affordable(modulus_bits: usize, exponent_bits: usize) -> bool {
    (modulus_bits as u64).saturating_pow(2).saturating_mul(exponent_bits as u64) <= 4096u64.pow(3)
}

/// Splits the `SEQUENCE { r INTEGER, s INTEGER }` of DSA and ECDSA. TLS requires DER, so nothing looser is taken.
pub fn split_der_signature(signature: &[u8]) -> Option<(&[u8], &[u8])> {
    let (body, []) = der_element(0x30, signature)? else { return None };
    let (r, rest) = der_element(0x02, body)?;
    let (s, []) = der_element(0x02, rest)? else { return None };
    let is_minimal_and_positive = |integer: &[u8]| matches!(integer, [1..=0x7f, ..] | [0, 0x80..=0xff, ..]);
    (is_minimal_and_positive(r) && is_minimal_and_positive(s)).then_some((r, s))
}

fn der_element(tag: u8, bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    match bytes.strip_prefix(&[tag])? {
        [len @ 0..=0x7f, rest @ ..] | [0x81, len @ 0x80..=0xff, rest @ ..] => rest.split_at_checked(usize::from(*len)),
        [0x82, high @ 1..=0xff, low, rest @ ..] => rest.split_at_checked(u16::from_be_bytes([*high, *low]).into()),
        _ => None,
    }
}
