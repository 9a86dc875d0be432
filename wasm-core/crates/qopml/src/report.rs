//! What a simulation found.

use crate::diagnostic::Diagnostic;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ModelResults {
    pub diagnostics: Vec<Diagnostic>,
    /// Empty if the model could not be loaded.
    pub versions: Vec<VersionResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum ModelOutcome {
    /// Every process ended, or one ran `end`.
    Finished,
    /// All that is left are servers that wait at the top of an endless loop.
    Idle,
    Deadlock,
    /// A process ran `stop`.
    Stopped,
    OverBudget,
    /// An error among the diagnostics ended it.
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct VersionResult {
    pub name: String,
    pub outcome: ModelOutcome,
    pub summary: String,
    /// The latest of the hosts' clocks.
    pub total_seconds: f64,
    pub steps: u64,
    pub lost_messages: u64,
    pub hosts: Vec<HostResult>,
    pub timeline: Timeline,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct HostResult {
    pub name: String,
    /// Its clock at the end.
    pub seconds: f64,
    pub computing_seconds: f64,
    /// None if a message that it sent has no size.
    pub bytes_sent: Option<f64>,
    /// None if no current is given for it.
    pub joules: Option<f64>,
    pub reputation: Vec<(String, f64)>,
    pub operations: Vec<OperationTotal>,
    /// The receives at which it is left waiting.
    pub waits_at: Vec<String>,
}

/// All of a host's calls of one function with the same arguments in square brackets.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct OperationTotal {
    pub function: String,
    pub label: String,
    pub calls: u64,
    pub seconds: f64,
    /// When the first of them began.
    pub first_at: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Timeline {
    pub work: Vec<Work>,
    pub transfers: Vec<Transfer>,
    /// Whether later entries were left out.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Work {
    pub host: usize,
    /// Its place among the host's `operations`.
    pub operation: usize,
    pub start: f64,
    pub end: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Transfer {
    pub from: usize,
    pub to: usize,
    pub channel: String,
    pub bytes: Option<f64>,
    pub start: f64,
    pub end: f64,
}
