//! Certificates (RFC 5280 section 4.1).

use std::fmt;

use asn1::{Any, Asn1, Bits, Encoded, Integer, Time, newtype, sequence};

use super::{AlgorithmIdentifier, ExtensionList, Name, PublicKeyInfo, displayed};

sequence! {
    pub struct SignedCertificate = ("certificate", "An issuer's signed statement that a public key belongs to a name.") {
        tbs: Encoded<TbsCertificate> = ("tbsCertificate", "The part that the issuer signed: tbs stands for \"to be signed\"."),
        algorithm: AlgorithmIdentifier = ("signatureAlgorithm", "The algorithm with which the issuer signed the certificate.").minor(),
        signature: Bits = ("signatureValue", "The issuer's signature over tbsCertificate.").minor(),
    }

    pub struct TbsCertificate = ("tbsCertificate", "The part of a certificate that is signed.") {
        version: Option<Version> = ("version", "The version of the X.509 format, counted from zero. Only version 3 has extensions.")
            .explicit(0).minor(),
        serial_number: SerialNumber = ("serialNumber", "The issuer's own number for the certificate, by which it can be revoked.").minor(),
        algorithm: AlgorithmIdentifier = ("signature", "The issuer's signature algorithm, repeated here so that the signature covers it.")
            .minor(),
        issuer: Encoded<Name> = ("issuer", "The name of the authority that signed this certificate.").minor(),
        validity: Validity = ("validity", "The period in which the certificate may be relied on.").minor(),
        subject: Encoded<Name> = ("subject", "The name of the public key's owner."),
        key_info: Encoded<PublicKeyInfo> = ("subjectPublicKeyInfo", "The subject's public key, and which algorithm it is for.").minor(),
        issuer_unique_id: Option<Bits> = ("issuerUniqueID", "An obsolete way to tell apart issuers with the same name.")
            .implicit(1).minor(),
        subject_unique_id: Option<Bits> = ("subjectUniqueID", "An obsolete way to tell apart subjects with the same name.")
            .implicit(2).minor(),
        extension_list: Option<ExtensionList> = ("extensions", "Further facts and limits, such as the host names and what the key may do.")
            .explicit(3).minor(),
    }

    pub struct Validity = ("validity", "A period of time.").shown(displayed::<Validity>) {
        not_before: Time = ("notBefore", "The first moment at which the certificate is valid."),
        not_after: Time = ("notAfter", "The last moment at which the certificate is valid."),
    }
}

newtype! {
    pub struct Version(u64) = ("version", "The version counted from zero, so 2 means version 3.").shown(displayed::<Version>);

    pub struct SerialNumber(Integer) = ("serialNumber", "A certificate's number.").shown(displayed::<SerialNumber>);
}

/// Finds the key among the first fields, whatever is wrong inside the others.
pub(crate) fn key_info_of(der: &[u8]) -> Result<Any, asn1::Error> {
    let mut fields = asn1::Reader::new(der, asn1::Rules::Ber).sequence("certificate")?.sequence("tbsCertificate")?;
    fields.optional(asn1::Tag::context(0), "version")?;
    for name in ["serialNumber", "signature", "issuer", "validity", "subject"] {
        fields.any(name)?;
    }
    Any::decode(&fields.any("subjectPublicKeyInfo")?)
}

impl Validity {
    pub fn includes(&self, unix: i64) -> bool {
        (self.not_before.unix..=self.not_after.unix).contains(&unix)
    }
}

impl fmt::Display for Validity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.not_before, self.not_after)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", u128::from(self.0) + 1)
    }
}

impl fmt::Display for SerialNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{}{}", wire::text::hex_preview(self.digits()), if self.is_negative() { " (negative)" } else { "" })
    }
}
