//! The secrets from key logs, packed so that a log takes less memory than its text.

use super::Label;
use crate::limits;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher, Hasher};

/// For a key that is a hash already, which spares hashing every id again whenever the table grows.
#[derive(Default)]
struct Unchanged(u64);

impl Hasher for Unchanged {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.first_chunk().map_or(0, |hash| u64::from_ne_bytes(*hash));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// In place of an id's length, where the entry has the id of the one before it.
const SAME_ID: u8 = u8::MAX;

/// Under the hash of each random or other id, its entries one after another: a label, two lengths, the id and a secret.
#[derive(Default)]
pub(super) struct Logged(HashMap<u64, Box<[u8]>, BuildHasherDefault<Unchanged>>);

fn hash_of(id: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(id);
    hasher.finish()
}

/// Each one's label code, id and secret.
fn entries(mut packed: &[u8]) -> impl Iterator<Item = (u8, &[u8], &[u8])> {
    let mut id = &[][..];
    std::iter::from_fn(move || {
        let (&[code, id_len, a, b, c, d], mut rest) = packed.split_first_chunk()?;
        if id_len != SAME_ID {
            (id, rest) = rest.split_at(id_len.into());
        }
        let secret;
        (secret, packed) = rest.split_at(u32::from_le_bytes([a, b, c, d]) as usize);
        Some((code, id, secret))
    })
}

fn secrets_in<'a>(packed: &'a [u8], label: Label, id: &[u8]) -> impl Iterator<Item = &'a [u8]> {
    let wanted = (label.code(), id);
    entries(packed).filter(move |&(code, id, _)| (code, id) == wanted).map(|(.., secret)| secret)
}

impl Logged {
    /// Returns whether the secret was new, and had room. An id has at most 32 bytes.
    pub fn add(&mut self, label: Label, id: &[u8], secret: &[u8]) -> bool {
        let packed = self.0.entry(hash_of(id)).or_default();
        let known: Vec<_> = secrets_in(packed, label, id).collect();
        let is_new = !known.contains(&secret) && known.len() < limits::CANDIDATE_SECRETS;
        if is_new {
            let [a, b, c, d] = (secret.len() as u32).to_le_bytes();
            let is_same = entries(packed).last().is_some_and(|(_, last, _)| last == id);
            let (id_len, id) = if is_same { (SAME_ID, &[][..]) } else { (id.len() as u8, id) };
            *packed = [&packed[..], &[label.code(), id_len, a, b, c, d], id, secret].concat().into();
        }
        is_new
    }

    pub fn find(&self, label: Label, id: &[u8]) -> Vec<&[u8]> {
        self.0.get(&hash_of(id)).map(|packed| secrets_in(packed, label, id).collect()).unwrap_or_default()
    }
}
