//! The WebCrypto back end: what it lacks, and each job as a call of `crypto.subtle`. Bytes are in hex.

use crate::job::{Job, Sealing};
use crate::primitives::dsa_domain;
use crate::{Algorithm, Key, Labels, Mode, Refusal};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use crypto::{FiniteField, HashAlg};
use serde_json::{Value as Json, json};
use wire::text::hex;

fn lacks(what: &str) -> Refusal {
    Refusal::new("backend", format!("The webcrypto back end has no {what}. The wasm back end has."))
}

fn hash_name(hash: HashAlg) -> Result<&'static str, Refusal> {
    if hash == HashAlg::Sha224 { Err(lacks("SHA224")) } else { Ok(hash.name()) }
}

/// Chromium has no AES-192, so it is refused everywhere.
fn cipher_name(labels: &Labels) -> Result<String, Refusal> {
    match (labels.algorithm, labels.mode) {
        (Algorithm::Rsa, _) => Ok("RSA-OAEP".to_owned()),
        (Algorithm::Aes, Some(mode @ (Mode::Gcm | Mode::Cbc | Mode::Ctr))) if labels.size != 192 => {
            Ok(format!("AES-{}", mode.name()))
        }
        _ => Err(lacks(&labels.describe())),
    }
}

/// For signing, or else for the key's only use.
fn algorithm_of(labels: &Labels) -> Result<Json, Refusal> {
    let hash = || hash_name(labels.hash);
    Ok(match labels.algorithm {
        Algorithm::Rsa => json!({"name": "RSASSA-PKCS1-v1_5", "hash": hash()?, "modulusLength": labels.size}),
        Algorithm::Ecdsa => json!({"name": "ECDSA", "hash": hash()?, "namedCurve": format!("P-{}", labels.size)}),
        Algorithm::Ed25519 | Algorithm::X25519 => json!({"name": labels.algorithm.name()}),
        Algorithm::Dsa | Algorithm::Dh => return Err(lacks(labels.algorithm.name())),
        _ => json!({"name": "HMAC", "hash": hash()?}),
    })
}

/// A shared key is only random bytes, but is refused at once if it could never be used.
pub fn check_shared(labels: &Labels) -> Result<(), Refusal> {
    match labels.algorithm {
        Algorithm::Hmac | Algorithm::Hkdf => hash_name(labels.hash).map(drop),
        _ => cipher_name(labels).map(drop),
    }
}

impl Key {
    /// As RFC 7517 has it. DSA and DH are not registered there, and have p, q, g, y and x.
    pub fn as_jwk(&self) -> Json {
        let Labels { algorithm, size, .. } = self.labels;
        let text = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes);
        let mut jwk = match algorithm {
            Algorithm::Rsa => json!({"kty": "RSA"}),
            Algorithm::Ecdsa => json!({"kty": "EC", "crv": format!("P-{size}")}),
            Algorithm::Ed25519 | Algorithm::X25519 => json!({"kty": "OKP", "crv": algorithm.name()}),
            Algorithm::Dsa => {
                let [p, q, g] = dsa_domain(size).unwrap_or_default().map(|number| text(&number));
                json!({"kty": "DSA", "p": p, "q": q, "g": g})
            }
            Algorithm::Dh => {
                let field = FiniteField::standard(size as usize);
                json!({"kty": "DH", "p": field.as_ref().map(|it| text(it.prime())), "g": field.map(|it| text(it.generator()))})
            }
            _ => json!({"kty": "oct"}),
        };
        self.labels.members().iter().zip(&self.material).for_each(|(name, bytes)| jwk[name] = text(bytes).into());
        jwk
    }
}

fn sealing(method: &str, Sealing { key, iv, associated, data }: Sealing) -> Result<Json, Refusal> {
    let algorithm = json!({"name": cipher_name(&key.labels)?, "hash": "SHA-256"});
    Ok(
        json!({"method": method, "algorithm": algorithm, "key": key.as_jwk(), "iv": hex(iv), "associated": hex(associated), "data": hex(data)}),
    )
}

pub fn describe(job: Job) -> Result<Json, Refusal> {
    let with_key = |method: &str, key: &Key, data: &[u8], signature: &[u8]| {
        let algorithm = algorithm_of(&key.labels)?;
        Ok(
            json!({"method": method, "algorithm": algorithm, "key": key.as_jwk(), "data": hex(data), "signature": hex(signature)}),
        )
    };
    match job {
        Job::Generate(labels) => {
            Ok(json!({"method": "generate", "algorithm": algorithm_of(&labels)?, "members": labels.members()}))
        }
        Job::Encrypt(work) => sealing("encrypt", work),
        Job::Decrypt(work) => sealing("decrypt", work),
        Job::Sign { key, data } => with_key("sign", key, data, &[]),
        Job::Verify { key, data, signature } => with_key("verify", key, data, signature),
        Job::Digest { hash, data } => {
            Ok(json!({"method": "digest", "algorithm": {"name": hash_name(hash)?}, "data": hex(data)}))
        }
        Job::Agree { own, peer } => Ok(
            json!({"method": "agree", "algorithm": algorithm_of(&own.labels)?, "key": own.as_jwk(), "peer": peer.as_jwk()}),
        ),
        Job::Derive { labels, secret, info } => {
            check_shared(&labels)?;
            let algorithm = json!({"name": "HKDF", "hash": hash_name(labels.hash)?});
            Ok(
                json!({"method": "derive", "algorithm": algorithm, "data": hex(secret), "associated": hex(info), "bytes": labels.length()}),
            )
        }
    }
}
