//! ASN.1 as certificates and key files use it: a bounded DER and BER reader, OID names, PEM, and field trees.

mod describe;
mod error;
pub mod grammar;
mod oid;
mod oid_names;
pub mod pem;
mod reader;
mod show;
mod tag;
mod time;
mod value;

pub use describe::{MAX_FIELDS, describe};
pub use error::{Error, Problem};
pub use oid::Oid;
pub use reader::{Element, MAX_DEPTH, Reader, Rules};
pub use show::{escape_invisible, is_invisible};
pub use tag::{Class, Tag};
pub use time::format_time;
pub use value::BitString;
