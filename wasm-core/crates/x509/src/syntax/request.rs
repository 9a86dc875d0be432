//! Certificate signing requests (RFC 2986).

use asn1::grammar::{Definition, set_of};
use asn1::{Any, Asn1, Bits, Encoded, ObjectId, SetOf, sequence};

use super::{AlgorithmIdentifier, ExtensionList, Name, PublicKeyInfo, Version};

const EXTENSION_REQUEST: Definition = Definition {
    name: "extensionRequest",
    help: "The extensions that the subject would like its certificate to have.",
    value: set_of("values", "One list of extensions.", &ExtensionList::NODE),
};

sequence! {
    pub struct SignedRequest = ("certificationRequest", "Asks an authority for a certificate.") {
        info: Encoded<RequestInfo> = ("certificationRequestInfo", "The part that the subject signed."),
        algorithm: AlgorithmIdentifier = ("signatureAlgorithm", "The algorithm with which the subject signed the request.").minor(),
        signature: Bits = ("signature", "Made with the key in the request, to prove that the subject holds it.").minor(),
    }

    pub struct RequestInfo = ("certificationRequestInfo", "The part of a request that is signed.") {
        version: Version = ("version", "The version of the format, counted from zero.").minor(),
        subject: Name = ("subject", "The name that the certificate is to have."),
        key_info: Encoded<PublicKeyInfo> = ("subjectPKInfo", "The key that the certificate is to hold.").minor(),
        // RFC 2986 requires this field, but old tools leave it out when it is empty.
        attributes: Option<SetOf<RequestAttribute>> = ("attributes", "Further wishes, such as host names.").implicit(0).minor(),
    }

    pub struct RequestAttribute = ("attribute", "One further wish or fact.").defined_by(&[EXTENSION_REQUEST]) {
        kind: ObjectId = ("type", "Which it is."),
        values: SetOf<Any> = ("values", "Its values, of which there is usually one."),
    }
}
