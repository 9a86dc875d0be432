//! Key pairs, their ids, and the key that two of them share.

use crate::envelope::Profile;
use crate::rules::{Failure, Rule};
use crypto::{BoxCipher, Cryptobox, Curve, Ephemeral, Generator, Group, hchacha20};
use serde::{Deserialize, Serialize};
use wire::Side;
use zeroize::Zeroizing;

/// A key's suite is published with it. Nothing is negotiated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    /// With XChaCha20 and Poly1305.
    #[default]
    X25519,
    /// With AES-256-GCM. A public key is the x coordinate alone.
    P256,
}

impl Suite {
    fn group(self) -> Group {
        match self {
            Self::X25519 => Group::X25519,
            Self::P256 => Group::Curve(Curve::P256),
        }
    }

    pub fn group_name(self) -> &'static str {
        if self == Self::X25519 { "x25519" } else { "secp256r1" }
    }

    pub fn cipher_name(self) -> &'static str {
        if self == Self::X25519 { "XChaCha20-Poly1305" } else { "AES-256-GCM" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey {
    pub suite: Suite,
    pub bytes: [u8; 32],
}

impl PublicKey {
    /// As much of the id as the wire carries.
    pub fn id(&self, profile: Profile) -> Vec<u8> {
        match profile {
            Profile::Paper => crypto::sha3_256(&self.bytes)[..profile.id_len()].to_vec(),
            Profile::Rspamd => crypto::blake2b_512(&self.bytes)[..profile.id_len()].to_vec(),
        }
    }
}

#[derive(Clone)]
pub struct KeyPair {
    pub public: PublicKey,
    pub(crate) secret: Zeroizing<[u8; 32]>,
}

impl KeyPair {
    pub fn generate(suite: Suite, generator: &mut Generator) -> Self {
        loop {
            if let Some(pair) = Self::from_secret(suite, generator.array()) {
                return pair;
            }
        }
    }

    /// None for a P-256 scalar that is zero or too large.
    pub fn from_secret(suite: Suite, secret: [u8; 32]) -> Option<Self> {
        let point = suite.group().with_secret(secret.to_vec())?.public;
        let bytes = *point[usize::from(suite == Suite::P256)..].first_chunk()?;
        Some(Self { public: PublicKey { suite, bytes }, secret: Zeroizing::new(secret) })
    }

    /// The raw Diffie-Hellman result.
    pub(crate) fn multiply(&self, peer: &[u8; 32]) -> Result<[u8; 32], Failure> {
        let suite = self.public.suite;
        let (point, why) = match suite {
            Suite::X25519 => (Some(peer.to_vec()), "has small order, so the shared secret is all zeros"),
            Suite::P256 => (crypto::point_with_x(Curve::P256, peer), "is not on the curve"),
        };
        let own = Ephemeral { group: suite.group(), secret: self.secret.to_vec(), public: Vec::new() };
        let product = point.and_then(|point| own.agree(&point)?.try_into().ok());
        drop(Zeroizing::new(own.secret));
        product.ok_or_else(|| Rule::WeakKey.fails(format!("The public key {why}.")))
    }

    pub(crate) fn agree(&self, peer: &[u8; 32]) -> Result<SharedKey, Failure> {
        Ok(SharedKey::of_product(self.public.suite, &self.multiply(peer)?))
    }
}

/// K.
#[derive(Clone)]
pub(crate) struct SharedKey {
    pub suite: Suite,
    pub bytes: Zeroizing<[u8; 32]>,
}

impl SharedKey {
    pub fn of_product(suite: Suite, product: &[u8; 32]) -> Self {
        Self { suite, bytes: Zeroizing::new(hchacha20(product, &[0; 16])) }
    }

    /// With split keys each direction has its own, so that nothing can be reflected.
    pub fn key_of(&self, sender: Side, is_split: bool) -> [u8; 32] {
        match sender {
            _ if !is_split => *self.bytes,
            Side::Client => hchacha20(&self.bytes, b"httpcrypt client"),
            Side::Server => hchacha20(&self.bytes, b"httpcrypt server"),
        }
    }

    pub fn cryptobox(&self, sender: Side, is_split: bool) -> Cryptobox {
        let cipher = if self.suite == Suite::X25519 { BoxCipher::XChaCha20Poly1305 } else { BoxCipher::Aes256Gcm };
        Cryptobox::new(cipher, self.key_of(sender, is_split))
    }
}
