//! The keyUsage extension (RFC 5280 section 4.2.1.3).

use std::fmt;

use asn1::{Element, Error};

const BIT_NAMES: [&str; 9] = [
    "digitalSignature",
    "nonRepudiation",
    "keyEncipherment",
    "dataEncipherment",
    "keyAgreement",
    "keyCertSign",
    "cRLSign",
    "encipherOnly",
    "decipherOnly",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyUsage([bool; BIT_NAMES.len()]);

impl KeyUsage {
    pub(crate) fn from_element(element: &Element<'_>) -> Result<Self, Error> {
        let bits = element.bit_string()?;
        Ok(Self(std::array::from_fn(|index| bits.is_set(index))))
    }

    pub fn digital_signature(&self) -> bool {
        self.0[0]
    }

    pub fn key_encipherment(&self) -> bool {
        self.0[2]
    }

    pub fn key_agreement(&self) -> bool {
        self.0[4]
    }

    pub fn key_cert_sign(&self) -> bool {
        self.0[5]
    }
}

impl fmt::Display for KeyUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> =
            BIT_NAMES.into_iter().zip(self.0).filter_map(|(name, set)| set.then_some(name)).collect();
        if names.is_empty() { f.write_str("none") } else { f.write_str(&names.join(", ")) }
    }
}
