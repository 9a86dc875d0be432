//! The ASN.1 grammars, with a plain explanation of each field. They say what can be written, not what is valid.

mod algorithms;
mod bundle;
mod certificate;
mod crl;
mod extension_values;
mod extensions;
mod keys;
mod names;
mod ocsp;
mod request;
mod strings;

pub use algorithms::*;
pub use bundle::*;
pub use certificate::*;
pub use crl::*;
pub use extension_values::*;
pub use extensions::*;
pub use keys::*;
pub use names::*;
pub use ocsp::*;
pub use request::*;
pub use strings::*;

use asn1::{Asn1, Bits, Element, Error};

/// Shows a field as its value displays itself.
fn displayed<T: Asn1 + std::fmt::Display>(element: &Element<'_>) -> Result<String, Error> {
    Ok(T::decode(element)?.to_string())
}

fn bit_names(bits: &Bits, names: &[&str]) -> String {
    let set: Vec<&str> = names.iter().enumerate().filter(|(bit, _)| bits.is_set(*bit)).map(|(_, name)| *name).collect();
    if set.is_empty() { "none".to_owned() } else { set.join(", ") }
}

fn counted(list: &Element<'_>, noun: &str) -> Result<String, Error> {
    Ok(wire::text::count(list.children().each("").count() as u64, noun))
}
