//! The values that cross to the host. Their TypeScript types are generated from these.

use serde::{Deserialize, Serialize};
use wire::{DerivedKey, Row, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Connection {
    /// Stable for one capture, whatever secrets are given.
    pub id: u64,
    pub protocol: &'static str,
    pub client: String,
    pub server: String,
    pub first_frame: u64,
    /// Seconds since 1970.
    pub start_time: f64,
    #[serde(flatten)]
    pub report: tls::Report,
}

/// Flows that were not analysed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Skipped {
    pub quic: u64,
    pub dtls: u64,
    pub other: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct VerdictCounts {
    pub conforms: usize,
    pub violates: usize,
    pub inconclusive: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Overview {
    pub frames: u64,
    pub connections: usize,
    pub verdicts: VerdictCounts,
    /// Connections for which a secret was found.
    pub matched: usize,
    /// Whether any secret was given, or found inside the capture.
    pub has_secrets: bool,
    pub skipped: Skipped,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Query {
    /// Words that must all occur in a connection's endpoints, name, version, suite, verdict or findings' rule ids.
    pub search: String,
    pub verdict: Option<Verdict>,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Page {
    /// How many connections match the query in all.
    pub total: usize,
    pub connections: Vec<Connection>,
}

/// One connection, replayed with every step recorded. Its findings have a step and, where bytes prove them, a span.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Trace {
    pub connection: Connection,
    pub step_count: usize,
    pub rows: Vec<Row>,
    pub keys: Vec<DerivedKey>,
    pub chains: Vec<tls::PresentedChain>,
    /// What its cost can be estimated as.
    pub likeness: Option<crate::cost::Likeness>,
}

/// What a file is, judged by its first bytes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum FileKind {
    Capture,
    Gzip,
    Keylog,
    Key,
    /// Certificates with no private key among them.
    Certificates,
    Unknown {
        message: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum SecretStatus {
    Loaded,
    PasswordNeeded,
    WrongPassword,
    Unusable,
}

/// What came of one key log, key file or pre-shared key.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SecretOutcome {
    pub status: SecretStatus,
    /// What was loaded ("5 secrets"), or why nothing was.
    pub message: String,
}
