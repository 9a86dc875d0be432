//! Bounds that keep any model from exhausting the stack, the memory or the user's patience.

/// Steps for one version. A step is a statement, a call, or a look at one host or message.
pub const DEFAULT_BUDGET: u64 = 20_000_000;
/// All the versions of a model together get this many budgets.
pub const BUDGETS_PER_MODEL: u64 = 10;
pub const SOURCE_BYTES: usize = 4 << 20;
/// Of blocks, calls and operators together.
pub const NESTING: usize = 100;
pub const HOSTS: usize = 20_000;
/// Parts of values, variables, processes, links and buffered messages that one version may hold.
pub const STORED_ITEMS: u64 = 3_000_000;
/// Hosts and operations that the results of one model may list.
pub const REPORTED_ITEMS: u64 = 300_000;
/// Of a name, or of what stands in a call's square brackets.
pub const NAME_BYTES: usize = 200;
pub const TIMELINE_ENTRIES: usize = 5_000;
pub const DIAGNOSTICS: usize = 100;
