//! Bounds on what a whole capture may cost. `docs/limits.md` states them for users.

const MIB: usize = 1 << 20;

/// What the connections being judged may hold together. The newest are put off to another pass.
pub const OPEN_BYTES: usize = 128 * MIB;
/// Passes over one capture.
pub const PASSES: u32 = 32;
/// What one connection holds while a direction is silent or unclear.
pub const UNDECIDED_BYTES: usize = MIB;
/// The same, while memory is short.
pub const UNDECIDED_BYTES_WHEN_SHORT: usize = 192 << 10;
/// Bytes put together from IP fragments, which stand nowhere in the file and so are kept for rereading.
pub const REASSEMBLED_BYTES: usize = 64 * MIB;
