//! The wasm-bindgen boundary. It converts values and holds objects; it decides nothing.

mod certificates;
mod cost;
mod httpcrypt;
mod jobs;
mod live;
mod sockets;

use jobs::Batch;
use lab::{Analysis, Inspection, Offload, Options, Pass, Recording, Vault};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wire::Side;

type Value = Result<JsValue, JsValue>;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn clock() -> f64;
}

/// Text and one `JSON.parse` are far cheaper than building each object through the boundary.
fn to_js(value: &impl Serialize) -> Value {
    js_sys::JSON::parse(&serde_json::to_string(value).map_err(JsError::from)?)
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T, JsError> {
    Ok(serde_json::from_str(json)?)
}

/// A refusal becomes an exception.
fn answer(result: Result<impl Serialize, String>) -> Value {
    to_js(&or_throw(result)?)
}

fn or_throw<T>(result: Result<T, String>) -> Result<T, JsError> {
    result.map_err(|why| JsError::new(&why))
}

fn missing(what: &str) -> JsError {
    JsError::new(&format!("There is no {what}."))
}

#[wasm_bindgen(unchecked_return_type = "FileKind")]
pub fn identify(head: &[u8]) -> Value {
    to_js(&lab::identify(head))
}

#[wasm_bindgen(unchecked_return_type = "RuleInfo[]")]
pub fn rules() -> Value {
    to_js(&lab::rules())
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Gunzip(capture::Gunzip);

#[wasm_bindgen]
impl Gunzip {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn feed(&mut self, input: &[u8]) {
        self.0.feed(input);
    }

    /// At most `most` bytes; none when more input is needed.
    pub fn drain(&mut self, most: usize) -> Vec<u8> {
        self.0.drain(most)
    }

    /// A warning, if the stream was cut off or damaged.
    pub fn finish(&mut self) -> Option<String> {
        self.0.finish()
    }
}

/// One capture, its secrets, and the connection being inspected.
#[wasm_bindgen]
pub struct Core {
    vault: Vault,
    analysis: Analysis,
    inspection: Option<Inspection>,
    recording: Option<Recording>,
    batch: Batch,
    input: Vec<u8>,
}

impl Default for Core {
    fn default() -> Self {
        Self::new()
    }
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        let analysis = Analysis::new(Options::default());
        Self {
            vault: Vault::default(),
            analysis,
            inspection: None,
            recording: None,
            batch: Batch::default(),
            input: Vec::new(),
        }
    }

    #[wasm_bindgen(js_name = addKeylog, unchecked_return_type = "SecretOutcome")]
    pub fn add_keylog(&mut self, name: &str, text: &[u8]) -> Value {
        to_js(&self.vault.add_keylog(name, text))
    }

    #[wasm_bindgen(js_name = addKey, unchecked_return_type = "SecretOutcome")]
    pub fn add_key(&mut self, name: &str, bytes: &[u8], password: Option<String>) -> Value {
        to_js(&self.vault.add_key(name, bytes, password.as_deref()))
    }

    #[wasm_bindgen(js_name = addRoots, unchecked_return_type = "SecretOutcome")]
    pub fn add_roots(&mut self, name: &str, bytes: &[u8]) -> Value {
        to_js(&self.vault.add_roots(name, bytes))
    }

    #[wasm_bindgen(js_name = addPsk, unchecked_return_type = "SecretOutcome")]
    pub fn add_psk(&mut self, hex: &str) -> Value {
        to_js(&self.vault.add_psk(hex))
    }

    /// Starts a pass over a capture.
    pub fn begin(&mut self, digest: bool, offload: bool, rereadable: bool) {
        self.analysis = Analysis::new(Options { digest, offload, rereadable });
        (self.inspection, self.recording) = (None, None);
    }

    /// The address of a buffer of `length` bytes, for the host to fill before `push` or `supply`.
    pub fn input(&mut self, length: usize) -> *mut u8 {
        self.input.resize(length, 0);
        self.input.as_mut_ptr()
    }

    pub fn push(&mut self) -> Result<(), JsError> {
        Ok(self.analysis.push(&self.input, &mut self.vault)?)
    }

    pub fn end(&mut self, warning: Option<String>) -> Result<(), JsError> {
        warning.into_iter().for_each(|warning| self.analysis.warn(warning));
        Ok(self.analysis.end(&mut self.vault)?)
    }

    /// Returns false if the capture must be read once more.
    pub fn conclude(&mut self) -> bool {
        self.analysis.conclude(&mut self.vault) == Pass::Final
    }

    #[wasm_bindgen(js_name = awaitsHost)]
    pub fn awaits_host(&self) -> bool {
        self.inspection.as_ref().map_or(self.analysis.awaits_host(), Inspection::awaits_host)
    }

    /// Seven numbers for each AES-GCM job: the key's address and length, the nonce's address, the associated
    /// data's address and length, and the sealed bytes' address and length. They hold until `resume`.
    pub fn jobs(&mut self) -> Vec<usize> {
        self.batch.list(working(&mut self.inspection, &mut self.analysis))
    }

    pub fn answer(&mut self, job: usize, plaintext: Vec<u8>) {
        self.batch.answer(job, plaintext);
    }

    /// Goes on. Jobs that were not answered are done here.
    pub fn resume(&mut self) {
        working(&mut self.inspection, &mut self.analysis).answer(self.batch.take_answers(), &mut self.vault);
    }

    #[wasm_bindgen(js_name = connectionCount)]
    pub fn connection_count(&self) -> usize {
        self.analysis.connection_count()
    }

    #[wasm_bindgen(unchecked_return_type = "Overview")]
    pub fn overview(&self) -> Value {
        to_js(&self.analysis.overview(&self.vault))
    }

    /// Takes a `Query` as JSON.
    #[wasm_bindgen(unchecked_return_type = "Page")]
    pub fn page(&mut self, query: &str) -> Value {
        to_js(&self.analysis.page(&from_json(query)?))
    }

    /// Starts to reread a connection. Until `trace`, jobs are the inspection's.
    pub fn inspect(&mut self, id: f64) -> Result<(), JsError> {
        self.recording = None;
        self.inspection =
            Some(self.analysis.inspect(id as u64, &mut self.vault).ok_or_else(|| missing("such connection"))?);
        Ok(())
    }

    /// The start and end of the part of the capture that the inspection needs next, or nothing.
    pub fn wanted(&self) -> Vec<f64> {
        let range = self.inspection.as_ref().and_then(Inspection::wanted);
        range.map(|range| vec![range.start as f64, range.end as f64]).unwrap_or_default()
    }

    pub fn supply(&mut self, start: f64) -> Result<(), JsError> {
        let is_used = self
            .inspection
            .as_mut()
            .is_some_and(|inspection| inspection.supply(start as u64, &self.input, &mut self.vault));
        is_used.then_some(()).ok_or_else(|| JsError::new("The capture has changed since it was opened. Open it again."))
    }

    #[wasm_bindgen(js_name = takePlaintext)]
    pub fn take_plaintext(&mut self, of_client: bool) -> Vec<u8> {
        let side = if of_client { Side::Client } else { Side::Server };
        self.inspection.as_mut().map(|inspection| inspection.take_plaintext(side)).unwrap_or_default()
    }

    /// Drops an inspection that could not be completed.
    pub fn abandon(&mut self) {
        self.inspection = None;
    }

    #[wasm_bindgen(unchecked_return_type = "Trace")]
    pub fn trace(&mut self) -> Value {
        let finished = self.inspection.take().and_then(|inspection| self.analysis.trace(inspection));
        let (trace, recording) = finished.ok_or_else(|| missing("inspection"))?;
        self.recording = Some(recording);
        to_js(&trace)
    }

    #[wasm_bindgen(unchecked_return_type = "Step[]")]
    pub fn steps(&self, first: usize, count: usize) -> Value {
        to_js(&self.recording.as_ref().ok_or_else(|| missing("inspected connection"))?.steps(first, count))
    }

    #[wasm_bindgen(unchecked_return_type = "StepDetail")]
    pub fn detail(&self, step: usize) -> Value {
        to_js(
            &self
                .recording
                .as_ref()
                .and_then(|recording| recording.detail(step))
                .ok_or_else(|| missing("such step"))?,
        )
    }
}

fn working<'a>(inspection: &'a mut Option<Inspection>, analysis: &'a mut Analysis) -> &'a mut dyn Offload {
    match inspection {
        Some(inspection) => inspection,
        None => analysis,
    }
}
