//! As much of HTTP/1 as carries sealed messages: heads, and the framing of bodies.

mod framer;
mod head;
mod parcel;
mod splitter;

pub use framer::{Framer, Piece};
pub(crate) use head::place;
pub use head::{Head, Header, host_of};
pub use parcel::{Framing, Parcel, join};
pub use splitter::Splitter;
