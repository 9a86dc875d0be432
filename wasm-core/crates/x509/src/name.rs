//! Distinguished names.

use std::fmt::{self, Write};

use asn1::{Element, Error, Reader, Rules, Tag, escape_invisible, is_invisible};
use wire::text::hex;

/// Real names have about ten. The bound keeps a hostile one from swelling in memory.
const MAX_ATTRIBUTES: usize = 256;

/// Displayed as in RFC 4514, with invisible characters escaped. Equal names may differ in string type, letter case and
/// spacing (RFC 5280 section 7.1, short of Unicode normalisation).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// The relative names, most general first.
    parts: Vec<Part>,
}

#[derive(Clone, Debug, Eq)]
struct Part(Vec<Attribute>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Attribute {
    kind: String,
    value: Value,
}

#[derive(Clone, Debug, Eq)]
enum Value {
    Text(String),
    Encoded(Vec<u8>),
}

impl Name {
    pub fn parse(der: &[u8]) -> Result<Self, Error> {
        Self::from_element(&Reader::new(der, Rules::Ber).expect(Tag::SEQUENCE, "name")?)
    }

    pub(crate) fn from_element(name: &Element<'_>) -> Result<Self, Error> {
        let mut sets = name.children();
        let mut parts = Vec::new();
        let mut count = 0;
        while !sets.is_empty() {
            let mut attributes = Vec::new();
            for attribute in sets.expect(Tag::SET, "relativeDistinguishedName")?.children().each("attribute") {
                count += 1;
                if count > MAX_ATTRIBUTES {
                    return Err(name.invalid("has more than 256 attributes"));
                }
                attributes.push(Attribute::from_element(&attribute?)?);
            }
            if !attributes.is_empty() {
                parts.push(Part(attributes));
            }
        }
        Ok(Self { parts })
    }

    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// The most specific common name, with invisible characters escaped.
    pub fn common_name(&self) -> Option<String> {
        self.attributes().rev().find_map(|attribute| match &attribute.value {
            Value::Text(text) if attribute.kind == "CN" => Some(escape_invisible(text)),
            _ => None,
        })
    }

    fn attributes(&self) -> impl DoubleEndedIterator<Item = &Attribute> {
        self.parts.iter().flat_map(|part| &part.0)
    }
}

pub(crate) fn show_attribute(element: &Element<'_>) -> Result<String, Error> {
    Ok(Attribute::from_element(element)?.to_string())
}

impl Attribute {
    fn from_element(element: &Element<'_>) -> Result<Self, Error> {
        let mut fields = element.children();
        let oid = fields.any("attribute type")?.oid()?;
        let value = fields.any("attribute value")?;
        let kind = match oid.name() {
            Some("commonName") => "CN",
            Some("countryName") => "C",
            Some("localityName") => "L",
            Some("stateOrProvinceName") => "ST",
            Some("streetAddress") => "STREET",
            Some("organizationName") => "O",
            Some("organizationalUnitName") => "OU",
            Some("domainComponent") => "DC",
            Some("userId") => "UID",
            Some("surname") => "SN",
            Some(name) => name,
            None => return Ok(Self { kind: oid.to_string(), value: Value::Encoded(value.encoding.to_vec()) }),
        };
        let value = value.text().map_or_else(|_| Value::Encoded(value.encoding.to_vec()), Value::Text);
        Ok(Self { kind: kind.to_owned(), value })
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        let covers = |a: &Self, b: &Self| b.0.iter().all(|attribute| a.0.contains(attribute));
        self.0.len() == other.0.len() && covers(self, other) && covers(other, self)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => {
                a == b || a.to_lowercase().split_whitespace().eq(b.to_lowercase().split_whitespace())
            }
            (Self::Encoded(a), Self::Encoded(b)) => a == b,
            _ => false,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for part in self.parts.iter().rev() {
            for attribute in part.0.iter().rev() {
                write!(f, "{separator}{attribute}")?;
                separator = "+";
            }
            separator = ",";
        }
        Ok(())
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match &self.value {
            Value::Encoded(der) => return write!(f, "{}=#{}", self.kind, hex(der)),
            Value::Text(text) => text,
        };
        write!(f, "{}=", self.kind)?;
        for (index, c) in text.char_indices() {
            let is_special =
                "\"+,;<>\\".contains(c) || index == 0 && "# ".contains(c) || index + 1 == text.len() && c == ' ';
            if is_invisible(c) {
                c.encode_utf8(&mut [0; 4]).bytes().try_for_each(|byte| write!(f, "\\{byte:02X}"))?;
            } else if is_special {
                write!(f, "\\{c}")?;
            } else {
                f.write_char(c)?;
            }
        }
        Ok(())
    }
}
