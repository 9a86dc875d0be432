//! What certificates come wrapped in: PKCS#7 (RFC 5652 sections 3 and 5.1), and OpenSSL's trust settings.

use asn1::grammar::Definition;
use asn1::{Any, ObjectId, Octets, SequenceOf, SetOf, sequence};

use super::DirectoryString;

sequence! {
    pub struct ContentInfo = ("contentInfo", "A PKCS#7 container.")
        .defined_by(&[Definition { name: "signedData", help: "", value: SignedData::NODE }])
    {
        kind: ObjectId = ("contentType", "What it holds."),
        content: Any = ("content", "The contents.").explicit(0),
    }

    pub struct TrustSettings = ("trustSettings", "What the owner of a root store trusts a certificate for.") {
        trusted: Option<SequenceOf<ObjectId>> = ("trust", "If present, the only purposes that it is trusted for."),
        rejected: Option<SequenceOf<ObjectId>> = ("reject", "Purposes that it is not trusted for.").implicit(0),
        alias: Option<DirectoryString> = ("alias", "A name for people."),
        key_id: Option<Octets> = ("keyid", "A label for its key."),
        other: Option<SequenceOf<Any>> = ("other", "Unused.").implicit(1),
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

impl TrustSettings {
    /// Takes the name of a purpose, such as "serverAuth". With none, any restriction counts against it.
    pub fn allow(&self, purpose: Option<&str>) -> bool {
        let is_any = |id: &ObjectId| id.name() == "anyExtendedKeyUsage";
        let covers = |id: &ObjectId| is_any(id) || Some(id.name()) == purpose;
        let is_rejected = self.rejected.iter().flat_map(|ids| ids.iter()).any(|id| purpose.is_none() || covers(id));
        !is_rejected && self.trusted.as_ref().is_none_or(|ids| ids.iter().any(covers))
    }
}
