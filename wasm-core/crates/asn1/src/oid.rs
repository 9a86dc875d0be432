//! Object identifiers.

use std::fmt;

use crate::oid_names::NAMES;

/// 18 bytes of 7 bits fit a `u128` whatever they are, and a 19th does if the first is small, as in a UUID arc.
const LONGEST_ARC: usize = 19;
const LONGEST_OID: usize = 256;

/// The contents of an OBJECT IDENTIFIER, known to be well formed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Oid<'a>(&'a [u8]);

impl<'a> Oid<'a> {
    pub fn new(contents: &'a [u8]) -> Option<Self> {
        let is_sound =
            |arc: &[u8]| arc[0] != 0x80 && (arc.len() < LONGEST_ARC || arc.len() == LONGEST_ARC && arc[0] < 0x84);
        let ends_an_arc = *contents.last()? < 0x80;
        (ends_an_arc && contents.len() <= LONGEST_OID && encoded_arcs(contents).all(is_sound)).then_some(Self(contents))
    }

    pub fn as_bytes(&self) -> &'a [u8] {
        self.0
    }

    /// The name that its standard gives it, such as "sha256WithRSAEncryption".
    pub fn name(&self) -> Option<&'static str> {
        let dotted = self.to_string();
        NAMES.iter().find_map(|(prefix, names)| {
            let suffix = dotted.strip_prefix(prefix)?;
            names.iter().find(|(known, _)| *known == suffix).map(|(_, name)| *name)
        })
    }

    /// Its name, or failing that its numbers.
    pub fn label(&self) -> String {
        self.name().map_or_else(|| self.to_string(), str::to_owned)
    }
}

fn encoded_arcs(contents: &[u8]) -> impl Iterator<Item = &[u8]> {
    contents.split_inclusive(|byte| byte & 0x80 == 0)
}

impl fmt::Display for Oid<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, bytes) in encoded_arcs(self.0).enumerate() {
            let arc = bytes.iter().fold(0u128, |arc, byte| arc << 7 | u128::from(byte & 0x7f));
            match (index, arc) {
                // The first two arcs share one number.
                (0, ..40) => write!(f, "0.{arc}")?,
                (0, 40..80) => write!(f, "1.{}", arc - 40)?,
                (0, _) => write!(f, "2.{}", arc - 80)?,
                _ => write!(f, ".{arc}")?,
            }
        }
        Ok(())
    }
}
