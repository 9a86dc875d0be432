//! Tells binary key files apart by their first few tags, which works on a cut-off file too.

use asn1::{Reader, Rules, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Pkcs1,
    Pkcs8,
    EncryptedPkcs8,
    Pkcs12,
    EcPrivateKey,
    DsaPrivateKey,
    PublicKey,
    /// A certificate or a PKCS#7 bundle of them. Requests and revocation lists have the same outline.
    Certificates,
    JavaKeyStore,
    Putty,
}

pub(super) fn recognise(bytes: &[u8]) -> Option<Format> {
    const INTEGER: Tag = Tag::INTEGER;
    const SEQUENCE: Tag = Tag::SEQUENCE;
    const EXPLICIT: Tag = Tag::context(0);
    const PKCS1_FIELD_COUNT: usize = 9;

    if bytes.starts_with(&[0xfe, 0xed, 0xfe, 0xed]) || bytes.starts_with(&[0xce; 4]) {
        return Some(Format::JavaKeyStore);
    }
    if bytes.starts_with(b"PuTTY-User-Key-File-") {
        return Some(Format::Putty);
    }
    let (outer, shortfall) = Reader::new(bytes, Rules::Ber).any_partial("").ok()?;
    let mut reader = Some(outer).filter(|outer| outer.tag == SEQUENCE)?.children();
    let fields: Vec<_> = std::iter::from_fn(|| Some(reader.any_partial("").ok()?.0)).take(PKCS1_FIELD_COUNT).collect();
    let tags: Vec<Tag> = fields.iter().map(|field| field.tag).collect();
    let first = fields.first()?;
    let version = first.u64().ok();
    let is_whole = shortfall.is_none();
    Some(match (tags.as_slice(), version, first.children().peek_tag()) {
        ([INTEGER, SEQUENCE, ..], Some(3), _) => Format::Pkcs12,
        ([INTEGER, SEQUENCE, ..], Some(0 | 1), _) => Format::Pkcs8,
        ([INTEGER, Tag::OCTET_STRING, ..], Some(1), _) => Format::EcPrivateKey,
        ([INTEGER, INTEGER, INTEGER, INTEGER, INTEGER, INTEGER], Some(0), _) if is_whole => Format::DsaPrivateKey,
        ([INTEGER, INTEGER, ..], Some(0 | 1), _) => Format::Pkcs1,
        ([INTEGER, INTEGER], None, _) | ([SEQUENCE, Tag::BIT_STRING], _, Some(Tag::OID)) => Format::PublicKey,
        ([SEQUENCE, Tag::OCTET_STRING], _, Some(Tag::OID)) => Format::EncryptedPkcs8,
        ([SEQUENCE, ..], _, Some(EXPLICIT | INTEGER)) | ([Tag::OID, EXPLICIT], ..) => Format::Certificates,
        _ => return None,
    })
}
