//! Certificate revocation lists (RFC 5280 section 5.1).

use asn1::{Bits, Encoded, SequenceOf, Time, sequence};

use super::{AlgorithmIdentifier, ExtensionList, Name, SerialNumber, Version, counted};

sequence! {
    pub struct SignedCrl = ("certificateList", "An issuer's signed list of the certificates that it has revoked.") {
        tbs: Encoded<TbsCrl> = ("tbsCertList", "The part that the issuer signed."),
        algorithm: AlgorithmIdentifier = ("signatureAlgorithm", "The algorithm with which the issuer signed the list.").minor(),
        signature: Bits = ("signatureValue", "The issuer's signature over tbsCertList.").minor(),
    }

    pub struct TbsCrl = ("tbsCertList", "The part of a list that is signed.") {
        version: Option<Version> = ("version", "The version of the format, counted from zero. Only version 2 has extensions.").minor(),
        algorithm: AlgorithmIdentifier = ("signature", "The signature algorithm, repeated here so that the signature covers it.").minor(),
        issuer: Name = ("issuer", "The name of the authority that signed this list."),
        this_update: Time = ("thisUpdate", "When the list was made.").minor(),
        next_update: Option<Time> = ("nextUpdate", "By when there will be a newer one.").minor(),
        entries: Option<SequenceOf<CrlEntry>> = ("revokedCertificates", "The certificates that are no longer to be relied on.")
            .shown(|list| counted(list, "certificate")).minor(),
        extension_list: Option<ExtensionList> = ("crlExtensions", "Further facts about the list, such as its number and its scope.")
            .explicit(0).minor(),
    }

    pub struct CrlEntry = ("entry", "One revoked certificate.") {
        serial_number: SerialNumber = ("userCertificate", "Its serial number."),
        revoked_at: Time = ("revocationDate", "When it was revoked."),
        extension_list: Option<ExtensionList> = ("crlEntryExtensions", "Further facts, such as the reason.").minor(),
    }
}
