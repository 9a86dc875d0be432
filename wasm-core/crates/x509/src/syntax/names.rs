//! Distinguished names, and the other kinds of name in extensions (RFC 5280 sections 4.1.2.4 and 4.2.1.6).

use asn1::{Any, Ia5, List, ObjectId, Octets, SequenceOf, Several, choice, newtype, sequence};

use super::{AttributeValue, DirectoryString, displayed};

/// Real names have some hundred bytes.
const LONGEST_NAME: usize = 8192;

sequence! {
    pub struct Attribute = ("attribute", "One fact about the named party, such as its country or its common name.")
        .shown(displayed::<Attribute>)
    {
        kind: ObjectId = ("type", "Which fact this is."),
        value: AttributeValue = ("value", "The fact itself, usually as text."),
    }

    pub struct EdiParty = ("ediPartyName", "A party to electronic data interchange.") {
        assigner: Option<DirectoryString> = ("nameAssigner", "Who gave the name.").explicit(0),
        name: DirectoryString = ("partyName", "The name itself.").explicit(1),
    }

    pub struct OtherName = ("otherName", "A name of a kind that the X.509 standard does not itself define.") {
        kind: ObjectId = ("type", "Which kind of name this is."),
        value: Any = ("value", "The name itself.").explicit(0),
    }
}

newtype! {
    pub struct RelativeName(List<Attribute, true, true>) =
        ("relativeDistinguishedName", "One step of the name, from the general to the particular.");

    /// `==` compares encodings. [`Name::folded`] compares meanings.
    pub struct Name(SequenceOf<RelativeName>) =
        ("name", "A distinguished name, which names a party by a series of attributes.").shown(displayed::<Name>).at_most(LONGEST_NAME);

    pub struct IpAddress(Octets) = ("iPAddress", "An IP address.").shown(displayed::<IpAddress>);
}

choice! {
    pub enum GeneralName = "generalName" {
        Other(OtherName) = ("otherName", "A name of a kind that the X.509 standard does not itself define.").implicit(0),
        Email(Ia5) = ("rfc822Name", "An email address.").implicit(1),
        Dns(Ia5) = ("dNSName", "A host name, in which a leading * stands for any one label.").implicit(2),
        X400(SequenceOf<Any>) = ("x400Address", "An address in the old X.400 mail system.").implicit(3),
        Directory(Name) = ("directoryName", "A name in the same form as the issuer and subject.").explicit(4),
        EdiParty(EdiParty) = ("ediPartyName", "A party to electronic data interchange.").implicit(5),
        Uri(Ia5) = ("uniformResourceIdentifier", "A URL or other URI.").implicit(6),
        Ip(IpAddress) = ("iPAddress", "An IP address, followed in a name constraint by its mask.").implicit(7),
        Registered(ObjectId) = ("registeredID", "An object identifier that serves as a name.").implicit(8),
    }
}

pub type GeneralNames = Several<GeneralName>;
