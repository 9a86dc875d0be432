//! The key schedules of SSL 3.0 and of TLS 1.0 to 1.2.

use super::TrafficKeys;
use crate::codes::Version;
use crate::suite::{Bulk, Cipher, Suite};
use crypto::HashAlg::{self, Md5, Sha1};
use crypto::{AeadAlg, Hmac};
use wire::{Side, Sides, Writer};

pub const MASTER_SECRET_LEN: usize = 48;

fn p_hash(hash: HashAlg, secret: &[u8], seed: &[u8], length: usize) -> Vec<u8> {
    let hmac = Hmac::new(hash, secret);
    let (mut output, mut chain) = (Vec::new(), seed.to_vec());
    while output.len() < length {
        chain = hmac.tag(&[&chain]);
        output.extend(hmac.tag(&[&chain, seed]));
    }
    output.truncate(length);
    output
}

/// SSL 3.0's forerunner of HMAC.
pub(crate) fn ssl3_mac(hash: HashAlg, secret: &[u8], before: &[&[u8]], after: &[&[u8]]) -> Vec<u8> {
    let pad = if hash == Md5 { 48 } else { 40 };
    let inner = hash.digest(&[before, &[secret, &[0x36; 48][..pad]], after].concat());
    hash.digest(&[secret, &[0x5c; 48][..pad], &inner])
}

/// The MD5 and SHA-1 values of an SSL 3.0 Finished, or with no sender of a CertificateVerify.
pub fn ssl3_handshake_macs(master: &[u8], transcript: &[u8], sender: &[u8]) -> Vec<u8> {
    [Md5, Sha1].map(|hash| ssl3_mac(hash, master, &[transcript, sender], &[])).concat()
}

/// The digest that versions before TLS 1.2 sign and feed to the PRF.
pub fn md5_and_sha1(parts: &[&[u8]]) -> Vec<u8> {
    [Md5.digest(parts), Sha1.digest(parts)].concat()
}

/// The premaster secret of the PSK suites, RFC 4279.
pub fn psk_premaster(other_secret: &[u8], psk: &[u8]) -> Vec<u8> {
    Writer::new().opaque(2, other_secret).opaque(2, psk).finish()
}

pub struct Schedule<'a> {
    pub version: Version,
    pub suite: &'static Suite,
    pub randoms: Sides<&'a [u8]>,
}

impl Schedule<'_> {
    fn prf(&self, secret: &[u8], label: &str, seed: &[&[u8]], length: usize) -> Vec<u8> {
        if self.version == Version::SSL3 {
            let rounds = (1..=length.div_ceil(16)).map(|round| {
                let salt = vec![b'A' + round as u8 - 1; round];
                Md5.digest(&[secret, &Sha1.digest(&[&salt, secret, &seed.concat()])])
            });
            return rounds.flatten().take(length).collect();
        }
        let seed = [label.as_bytes(), &seed.concat()].concat();
        if self.version == Version::TLS12 {
            return p_hash(self.suite.handshake_hash(), secret, &seed, length);
        }
        let half = secret.len().div_ceil(2);
        let sha1 = p_hash(Sha1, &secret[secret.len() - half..], &seed, length);
        p_hash(Md5, &secret[..half], &seed, length).iter().zip(sha1).map(|(a, b)| a ^ b).collect()
    }

    pub(crate) fn transcript_hash(&self, transcript: &[u8]) -> Vec<u8> {
        match self.version {
            Version::TLS12 => self.suite.handshake_hash().digest(&[transcript]),
            _ => md5_and_sha1(&[transcript]),
        }
    }

    /// With `extended`, the transcript up to ClientKeyExchange takes the randoms' place (RFC 7627).
    pub fn master_secret(&self, premaster: &[u8], extended: Option<&[u8]>) -> Vec<u8> {
        match extended.filter(|_| self.version > Version::SSL3) {
            Some(transcript) => {
                self.prf(premaster, "extended master secret", &[&self.transcript_hash(transcript)], MASTER_SECRET_LEN)
            }
            None => {
                self.prf(premaster, "master secret", &[self.randoms.client, self.randoms.server], MASTER_SECRET_LEN)
            }
        }
    }

    pub fn verify_data(&self, master: &[u8], sender: Side, transcript: &[u8]) -> Vec<u8> {
        match (self.version, sender) {
            (Version::SSL3, Side::Client) => ssl3_handshake_macs(master, transcript, b"CLNT"),
            (Version::SSL3, Side::Server) => ssl3_handshake_macs(master, transcript, b"SRVR"),
            _ => self.prf(master, &format!("{sender} finished"), &[&self.transcript_hash(transcript)], 12),
        }
    }

    pub(crate) fn traffic_keys(&self, bulk: Bulk, master: &[u8], side: Side) -> TrafficKeys {
        let (mac_len, iv_len) = match (bulk.cipher, self.suite.hash.map_or(0, HashAlg::size)) {
            (Cipher::Aead(AeadAlg::ChaCha20Poly1305), _) => (0, 12),
            (Cipher::Aead(_), _) => (0, 4),
            (Cipher::Cbc(block), mac_len) if self.version <= Version::TLS10 => (mac_len, block.block_len()),
            (_, mac_len) => (mac_len, 0),
        };
        let key_len = bulk.export_len.unwrap_or(bulk.key_len);
        let seed = [self.randoms.server, self.randoms.client];
        let block = self.prf(master, "key expansion", &seed, 2 * (mac_len + key_len + iv_len));
        let half =
            |start: usize, len: usize| block[start + if side == Side::Server { len } else { 0 }..][..len].to_vec();
        let keys = TrafficKeys {
            mac_key: half(0, mac_len),
            key: half(2 * mac_len, key_len),
            iv: half(2 * (mac_len + key_len), iv_len),
        };
        if bulk.export_len.is_some() { self.stretch_for_export(keys, bulk.key_len, side) } else { keys }
    }

    /// Export keys are salted up to the cipher's size, and their IVs come from the randoms alone (RFC 2246 6.3).
    fn stretch_for_export(&self, keys: TrafficKeys, key_len: usize, side: Side) -> TrafficKeys {
        let iv_len = keys.iv.len();
        let (key, iv) = if self.version == Version::SSL3 {
            let (own, peer) = (self.randoms[side], self.randoms[side.peer()]);
            (Md5.digest(&[&keys.key, own, peer])[..key_len].to_vec(), Md5.digest(&[own, peer])[..iv_len].to_vec())
        } else {
            let seed = [self.randoms.client, self.randoms.server];
            let ivs = self.prf(&[], "IV block", &seed, 2 * iv_len);
            let iv = ivs[if side == Side::Server { iv_len } else { 0 }..][..iv_len].to_vec();
            (self.prf(&keys.key, &format!("{side} write key"), &seed, key_len), iv)
        };
        TrafficKeys { key, iv, ..keys }
    }
}
