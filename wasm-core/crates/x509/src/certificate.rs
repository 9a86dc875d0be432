//! X.509 certificates (RFC 5280), read as leniently as TLS stacks read them.

use std::ops::Range;

use asn1::{Element, Error, Reader, Rules, Tag};
use crypto::{HashAlg, PublicKey};
use wire::text::printable;

use crate::algorithm::Algorithm;
use crate::{KeyUsage, Name, public_key};

/// Real certificates have about ten.
const MAX_EXTENSIONS: usize = 256;
/// Real certificates have up to some thousands.
const MAX_DNS_NAMES: usize = 65_536;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extension {
    /// The name of its identifier, or failing that the numbers.
    pub name: String,
    pub critical: bool,
    /// Where extnValue stands in the certificate.
    pub value: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Certificate {
    /// 1, 2 or 3, as people count them.
    pub version: u8,
    pub serial_number: Vec<u8>,
    pub issuer: Name,
    pub subject: Name,
    /// Unix seconds. `i64::MIN` if unreadable, so that it raises no alarm.
    pub not_before: i64,
    /// Unix seconds. `i64::MAX` if unreadable.
    pub not_after: i64,
    pub public_key: PublicKey,
    /// The issuer's algorithm, such as "sha256WithRSAEncryption".
    pub signature_name: String,
    pub signature_hash: Option<HashAlg>,
    pub signature: Vec<u8>,
    /// Where tbsCertificate, which the signature covers, stands in the certificate.
    pub signed: Range<usize>,
    /// From subjectAltName, with unprintable bytes escaped.
    pub dns_names: Vec<String>,
    /// `None` if the extension is absent or unreadable.
    pub key_usage: Option<KeyUsage>,
    /// Whether basicConstraints marks it as a certificate authority.
    pub is_ca: bool,
    pub extensions: Vec<Extension>,
    /// The faults that were passed over. The fields they concern have their defaults.
    pub oddities: Vec<Error>,
}

/// Collects the faults that need not cost us the key.
#[derive(Default)]
struct Oddities(Vec<Error>);

impl Oddities {
    fn tolerate<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }
}

impl Certificate {
    /// Fails only if the outline of the certificate or its public key cannot be read.
    pub fn parse(der: &[u8]) -> Result<Certificate, Error> {
        let mut odd = Oddities::default();
        let mut input = Reader::new(der, Rules::Ber);
        let mut outer = input.sequence("certificate")?;
        let signed = outer.expect(Tag::SEQUENCE, "tbsCertificate")?;
        let algorithm = odd.tolerate(Algorithm::from_element(&outer.expect(Tag::SEQUENCE, "signatureAlgorithm")?));
        let signature = odd.tolerate(outer.expect(Tag::BIT_STRING, "signatureValue")?.bit_string());
        odd.tolerate(outer.finish("certificate").and(input.finish("the input")));

        let mut fields = signed.children();
        let version = fields.optional(Tag::context(0), "version")?;
        let serial_number = fields.expect(Tag::INTEGER, "serialNumber")?;
        fields.sequence("signature")?;
        let issuer = fields.expect(Tag::SEQUENCE, "issuer")?;
        let mut validity = fields.sequence("validity")?;
        let subject = fields.expect(Tag::SEQUENCE, "subject")?;
        let mut time = |name: &'static str| validity.any(name)?.time();
        let mut certificate = Certificate {
            version: version.and_then(|version| odd.tolerate(read_version(&version))).unwrap_or(1),
            serial_number: serial_number.contents.to_vec(),
            issuer: odd.tolerate(Name::from_element(&issuer)).unwrap_or_default(),
            not_before: odd.tolerate(time("notBefore")).unwrap_or(i64::MIN),
            not_after: odd.tolerate(time("notAfter")).unwrap_or(i64::MAX),
            subject: odd.tolerate(Name::from_element(&subject)).unwrap_or_default(),
            public_key: public_key::from_element(&fields.expect(Tag::SEQUENCE, "subjectPublicKeyInfo")?)?,
            signature_name: algorithm
                .as_ref()
                .map_or_else(|| "unreadable".to_owned(), |algorithm| algorithm.oid.label()),
            signature_hash: algorithm.and_then(|algorithm| algorithm.hash()),
            signature: signature.map(|bits| bits.bytes.to_vec()).unwrap_or_default(),
            signed: signed.range(),
            dns_names: Vec::new(),
            key_usage: None,
            is_ca: false,
            extensions: Vec::new(),
            oddities: Vec::new(),
        };
        let extensions = certificate.read_extensions(fields, &mut odd);
        odd.tolerate(extensions);
        certificate.oddities = odd.0;
        Ok(certificate)
    }

    fn read_extensions(&mut self, mut fields: Reader<'_>, odd: &mut Oddities) -> Result<(), Error> {
        fields.optional(Tag::context(1), "issuerUniqueID")?;
        fields.optional(Tag::context(2), "subjectUniqueID")?;
        if let Some(tagged) = fields.optional(Tag::context(3), "extensions")? {
            for (index, extension) in tagged.children().sequence("extensions")?.each("extension").enumerate() {
                if index == MAX_EXTENSIONS {
                    return Err(tagged.invalid("has more than 256 entries"));
                }
                odd.tolerate(self.read_extension(&extension?));
            }
        }
        fields.finish("tbsCertificate")
    }

    fn read_extension(&mut self, extension: &Element<'_>) -> Result<(), Error> {
        let mut fields = extension.children();
        let name = fields.any("extnID")?.oid()?.label();
        let critical = read_flag(&mut fields, "critical")?;
        let value = fields.expect(Tag::OCTET_STRING, "extnValue")?;
        let mut contents = value.wrapped();
        let is_repeat = self.extensions.iter().any(|earlier| earlier.name == name);
        self.extensions.push(Extension { name: name.clone(), critical, value: contents.unread_range() });
        match name.as_str() {
            _ if is_repeat => return Err(extension.invalid("repeats an earlier one")),
            "keyUsage" => self.key_usage = Some(KeyUsage::from_element(&contents.any("keyUsage")?)?),
            "basicConstraints" => self.is_ca = read_flag(&mut contents.sequence("basicConstraints")?, "cA")?,
            "subjectAltName" => self.read_dns_names(contents.sequence("subjectAltName")?)?,
            _ => {}
        }
        Ok(())
    }

    fn read_dns_names(&mut self, general_names: Reader<'_>) -> Result<(), Error> {
        const DNS_NAME: Tag = Tag::context(2);
        for name in general_names.each("generalName") {
            let name = name?;
            if self.dns_names.len() == MAX_DNS_NAMES {
                return Err(name.invalid("comes after the 65536 DNS names that are read"));
            }
            if name.tag == DNS_NAME {
                self.dns_names.push(printable(name.contents));
            }
        }
        Ok(())
    }
}

/// A BOOLEAN that is false when left out.
fn read_flag(fields: &mut Reader<'_>, name: &'static str) -> Result<bool, Error> {
    fields.optional(Tag::BOOLEAN, name)?.map_or(Ok(false), |flag| flag.boolean())
}

pub(crate) fn read_version(tagged: &Element<'_>) -> Result<u8, Error> {
    let number = tagged.children().any("version")?;
    u8::try_from(number.u64()?.saturating_add(1)).map_err(|_| number.invalid("is not a version of X.509"))
}
