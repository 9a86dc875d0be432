//! What the Certificates room and the `cert` commands ask for. Bytes cross to the host as hex.

mod explore;
mod facts;
mod make;
mod verify;

pub use explore::{Fault, Item, count_parsed, fields, read};
pub use facts::Fact;
pub use make::{KeyType, MadeFile, MakeKind, MakeRequest, make};
pub use verify::{
    CertificateVerdict, LinkCheck, PathLink, PathReport, PredicateInfo, VerifyRequest, predicates, verify,
};

use serde::Deserialize;
use x509::{Object, ObjectKind};

/// A file in any form that [`read`] takes.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct NamedFile {
    pub name: String,
    pub hex: String,
}

impl NamedFile {
    pub fn new(name: &str, bytes: &[u8]) -> Self {
        Self { name: name.to_owned(), hex: wire::text::hex(bytes) }
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        wire::text::from_hex(self.hex.as_bytes()).ok_or_else(|| self.blame("its bytes were not given as hex"))
    }

    fn blame(&self, why: impl std::fmt::Display) -> String {
        format!("{}: {why}", self.name)
    }

    /// Its objects, of which at least one is of the wanted kind. One that is too broken to recognise counts as that.
    fn objects(&self, wanted: ObjectKind) -> Result<Vec<Object>, String> {
        let mut objects = x509::find_objects(&self.bytes()?).map_err(|why| self.blame(why))?;
        if let [Object { kind: kind @ ObjectKind::Asn1, .. }] = &mut objects[..] {
            *kind = wanted;
        }
        match objects.iter().any(|object| object.kind == wanted) {
            true => Ok(objects),
            false => Err(self.blame(format!(
                "it holds no {}; what it starts with is of the kind \"{}\"",
                wanted.noun(),
                objects[0].kind.noun()
            ))),
        }
    }
}

/// Reads an object with `parse`. The error is a clause.
pub(crate) fn parsed<T>(object: &Object, parse: fn(&[u8]) -> Result<T, asn1::Error>) -> Result<T, String> {
    match &object.damage {
        Some(damage) => Err(damage.clone()),
        None => parse(&object.der).map_err(|error| error.to_string()),
    }
}

/// The certificates of a file of trust anchors, less those that it marks as not trusted for servers.
pub(crate) fn roots_in(bytes: &[u8]) -> Result<Vec<Result<x509::Certificate, String>>, String> {
    let objects = x509::find_objects(bytes)?;
    let certificates = objects.iter().filter(|object| object.kind == ObjectKind::Certificate);
    let certificates =
        certificates.filter(|object| object.trust.as_ref().is_none_or(|settings| settings.allow(Some("serverAuth"))));
    Ok(certificates.map(|object| parsed(object, x509::Certificate::parse)).collect())
}
