//! The grammar of distinguished names and of the other kinds of name in extensions.

use std::net::IpAddr;

use asn1::grammar::{ANY, Node, any, choice, holding, sequence, sequence_of, set_of, value};
use asn1::{Element, Error, Tag};

use crate::Name;
use crate::name::show_attribute;

const ATTRIBUTE: Node = sequence(
    "attribute",
    "One fact about the named party, such as its country or its common name.",
    &[value(Tag::OID, "type", "Which fact this is."), any("value", "The fact itself, usually as text.")],
)
.shown(show_attribute);

pub(super) const RELATIVE_NAME: Node =
    set_of("relativeDistinguishedName", "One step of the name, from the general to the particular.", &ATTRIBUTE);

pub(super) const NAME: Node =
    sequence_of("name", "A distinguished name, which names a party by a series of attributes.", &RELATIVE_NAME)
        .shown(show_name);

pub(super) const GENERAL_NAME: Node = choice(
    "generalName",
    &[
        sequence(
            "otherName",
            "A name of a kind that the X.509 standard does not itself define.",
            &[
                value(Tag::OID, "type", "Which kind of name this is."),
                holding(Tag::context(0), "value", "The name itself.", &[ANY]),
            ],
        )
        .implicit(0),
        value(Tag::IA5_STRING, "rfc822Name", "An email address.").implicit(1),
        value(Tag::IA5_STRING, "dNSName", "A host name, in which a leading * stands for any one label.").implicit(2),
        sequence_of("x400Address", "An address in the old X.400 mail system.", &ANY).implicit(3),
        holding(Tag::context(4), "directoryName", "A name in the same form as the issuer and subject.", &[NAME]),
        sequence_of("ediPartyName", "A party to electronic data interchange.", &ANY).implicit(5),
        value(Tag::IA5_STRING, "uniformResourceIdentifier", "A URL or other URI.").implicit(6),
        value(Tag::OCTET_STRING, "iPAddress", "An IP address, followed in a name constraint by its mask.")
            .implicit(7)
            .shown(show_address),
        value(Tag::OID, "registeredID", "An object identifier that serves as a name.").implicit(8),
    ],
);

pub(super) const fn general_names(name: &'static str, help: &'static str) -> Node {
    sequence_of(name, help, &GENERAL_NAME)
}

fn show_name(element: &Element<'_>) -> Result<String, Error> {
    let name = Name::from_element(element)?;
    Ok(if name.is_empty() { "empty".to_owned() } else { name.to_string() })
}

fn show_address(element: &Element<'_>) -> Result<String, Error> {
    let address = |bytes: &[u8]| {
        <[u8; 4]>::try_from(bytes).map(IpAddr::from).or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from))
    };
    let (network, mask) = element.contents.split_at(element.contents.len() / 2);
    match (address(element.contents), address(network), address(mask)) {
        (Ok(address), ..) => Ok(address.to_string()),
        (_, Ok(network), Ok(mask)) => Ok(format!("{network}/{mask}")),
        _ => Err(element.invalid("has the length of neither an IPv4 nor an IPv6 address")),
    }
}
