//! Certificates, public keys and private key files. Nothing here validates a certification path.

mod algorithm;
mod certificate;
mod grammar;
mod key_file;
mod key_usage;
mod name;
mod public_key;

pub use asn1::format_time;
pub use certificate::{Certificate, Extension};
pub use grammar::{describe_certificate, describe_der, describe_name, describe_public_key};
pub use key_file::{KeyFile, KeyFileError, MAX_KEY_FILE_LEN, load_rsa_keys, looks_like_key_file};
pub use key_usage::KeyUsage;
pub use name::Name;
pub use public_key::parse_public_key;
