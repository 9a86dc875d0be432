//! How a server's key reaches a client: in TXT, TLSA or AAAA records, or in the answer to OPTIONS.

mod announcement;
pub mod dns;
mod records;

pub use announcement::Announcement;
pub use records::{Carrier, KEY_HEADER};
