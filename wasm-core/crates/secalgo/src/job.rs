//! One call of a primitive, which either back end can answer.

use crate::{Key, Labels};
use crypto::HashAlg;

/// None where the primitive fails. A verification that holds gives no bytes, and a new key gives its members.
pub type Answer = Option<Vec<Vec<u8>>>;

#[derive(Clone, Copy)]
pub struct Sealing<'a> {
    pub key: &'a Key,
    /// Empty for RSA.
    pub iv: &'a [u8],
    pub associated: &'a [u8],
    pub data: &'a [u8],
}

#[derive(Clone, Copy)]
pub enum Job<'a> {
    Generate(Labels),
    Encrypt(Sealing<'a>),
    Decrypt(Sealing<'a>),
    Sign {
        key: &'a Key,
        data: &'a [u8],
    },
    Verify {
        key: &'a Key,
        data: &'a [u8],
        signature: &'a [u8],
    },
    Digest {
        hash: HashAlg,
        data: &'a [u8],
    },
    Agree {
        own: &'a Key,
        peer: &'a Key,
    },
    /// HKDF, with no salt.
    Derive {
        labels: Labels,
        secret: &'a [u8],
        info: &'a [u8],
    },
}
