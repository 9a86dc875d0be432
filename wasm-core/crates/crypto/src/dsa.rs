//! DSA verification (FIPS 186-4 section 4.7) for any sizes of p and q, not only the approved pairs.

use num_bigint::BigUint;

use crate::Verification;
use crate::integer::{big, bit_len, exponentiation_is_affordable, split_der_signature};
use crate::montgomery;

const MAX_P_BITS: usize = 16384;

pub(crate) struct Key<'a> {
    pub p: &'a [u8],
    pub q: &'a [u8],
    pub g: &'a [u8],
    pub y: &'a [u8],
}

impl Key<'_> {
    pub fn verify(&self, digest: &[u8], signature: &[u8]) -> Verification {
        self.verify_pair(digest, split_der_signature(signature))
    }

    /// SSL 3.0 left the encoding open, and Netscape's stacks send r and s as 20 bytes each.
    pub fn verify_der_or_bare(&self, digest: &[u8], signature: &[u8]) -> Verification {
        let bare = (signature.len() == 40).then(|| signature.split_at(20));
        self.verify_pair(digest, split_der_signature(signature).or(bare))
    }

    fn verify_pair(&self, digest: &[u8], pair: Option<(&[u8], &[u8])>) -> Verification {
        let [p_bits, q_bits, g_bits, y_bits] = [self.p, self.q, self.g, self.y].map(bit_len);
        if p_bits == 0 || q_bits == 0 || g_bits == 0 {
            return Verification::Unsupported("the DSA key inherits its parameters from its issuer");
        }
        let longest = p_bits.max(q_bits).max(g_bits).max(y_bits);
        if longest > MAX_P_BITS || !exponentiation_is_affordable(longest, q_bits) {
            return Verification::Unsupported("the DSA key is too long");
        }
        Verification::valid_if(pair.and_then(|(r, s)| self.equation_holds(digest, big(r), big(s))) == Some(true))
    }

    fn equation_holds(&self, digest: &[u8], r: BigUint, s: BigUint) -> Option<bool> {
        let [p, q, g, y] = [self.p, self.q, self.g, self.y].map(big);
        if [&r, &s].iter().any(|&value| *value == BigUint::ZERO || *value >= q) {
            return None;
        }
        let leftmost_bits = big(digest) >> (8 * digest.len()).saturating_sub(bit_len(self.q));
        let inverse = s.modinv(&q)?;
        let g_part = montgomery::power(&g, &(leftmost_bits * &inverse % &q), &p);
        let y_part = montgomery::power(&y, &(&r * &inverse % &q), &p);
        Some(g_part * y_part % &p % &q == r)
    }
}
