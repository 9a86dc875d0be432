//! AlgorithmIdentifier, and the hash that each signature algorithm uses.

use asn1::{Element, Error, Oid, Reader, Tag};
use crypto::HashAlg;

pub(crate) struct Algorithm<'a> {
    pub oid: Oid<'a>,
    /// Empty if the identifier is unknown.
    pub name: &'static str,
    /// Holds one element, or none.
    pub parameters: Reader<'a>,
}

impl<'a> Algorithm<'a> {
    pub fn read(reader: &mut Reader<'a>, field: &'static str) -> Result<Self, Error> {
        Self::from_element(&reader.expect(Tag::SEQUENCE, field)?)
    }

    pub fn from_element(element: &Element<'a>) -> Result<Self, Error> {
        let mut fields = element.children();
        let oid = fields.any(element.name)?.oid()?;
        Ok(Self { oid, name: oid.name().unwrap_or_default(), parameters: fields })
    }

    /// The hash that this algorithm is, or that it signs or authenticates with.
    pub fn hash(&self) -> Option<HashAlg> {
        Some(match self.name {
            "md5" | "md5WithRSAEncryption" | "md5WithRSA" | "hmacWithMD5" => HashAlg::Md5,
            "sha1" | "sha1WithRSAEncryption" | "sha1WithRSA" | "hmacWithSHA1" => HashAlg::Sha1,
            "dsa-with-SHA1" | "dsaWithSHA1-old" | "ecdsa-with-SHA1" => HashAlg::Sha1,
            "sha224" | "sha224WithRSAEncryption" | "dsa-with-SHA224" | "ecdsa-with-SHA224" | "hmacWithSHA224" => {
                HashAlg::Sha224
            }
            "sha256" | "sha256WithRSAEncryption" | "dsa-with-SHA256" | "ecdsa-with-SHA256" | "hmacWithSHA256" => {
                HashAlg::Sha256
            }
            "sha384" | "sha384WithRSAEncryption" | "dsa-with-SHA384" | "ecdsa-with-SHA384" | "hmacWithSHA384" => {
                HashAlg::Sha384
            }
            "sha512" | "sha512WithRSAEncryption" | "dsa-with-SHA512" | "ecdsa-with-SHA512" | "hmacWithSHA512" => {
                HashAlg::Sha512
            }
            "RSASSA-PSS" => return self.pss_hash().ok()?,
            _ => return None,
        })
    }

    fn pss_hash(&self) -> Result<Option<HashAlg>, Error> {
        let mut parameters = { self.parameters }.sequence("RSASSA-PSS-params")?;
        match parameters.optional(Tag::context(0), "hashAlgorithm")? {
            Some(tagged) => Ok(Self::read(&mut tagged.children(), "hashAlgorithm")?.hash()),
            None => Ok(Some(HashAlg::Sha1)),
        }
    }
}
