//! Opening protected records, for every kind of cipher and every version.

use super::{HEADER_LEN, Layout};
use crate::codes::Version;
use crate::schedule::{TrafficKeys, legacy::ssl3_mac};
use crate::suite::{Bulk, Cipher};
use crypto::{Aead, AeadAlg, Cbc, HashAlg, Hmac, Rc4};

const TRUNCATED_MAC_LEN: usize = 10;

/// How an epoch's records are protected, apart from the keys.
#[derive(Clone, Copy, Debug)]
pub struct Scheme {
    pub version: Version,
    pub bulk: Bulk,
    pub hash: HashAlg,
    pub encrypt_then_mac: bool,
    pub truncated_mac: bool,
    pub deflate: bool,
}

impl Scheme {
    fn mac_len(&self) -> usize {
        if self.truncated_mac { TRUNCATED_MAC_LEN } else { self.hash.size() }
    }

    pub fn layout(&self) -> Layout {
        match self.bulk.cipher {
            Cipher::Aead(algorithm) => {
                let explicit = self.version < Version::TLS13 && algorithm != AeadAlg::ChaCha20Poly1305;
                Layout { prefix: if explicit { 8 } else { 0 }, suffix: algorithm.tag_len() }
            }
            Cipher::Cbc(block) => Layout {
                prefix: if self.version >= Version::TLS11 { block.block_len() } else { 0 },
                suffix: if self.encrypt_then_mac { self.mac_len() } else { 0 },
            },
            Cipher::Null | Cipher::IntegrityOnly => Layout { prefix: 0, suffix: self.mac_len() },
            Cipher::Rc4 => Layout::default(),
        }
    }
}

/// One guess at an epoch's keys.
#[derive(Clone, Debug)]
pub struct Keys {
    pub scheme: Scheme,
    /// The traffic secret in TLS 1.3, and the master secret before.
    pub secret: Vec<u8>,
    pub origin: &'static str,
    pub traffic: TrafficKeys,
}

/// The arguments of one AEAD call. The sealed bytes run from `start` to the record's end.
pub struct AeadInput {
    pub nonce: [u8; 12],
    pub aad: Vec<u8>,
    pub start: usize,
}

enum Engine {
    Aead(Aead),
    /// Before TLS 1.1 a record's IV is the last block of the record before it.
    Cbc {
        cipher: Cbc,
        block_len: usize,
        chained_iv: Vec<u8>,
    },
    Rc4(Box<Rc4>),
    Null,
    IntegrityOnly,
}

pub struct Protection {
    pub keys: Keys,
    engine: Box<Engine>,
    hmac: Option<Box<Hmac>>,
    /// The record that the chained IV came from, kept only under encrypt-then-MAC.
    previous: Option<Vec<u8>>,
}

fn xor_sequence(iv: &mut [u8], sequence: u64) {
    iv.iter_mut().rev().zip(sequence.to_le_bytes()).for_each(|(byte, mask)| *byte ^= mask);
}

impl Protection {
    pub fn new(keys: Keys) -> Option<Self> {
        let TrafficKeys { key, iv, mac_key } = &keys.traffic;
        let engine = match keys.scheme.bulk.cipher {
            Cipher::Aead(algorithm) => Engine::Aead(Aead::new(algorithm, key)?),
            Cipher::Cbc(block) => {
                Engine::Cbc { cipher: Cbc::new(block, key)?, block_len: block.block_len(), chained_iv: iv.clone() }
            }
            Cipher::Rc4 => Engine::Rc4(Box::new(Rc4::new(key)?)),
            Cipher::Null => Engine::Null,
            Cipher::IntegrityOnly => Engine::IntegrityOnly,
        };
        let has_hmac = !mac_key.is_empty() && keys.scheme.version > Version::SSL3;
        let hmac = has_hmac.then(|| Box::new(Hmac::new(keys.scheme.hash, mac_key)));
        Some(Self { keys, engine: Box::new(engine), hmac, previous: None })
    }

    pub fn aead_input(&self, sequence: u64, record: &[u8]) -> Option<AeadInput> {
        let Layout { prefix, suffix } = self.keys.scheme.layout();
        let start = HEADER_LEN + prefix;
        let length = record.len().checked_sub(start + suffix)?;
        let mut nonce: [u8; 12] = [&self.keys.traffic.iv, &record[HEADER_LEN..start]].concat().try_into().ok()?;
        if prefix == 0 {
            xor_sequence(&mut nonce, sequence);
        }
        let aad = match self.keys.scheme.version {
            Version::TLS13 => record[..HEADER_LEN].to_vec(),
            _ => [&sequence.to_be_bytes(), &record[..3], &(length as u16).to_be_bytes()].concat(),
        };
        Some(AeadInput { nonce, aad, start })
    }

    /// Authenticates and decrypts a whole record. It changes nothing, so that a failed guess costs nothing.
    pub fn open(&self, sequence: u64, record: &[u8]) -> Option<Vec<u8>> {
        let body = record.get(HEADER_LEN..)?;
        match &*self.engine {
            Engine::Aead(aead) => {
                let input = self.aead_input(sequence, record)?;
                aead.open(&input.nonce, &input.aad, &record[input.start..])
            }
            Engine::Cbc { chained_iv, .. } if self.keys.scheme.encrypt_then_mac => {
                let blocks = self.strip_mac(sequence, record, body.to_vec())?;
                // This MAC passes under a wrong IV too, which would garble the first block unnoticed.
                (chained_iv.is_empty() || self.follows_previous(sequence)).then(|| self.decrypt_blocks(&blocks))?
            }
            Engine::Cbc { .. } => self.strip_mac(sequence, record, self.decrypt_blocks(body)?),
            Engine::Rc4(state) => {
                let mut plain = body.to_vec();
                state.clone().apply(&mut plain);
                self.strip_mac(sequence, record, plain)
            }
            Engine::Null => self.strip_mac(sequence, record, body.to_vec()),
            Engine::IntegrityOnly => {
                let hash = self.keys.scheme.hash;
                let (signed, tag) = record.split_at(HEADER_LEN + body.len().checked_sub(hash.size())?);
                let mut nonce = self.keys.traffic.iv.clone();
                xor_sequence(&mut nonce, sequence);
                (hash.hmac(&self.keys.traffic.key, &[&nonce, signed]) == tag).then(|| signed[HEADER_LEN..].to_vec())
            }
        }
    }

    fn follows_previous(&self, sequence: u64) -> bool {
        match (sequence.checked_sub(1), &self.previous) {
            (Some(before), Some(record)) => self.strip_mac(before, record, record[HEADER_LEN..].to_vec()).is_some(),
            (before, previous) => before.is_none() && previous.is_none(),
        }
    }

    /// Moves the cipher's state past a record, whether or not it opened.
    pub fn advance(&mut self, record: &[u8]) {
        let end = record.len().saturating_sub(self.keys.scheme.layout().suffix);
        let body = record.get(HEADER_LEN..end).unwrap_or_default();
        match &mut *self.engine {
            Engine::Cbc { block_len, chained_iv, .. } if !chained_iv.is_empty() && body.len() >= *block_len => {
                *chained_iv = body[body.len() - *block_len..].to_vec();
                self.previous = self.keys.scheme.encrypt_then_mac.then(|| record.to_vec());
            }
            Engine::Rc4(state) => state.apply(&mut body.to_vec()),
            _ => {}
        }
    }

    fn decrypt_blocks(&self, body: &[u8]) -> Option<Vec<u8>> {
        let Engine::Cbc { cipher, block_len, chained_iv } = &*self.engine else { return None };
        let (iv, blocks) =
            if chained_iv.is_empty() { body.split_at_checked(*block_len)? } else { (&chained_iv[..], body) };
        if !blocks.len().is_multiple_of(*block_len) {
            return None;
        }
        let mut plain = blocks.to_vec();
        cipher.decrypt(iv, &mut plain);
        let padding = *plain.last()?;
        let length = plain.len().checked_sub(usize::from(padding) + 1)?;
        // SSL 3.0 leaves the padding's contents open, which is what POODLE exploits.
        let is_padded =
            self.keys.scheme.version == Version::SSL3 || plain[length..].iter().all(|&byte| byte == padding);
        plain.truncate(length);
        is_padded.then_some(plain)
    }

    fn strip_mac(&self, sequence: u64, record: &[u8], mut data: Vec<u8>) -> Option<Vec<u8>> {
        let length = data.len().checked_sub(self.keys.scheme.mac_len())?;
        let (covered, found) = data.split_at(length);
        let (sequence, length_bytes) = (sequence.to_be_bytes(), (length as u16).to_be_bytes());
        let expected = match &self.hmac {
            Some(hmac) => hmac.tag(&[&sequence, &record[..3], &length_bytes, covered]),
            None => {
                let parts = [&sequence, &record[..1], &length_bytes, covered];
                ssl3_mac(self.keys.scheme.hash, &self.keys.traffic.mac_key, &[], &parts)
            }
        };
        let is_authentic = expected.starts_with(found);
        data.truncate(length);
        is_authentic.then_some(data)
    }
}
