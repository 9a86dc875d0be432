//! PKCS#12 (RFC 7292), as far as its private keys.
//!
//! The file's MAC is not checked. Each key is checked by its own arithmetic, and so a store opens with the key's
//! password even where the MAC has another password or an algorithm unknown here.

use asn1::{Element, Error, Oid, Reader, Rules, Tag};

use super::algorithm::Algorithm;
use super::encryption::Scheme;
use super::{KeyFileError, Loader, Outcome};

/// The type and the value of a ContentInfo or a SafeBag, which start alike.
fn typed_value<'a>(element: &Element<'a>) -> Result<(Oid<'a>, Element<'a>), Error> {
    let mut fields = element.children();
    let kind = fields.any("contentType")?.oid()?;
    Ok((kind, fields.expect(Tag::context(0), "content")?.children().any("content")?))
}

impl Loader<'_> {
    pub(super) fn pkcs12(&mut self, mut fields: Reader<'_>) -> Outcome {
        fields.expect(Tag::INTEGER, "version")?;
        let (kind, content) = typed_value(&fields.expect(Tag::SEQUENCE, "authSafe")?)?;
        if kind.name() != Some("data") {
            return Err(KeyFileError::UnsupportedEncryption(format!("PKCS#12 {}", kind.label())));
        }
        let content = content.octets()?;
        let safes = Reader::new(&content, Rules::Ber).sequence("AuthenticatedSafe")?;

        // Tools put the key in a plain safe and only certificates in an encrypted one, which can then stay shut.
        let mut key_count = 0;
        for opens_encrypted in [false, true] {
            for safe in safes.each("safe") {
                self.attempt(|loader| {
                    let (kind, content) = typed_value(&safe?)?;
                    let bags = match (kind.name(), opens_encrypted) {
                        (Some("data"), false) => content.octets()?.into_owned(),
                        (Some("data"), true) | (_, false) => return Ok(()),
                        (Some("encryptedData"), true) => loader.encrypted_data(content.children())?,
                        (_, true) => {
                            return Err(KeyFileError::UnsupportedEncryption(format!("PKCS#12 {}", kind.label())));
                        }
                    };
                    loader.bags(Reader::new(&bags, Rules::Ber).sequence("SafeContents")?, &mut key_count)
                });
            }
            if key_count > 0 {
                return Ok(());
            }
        }
        Err(KeyFileError::OnlyCertificates)
    }

    /// EncryptedData (RFC 5652 section 8).
    fn encrypted_data(&mut self, mut fields: Reader<'_>) -> Result<Vec<u8>, KeyFileError> {
        fields.expect(Tag::INTEGER, "version")?;
        let mut info = fields.sequence("encryptedContentInfo")?;
        info.expect(Tag::OID, "contentType")?;
        let scheme = Scheme::from_algorithm(&Algorithm::read(&mut info, "contentEncryptionAlgorithm")?)?;
        let ciphertext = info.expect(Tag::context(0), "encryptedContent")?.retagged(Tag::OCTET_STRING).octets()?;
        self.decrypt(&scheme, &ciphertext)
    }

    /// Counts every key bag, whether or not it opens.
    fn bags(&mut self, bags: Reader<'_>, key_count: &mut usize) -> Outcome {
        for bag in bags.each("SafeBag") {
            let (kind, value) = typed_value(&bag?)?;
            let read = match kind.name() {
                Some("keyBag") => Self::pkcs8,
                Some("pkcs8ShroudedKeyBag") => Self::encrypted_pkcs8,
                Some("safeContentsBag") => {
                    self.bags(value.children(), key_count)?;
                    continue;
                }
                _ => continue,
            };
            *key_count += 1;
            self.attempt(|loader| read(loader, value.children()));
        }
        Ok(())
    }
}
