//! A record of each value that a key schedule works out, with the values that went into it.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum KeyRole {
    /// Sent in the clear, or fixed by the standard.
    Public,
    /// A hash of handshake messages.
    Transcript,
    Secret,
    /// A key or IV that protects records.
    RecordKey,
    /// A Finished value or a binder.
    Proof,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyValue {
    pub role: KeyRole,
    pub name: String,
    pub value: Vec<u8>,
    /// How it follows from its inputs, or where it came from if it has none.
    pub formula: String,
    /// Each means the latest value of that name.
    pub inputs: Vec<String>,
}

#[derive(Default)]
pub struct Journal {
    /// None when nobody will look at them.
    values: Option<Vec<KeyValue>>,
    logged: Vec<(&'static str, Vec<u8>)>,
}

impl Journal {
    pub fn new(keeps_values: bool) -> Self {
        Self { values: keeps_values.then(Vec::new), logged: Vec::new() }
    }

    pub fn keeps_values(&self) -> bool {
        self.values.is_some()
    }

    pub fn note(&mut self, role: KeyRole, name: &str, value: &[u8], formula: &str, inputs: &[&str]) {
        if let Some(values) = self.values.as_mut().filter(|_| !value.is_empty()) {
            let inputs = inputs.iter().map(|&input| input.to_owned()).collect();
            values.push(KeyValue { role, name: name.into(), value: value.into(), formula: formula.into(), inputs });
        }
    }

    /// Marks a secret for the key log.
    pub(crate) fn log(&mut self, label: &'static str, secret: &[u8]) {
        self.logged.push((label, secret.to_vec()));
    }

    pub fn take_values(&mut self) -> Vec<KeyValue> {
        self.values.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn take_logged(&mut self) -> Vec<(&'static str, Vec<u8>)> {
        std::mem::take(&mut self.logged)
    }
}
