//! A published key, with its terms and perhaps a signature.

use crate::keys::{PublicKey, Suite};
use crate::rules::{Failure, Rule};
use crypto::{PrivateKey, SignatureAlg, Verification};
use wire::Writer;

pub(super) const TERMS_LEN: usize = 14;
const CONTEXT: &[u8] = b"HTTPCrypt key v1\0";
const SPLIT_KEYS: u8 = 1;
/// How far a client's clock may be behind the server's.
const CLOCK_SKEW_SECONDS: u64 = 300;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Announcement {
    pub key: PublicKey,
    /// Seconds since 1970.
    pub issued: u64,
    /// Seconds until the key is erased. Zero for a static key.
    pub lifetime: u32,
    pub splits_keys: bool,
    pub signature: Option<[u8; 64]>,
}

pub(super) fn malformed(clause: impl std::fmt::Display) -> Failure {
    Rule::KeyRecord.fails(format!("The published key cannot be read: {clause}."))
}

impl Announcement {
    /// For a key that the client is given.
    pub fn unsigned_static(key: PublicKey, splits_keys: bool) -> Self {
        Self { key, issued: 0, lifetime: 0, splits_keys, signature: None }
    }

    pub(super) fn terms(&self) -> Vec<u8> {
        let suite = if self.key.suite == Suite::X25519 { 1 } else { 2 };
        let flags = if self.splits_keys { SPLIT_KEYS } else { 0 };
        Writer::new().uint(8, self.issued).uint(4, self.lifetime.into()).bytes(&[suite, flags]).finish()
    }

    pub(super) fn signature_bytes(&self) -> &[u8] {
        self.signature.as_ref().map_or(&[], |signature| signature)
    }

    pub(super) fn from_parts(terms: &[u8], key: &[u8], signature: &[u8]) -> Result<Self, Failure> {
        let number = |bytes: &[u8]| bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let (Ok(terms), Ok(bytes)) = (<[u8; TERMS_LEN]>::try_from(terms), key.try_into()) else {
            return Err(malformed("it is cut short"));
        };
        let suite = match terms[12..] {
            [1, 0 | SPLIT_KEYS] => Suite::X25519,
            [2, 0 | SPLIT_KEYS] => Suite::P256,
            _ => return Err(malformed(format!("suite {} with flags {} is unknown", terms[12], terms[13]))),
        };
        let signature = (!signature.is_empty()).then(|| signature.try_into());
        Ok(Self {
            key: PublicKey { suite, bytes },
            issued: number(&terms[..8]),
            lifetime: number(&terms[8..12]) as u32,
            splits_keys: terms[13] == SPLIT_KEYS,
            signature: signature.transpose().map_err(|_| malformed("its signature is not 64 bytes"))?,
        })
    }

    fn signed_bytes(&self, host: &str) -> Vec<u8> {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        Writer::new().bytes(CONTEXT).opaque(1, host.as_bytes()).bytes(&self.key.bytes).bytes(&self.terms()).finish()
    }

    /// With an Ed25519 key.
    pub fn signed(self, host: &str, signer: &PrivateKey) -> Self {
        Self {
            signature: signer.sign(&self.signed_bytes(host)).and_then(|signature| signature.try_into().ok()),
            ..self
        }
    }

    /// None for a static key.
    pub fn expiry(&self) -> Option<u64> {
        (self.lifetime > 0).then(|| self.issued.saturating_add(self.lifetime.into()))
    }

    /// Without a signing key to trust, any current key is taken: the encryption is opportunistic.
    pub fn check(&self, host: &str, signer: Option<&crypto::PublicKey>, now: u64) -> Result<(), Failure> {
        let verifies = |signer: &crypto::PublicKey| {
            signer.verify(SignatureAlg::Ed25519, &self.signed_bytes(host), self.signature_bytes())
                == Verification::Valid
        };
        Err(Rule::KeyTrust.fails(match signer {
            Some(_) if self.signature.is_none() => "The published key is not signed.".to_owned(),
            Some(signer) if !verifies(signer) => {
                format!("The published key's signature is not the trusted key's, for {host}.")
            }
            _ if self.expiry().is_some_and(|expiry| expiry <= now) => "The published key's life is over.".to_owned(),
            _ if self.issued > now.saturating_add(CLOCK_SKEW_SECONDS) => {
                "The published key is dated in the future.".to_owned()
            }
            _ => return Ok(()),
        }))
    }

    pub fn check_is_signed(&self) -> Result<(), Failure> {
        self.signature
            .map(drop)
            .ok_or_else(|| Rule::UnsignedKey.fails("The key is not signed, so the encryption is opportunistic."))
    }

    /// By the start of its id.
    pub fn short_name(&self) -> String {
        format!("key {}", wire::text::hex(&self.key.id(crate::Profile::Paper)[..4]))
    }

    /// One line for people.
    pub fn describe(&self) -> String {
        let life = if self.lifetime == 0 { "static".to_owned() } else { format!("lives {} s", self.lifetime) };
        format!("{} ({}, {life})", self.short_name(), if self.signature.is_some() { "signed" } else { "unsigned" })
    }
}
