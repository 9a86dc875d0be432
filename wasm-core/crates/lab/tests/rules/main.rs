//! Breaks every TLS rule in a real connection, and checks that the oracle names the rule, the side and the bytes.

mod forge;
mod judge;
mod names;
mod round_trip;
