//! PKCS#7 (RFC 5652 sections 3 and 5.1), as far as it carries certificates and revocation lists.

use asn1::grammar::Definition;
use asn1::{Any, ObjectId, SetOf, sequence};

sequence! {
    pub struct ContentInfo = ("contentInfo", "A PKCS#7 container.")
        .defined_by(&[Definition { name: "signedData", help: "", value: SignedData::NODE }])
    {
        kind: ObjectId = ("contentType", "What it holds."),
        content: Any = ("content", "The contents.").explicit(0),
    }

    pub struct SignedData = ("signedData", "A signed message. With no message and no signers, it is a bundle of certificates.") {
        version: u64 = ("version", "The version of the format.").minor(),
        hashes: SetOf<Any> = ("digestAlgorithms", "The hashes that the signers use.").minor(),
        content: Any = ("encapContentInfo", "The message, if there is one.").minor(),
        certificates: Option<SetOf<Any>> = ("certificates", "The certificates, in no order.").implicit(0).minor(),
        crls: Option<SetOf<Any>> = ("crls", "The revocation lists.").implicit(1).minor(),
        signers: SetOf<Any> = ("signerInfos", "The signatures over the message.").minor(),
    }
}
