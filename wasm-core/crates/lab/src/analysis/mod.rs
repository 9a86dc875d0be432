//! One pass over a capture. It keeps a summary and the file offsets of each connection, and no payloads.

mod flow;
mod inspection;
mod judge;
mod locate;
mod results;

pub use inspection::Inspection;
pub use judge::Recording;

use crate::files::Vault;
use crate::view::Skipped;
use capture::{CaptureError, Decoder, Ending, Events, FlowId, FlowInfo, GapCause, Origin, SecretSource};
use flow::{Flow, Happening};
use results::Results;
use std::collections::BTreeMap;
use tls::Job;

/// What all undecided connections together may hold.
const MOST_HELD: usize = 128 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Hash each direction's application data.
    pub digest: bool,
    /// Leave large AES-GCM records to the host, through [`Offload`].
    pub offload: bool,
    /// Keep file offsets, so that connections can be inspected afterwards.
    pub rereadable: bool,
}

/// Work that the host can do faster. After each input, repeat `jobs` and `answer` while `awaits_host`.
pub trait Offload {
    fn awaits_host(&self) -> bool;
    fn jobs<'a>(&'a mut self, add: &mut dyn FnMut(Job<'a>));
    /// One plaintext or None for each job, in order. For None the core does the work itself.
    fn answer(&mut self, answers: Vec<Option<Vec<u8>>>, vault: &mut Vault);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Final,
    /// Secrets turned up after connections that need them. The vault has them now: analyse the capture again.
    Repeat,
}

#[derive(Default)]
struct Flows {
    options: Options,
    open: BTreeMap<FlowId, Flow>,
    /// Flows whose oracle waits for the host. They are moved here to be listed without visiting the rest.
    waiting: BTreeMap<FlowId, Flow>,
    held: usize,
    results: Results,
    skipped: Skipped,
    warnings: Vec<String>,
    has_flows: bool,
    has_late_secrets: bool,
}

impl Flows {
    fn update(&mut self, id: FlowId, vault: &mut Vault, change: impl FnOnce(&mut Flow)) {
        if let Some(flow) = self.waiting.get_mut(&id) {
            return change(flow);
        }
        let Some(flow) = self.open.get_mut(&id) else { return };
        self.held -= flow.held();
        change(flow);
        if self.held + flow.held() > MOST_HELD {
            flow.decide_now();
        }
        self.held += flow.held();
        let Some(oracle) = flow.oracle() else { return };
        oracle.run(vault);
        if oracle.is_done() {
            let judged = self.open.remove(&id).and_then(Flow::into_judged);
            self.skipped.other += u64::from(self.results.add(id, judged, self.options.rereadable).is_none());
        } else if oracle.awaits_host() {
            self.waiting.extend(self.open.remove_entry(&id));
        }
    }
}

struct Receiver<'a> {
    flows: &'a mut Flows,
    vault: &'a mut Vault,
}

impl Events for Receiver<'_> {
    fn open(&mut self, flow: FlowId, info: &FlowInfo) {
        let Options { digest, offload, rereadable } = self.flows.options;
        self.flows.has_flows = true;
        self.flows
            .open
            .insert(flow, Flow::new(info.clone(), tls::Options { digest, offload, record: false }, rereadable));
    }

    fn data(&mut self, flow: FlowId, from: usize, bytes: &[u8], origin: Origin) {
        self.flows.update(flow, self.vault, |flow| flow.data(from, bytes, origin));
    }

    fn gap(&mut self, flow: FlowId, from: usize, length: u64, cause: GapCause, frame: u64) {
        let cause = if cause == GapCause::SnapLength { tls::GapCause::SnapLength } else { tls::GapCause::Lost };
        self.flows.update(flow, self.vault, |flow| flow.add(from, frame, Happening::Gap(length, cause), &[]));
    }

    fn conflict(&mut self, flow: FlowId, from: usize, frame: u64) {
        self.flows.update(flow, self.vault, |flow| flow.add(from, frame, Happening::Conflict, &[]));
    }

    fn close(&mut self, flow: FlowId, endings: [Ending; 2]) {
        self.flows.update(flow, self.vault, |flow| flow.close(endings));
        // Only what has no oracle can still be here.
        if self.flows.open.remove(&flow).is_some() {
            self.flows.skipped.other += 1;
        }
    }

    fn secrets(&mut self, text: &[u8], source: SecretSource) {
        let is_new = self.vault.add_embedded(text, source, &mut self.flows.warnings);
        self.flows.has_late_secrets |= is_new && self.flows.has_flows;
    }
}

/// `push` the file in slices, then `end`, then `conclude`.
pub struct Analysis {
    decoder: Decoder,
    flows: Flows,
    frames: u64,
    has_begun: bool,
}

impl Analysis {
    pub fn new(options: Options) -> Self {
        Self { decoder: Decoder::new(), flows: Flows { options, ..Flows::default() }, frames: 0, has_begun: false }
    }

    pub fn push(&mut self, bytes: &[u8], vault: &mut Vault) -> Result<(), CaptureError> {
        if !std::mem::replace(&mut self.has_begun, true) {
            vault.keyring.begin_pass();
        }
        self.decoder.push(bytes, &mut Receiver { flows: &mut self.flows, vault })
    }

    pub fn end(&mut self, vault: &mut Vault) -> Result<(), CaptureError> {
        let summary = self.decoder.finish(&mut Receiver { flows: &mut self.flows, vault })?;
        let other = self.flows.skipped.other + summary.other_flows;
        self.flows.skipped = Skipped { quic: summary.quic_flows, dtls: summary.dtls_flows, other };
        self.flows.warnings.extend(summary.warnings);
        self.frames = summary.frames;
        Ok(())
    }

    pub fn warn(&mut self, warning: String) {
        self.flows.warnings.push(warning);
    }

    pub fn conclude(&mut self, vault: &mut Vault) -> Pass {
        if vault.secrets.take_late_sessions() | vault.keyring.take_late_sighting() | self.flows.has_late_secrets {
            return Pass::Repeat;
        }
        self.flows.results.conclude(vault.has_keylog);
        Pass::Final
    }
}

impl Offload for Analysis {
    fn awaits_host(&self) -> bool {
        !self.flows.waiting.is_empty()
    }

    fn jobs<'a>(&'a mut self, add: &mut dyn FnMut(Job<'a>)) {
        self.flows.waiting.values_mut().filter_map(Flow::oracle).for_each(|oracle| oracle.jobs(&mut *add));
    }

    fn answer(&mut self, answers: Vec<Option<Vec<u8>>>, vault: &mut Vault) {
        let mut answers = answers.into_iter();
        for (id, flow) in std::mem::take(&mut self.flows.waiting) {
            self.flows.open.insert(id, flow);
            self.flows
                .update(id, vault, |flow| flow.oracle().into_iter().for_each(|oracle| oracle.answer(&mut answers)));
        }
    }
}
