//! The secrets from key logs, packed so that a log takes less memory than its text.

use super::Label;
use crate::limits;
use std::collections::HashMap;

/// For each random or other id, its entries one after another: a label, a length and a secret.
#[derive(Default)]
pub(super) struct Logged(HashMap<Box<[u8]>, Box<[u8]>>);

fn with_label(mut packed: &[u8], label: Label) -> impl Iterator<Item = &[u8]> {
    let entries = std::iter::from_fn(move || {
        let (&[code, a, b, c, d], rest) = packed.split_first_chunk()?;
        let secret;
        (secret, packed) = rest.split_at(u32::from_le_bytes([a, b, c, d]) as usize);
        Some((code, secret))
    });
    entries.filter(move |&(code, _)| code == label.code()).map(|(_, secret)| secret)
}

impl Logged {
    /// Returns whether the secret was new, and had room.
    pub fn add(&mut self, label: Label, id: Vec<u8>, secret: &[u8]) -> bool {
        let packed = self.0.entry(id.into()).or_default();
        let is_new = with_label(packed, label).all(|known| known != secret)
            && with_label(packed, label).count() < limits::CANDIDATE_SECRETS;
        if is_new {
            *packed = [&packed[..], &[label.code()], &(secret.len() as u32).to_le_bytes(), secret].concat().into();
        }
        is_new
    }

    pub fn find(&self, label: Label, id: &[u8]) -> Vec<&[u8]> {
        self.0.get(id).map(|packed| with_label(packed, label).collect()).unwrap_or_default()
    }
}
