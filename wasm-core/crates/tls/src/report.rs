//! What the oracle says about one connection.

use serde::Serialize;
use wire::{Finding, Side, Sides, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum DecryptionState {
    Full,
    Partial,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    NoSecrets,
    NoMatchingSecret,
    WrongSecret,
    ForwardSecrecy,
    CaptureGap,
    NoHandshake,
    Altered,
    Unsupported,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Decryption {
    pub state: DecryptionState,
    pub reason: Option<Reason>,
    /// Why it failed, and what to do about it.
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct AppData {
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
}

/// A check that could not be made.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Unchecked {
    pub rule: &'static str,
    pub side: Option<Side>,
    pub reason: String,
    /// False for checks that no observer could make; those do not stand in the way of `conforms`.
    pub blocks_verdict: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Report {
    pub version: Option<String>,
    pub cipher_suite: Option<u16>,
    pub cipher_suite_name: Option<String>,
    pub sni: Option<String>,
    pub alpn: Option<String>,
    /// The key exchange group, such as "x25519".
    pub group: Option<String>,
    pub resumed: bool,
    pub verdict: Verdict,
    /// The verdict's grounds in one sentence.
    pub summary: String,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<Unchecked>,
    pub checks_passed: u64,
    pub decryption: Sides<Decryption>,
    pub handshake_types: Sides<Vec<u8>>,
    pub app_data: Sides<Option<AppData>>,
}

/// A chain that one side sent, and what it was judged against. Certificates and staples are DER in hex.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct PresentedChain {
    pub side: Side,
    pub certificates: Vec<String>,
    pub staples: Vec<String>,
    pub host: Option<String>,
    /// Seconds since 1970.
    pub at: i64,
    pub is_trusted: bool,
    pub summary: String,
}

/// Why records cannot be read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hindrance {
    pub reason: Reason,
    pub message: String,
}

impl Hindrance {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into() }
    }
}
