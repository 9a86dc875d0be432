//! OCSP responses (RFC 6960 section 4.2.1).

use asn1::grammar::Definition;
use asn1::{Asn1, Bits, Embedded, Encoded, Enumerated, ObjectId, Octets, SequenceOf, Time, choice, sequence};

use super::{AlgorithmIdentifier, ExtensionList, Name, Reason, SerialNumber, SignedCertificate, Version};

const BASIC: Definition = Definition { name: "basicOCSPResponse", help: "", value: BasicResponse::NODE };

sequence! {
    pub struct OcspEnvelope = ("ocspResponse", "An answer to the question whether a certificate is revoked.") {
        status: Enumerated = ("responseStatus", "0 if the responder answered. Other values are errors, which are not signed.").minor(),
        bytes: Option<ResponseBytes> = ("responseBytes", "The answer.").explicit(0),
    }

    pub struct ResponseBytes = ("responseBytes", "An answer, and its type.").defined_by(&[BASIC]) {
        kind: ObjectId = ("responseType", "The form of the answer, which is always the basic one."),
        response: Embedded = ("response", "The signed answer, wrapped in a string of bytes."),
    }

    pub struct BasicResponse = ("basicOCSPResponse", "A responder's signed statement.") {
        tbs: Encoded<ResponseData> = ("tbsResponseData", "The part that the responder signed."),
        algorithm: AlgorithmIdentifier = ("signatureAlgorithm", "The algorithm with which it signed.").minor(),
        signature: Bits = ("signature", "Its signature over tbsResponseData.").minor(),
        certificates: Option<SequenceOf<Encoded<SignedCertificate>>> =
            ("certs", "The responder's certificate, if the issuer has handed the job to another key.").explicit(0).minor(),
    }

    pub struct ResponseData = ("tbsResponseData", "The part of a response that is signed.") {
        version: Option<Version> = ("version", "The version of the format, counted from zero.").explicit(0).minor(),
        responder: Responder = ("responderID", "Who answers.").minor(),
        produced_at: Time = ("producedAt", "When the response was signed.").minor(),
        answers: SequenceOf<SingleResponse> = ("responses", "One answer for each certificate that was asked about."),
        extension_list: Option<ExtensionList> = ("responseExtensions", "Further facts, such as a nonce.").explicit(1).minor(),
    }

    pub struct SingleResponse = ("response", "The status of one certificate.") {
        id: CertificateId = ("certID", "Which certificate this is about."),
        status: Status = ("certStatus", "Whether it is revoked."),
        this_update: Time = ("thisUpdate", "When this status was known to be right.").minor(),
        next_update: Option<Time> = ("nextUpdate", "By when there will be a newer answer.").explicit(0).minor(),
        extension_list: Option<ExtensionList> = ("singleExtensions", "Further facts about this certificate.").explicit(1).minor(),
    }

    pub struct CertificateId = ("certID", "Names a certificate by its issuer and serial number.") {
        hash: AlgorithmIdentifier = ("hashAlgorithm", "The hash used in the next two fields.").minor(),
        issuer_name_hash: Octets = ("issuerNameHash", "The hash of the issuer's name.").minor(),
        issuer_key_hash: Octets = ("issuerKeyHash", "The hash of the issuer's public key.").minor(),
        serial_number: SerialNumber = ("serialNumber", "The certificate's serial number."),
    }

    pub struct Revocation = ("revoked", "The certificate is revoked.") {
        at: Time = ("revocationTime", "When it was revoked."),
        reason: Option<Reason> = ("revocationReason", "Why it was revoked.").explicit(0),
    }
}

choice! {
    pub enum Responder = "responderID" {
        Name(Name) = ("byName", "The responder's name.").explicit(1),
        KeyHash(Octets) = ("byKey", "The SHA-1 hash of the responder's public key.").explicit(2),
    }

    pub enum Status = "certStatus" {
        Good(()) = ("good", "The certificate is not revoked.").implicit(0).shown(|_| Ok("good".to_owned())),
        Revoked(Revocation) = ("revoked", "The certificate is revoked.").implicit(1),
        Unknown(()) = ("unknown", "The responder does not know the certificate.").implicit(2).shown(|_| Ok("unknown".to_owned())),
    }
}
