//! DSA in fixed groups. A signature is r and s, of 32 bytes each.

use super::rsa::integer;
use crate::{Key, Labels};
use crypto::{Generator, left_pad};
use dsa::signature::hazmat::PrehashVerifier;
use dsa::{BoxedUint, Components, Signature, SigningKey, VerifyingKey};
use wire::text::from_hex;

const Q_BYTES: usize = 32;

/// p, q and g.
pub fn domain(bits: u32) -> Option<[Vec<u8>; 3]> {
    let lines = include_str!("dsa-groups.txt").lines().skip(if bits == 2048 { 1 } else { 4 }).take(3);
    lines.map(|line| from_hex(line.as_bytes())).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn sized(bytes: &[u8], length: usize) -> Option<BoxedUint> {
    left_pad(bytes, length).map(|padded| integer(&padded))
}

fn components(labels: Labels) -> Option<Components> {
    let [p, q, g] = domain(labels.size)?;
    Components::from_components(integer(&p), integer(&q), sized(&g, p.len())?).ok()
}

fn public(key: &Key) -> Option<VerifyingKey> {
    VerifyingKey::from_components(components(key.labels)?, integer(&key.material[0])).ok()
}

pub fn generate(labels: Labels, generator: &mut Generator) -> Option<Vec<Vec<u8>>> {
    let key = SigningKey::try_generate_from_rng_with_components(generator.source(), components(labels)?).ok()?;
    Some(vec![
        left_pad(&key.verifying_key().y().to_be_bytes(), labels.length())?,
        left_pad(&key.x().to_be_bytes(), Q_BYTES)?,
    ])
}

pub fn sign(key: &Key, digest: &[u8]) -> Option<Vec<u8>> {
    let key = SigningKey::from_components(public(key)?, sized(key.material.get(1)?, Q_BYTES)?).ok()?;
    let signature = key.sign_prehashed_rfc6979::<sha2::Sha256>(digest).ok()?;
    Some([left_pad(&signature.r().to_be_bytes(), Q_BYTES)?, left_pad(&signature.s().to_be_bytes(), Q_BYTES)?].concat())
}

pub fn verify(key: &Key, digest: &[u8], signature: &[u8]) -> Option<()> {
    let (r, s) = signature.split_at_checked(Q_BYTES).filter(|(_, s)| s.len() == Q_BYTES)?;
    public(key)?.verify_prehash(digest, &Signature::from_components(integer(r), integer(s))?).ok()
}
