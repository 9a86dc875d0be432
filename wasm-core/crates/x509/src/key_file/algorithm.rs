//! An AlgorithmIdentifier whose parameters are read in place.

use asn1::{Error, Oid, Reader};
use crypto::HashAlg;

pub(super) struct Algorithm<'a> {
    pub oid: Oid<'a>,
    /// Empty if the identifier is unknown.
    pub name: &'static str,
    /// Holds one element, or none.
    pub parameters: Reader<'a>,
}

impl<'a> Algorithm<'a> {
    pub fn read(reader: &mut Reader<'a>, field: &'static str) -> Result<Self, Error> {
        let mut fields = reader.sequence(field)?;
        let oid = fields.any(field)?.oid()?;
        Ok(Self { oid, name: oid.name().unwrap_or_default(), parameters: fields })
    }

    pub fn hash(&self) -> Option<HashAlg> {
        crate::signature::hash_named(self.name)
    }
}
