//! The endpoints, alone and in the live lab.

mod authentication;
mod damage;
mod downgrade;
mod eavesdropper;
#[path = "../common/files.rs"]
mod files;
mod format;
mod hello;
mod httpcrypt;
mod limits;
mod matrix;
mod order;
mod padding;
mod pair;
mod pki;
mod puppet;
mod renegotiation;
mod resumption;
mod rfc8448;
mod runs;
mod scenarios;
mod stations;
mod sweep;
#[path = "../common/tally.rs"]
mod tally;
mod tampering;
mod third_party;
