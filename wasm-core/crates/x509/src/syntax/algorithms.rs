//! AlgorithmIdentifier (RFC 5280 section 4.1.1.2) and the parameters of RSASSA-PSS (RFC 4055).

use asn1::grammar::Definition;
use asn1::{Any, ObjectId, sequence};

sequence! {
    pub struct AlgorithmIdentifier = ("algorithm", "An algorithm and its settings.")
        .defined_by(&[Definition { name: "RSASSA-PSS", help: "", value: PssParameters::NODE }])
        .shown(|element| Ok(element.children().any("identifier")?.oid()?.label()))
    {
        id: ObjectId = ("identifier", "The registered number of the algorithm."),
        parameters: Option<Any> = ("parameters", "The algorithm's settings, such as a curve, or NULL if it has none."),
    }

    /// An AlgorithmIdentifier inside another. A grammar cannot contain itself.
    pub struct InnerAlgorithm = ("algorithm", "An algorithm and its settings.") {
        id: ObjectId = ("identifier", "The registered number of the algorithm."),
        parameters: Option<Any> = ("parameters", "The algorithm's settings.").minor(),
    }

    pub struct PssParameters = ("parameters", "The settings of RSASSA-PSS.") {
        hash: Option<InnerAlgorithm> = ("hashAlgorithm", "The hash of the message, SHA-1 if left out.").explicit(0),
        mask: Option<InnerAlgorithm> = ("maskGenAlgorithm", "How the mask is made, MGF1 with SHA-1 if left out.").explicit(1),
        salt_length: Option<u64> = ("saltLength", "The bytes of salt, 20 if left out.").explicit(2),
        trailer: Option<u64> = ("trailerField", "Always 1, which stands for the last byte 0xbc.").explicit(3),
    }
}
