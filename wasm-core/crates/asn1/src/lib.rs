//! ASN.1 as certificates and key files use it: a bounded DER and BER reader, declared grammars, OID names, PEM, and
//! field trees.

pub mod bare;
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
mod typed;
mod value;

pub use describe::{MAX_FIELDS, describe};
pub use error::{Error, Problem};
pub use oid::Oid;
pub use reader::{Element, MAX_DEPTH, Reader, Rules};
pub use show::{escape_invisible, is_invisible};
pub use tag::{Class, Tag};
pub use time::{format_time, parse_iso_time};
pub use typed::*;
pub use value::BitString;
