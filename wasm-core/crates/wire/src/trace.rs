//! The trace model behind the diagram, the stepper and the inspector. It names no protocol.

use crate::finding::{Check, Kind, Side, Sides};
use crate::tree::{BufferId, FieldNode};
use serde::Serialize;

/// Runs of data longer than this are folded, apart from their first and last steps.
const LONGEST_OPEN_RUN: usize = 8;
const OPEN_AT_START: usize = 3;
const OPEN_AT_END: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum StepKind {
    Handshake,
    /// A message that steers the connection, such as ChangeCipherSpec or a heartbeat.
    Control,
    Alert,
    Data,
    /// A protected record that could not be read.
    Unreadable,
    /// Bytes that the capture lacks.
    Gap,
    /// Bytes of another protocol, such as the dialogue before STARTTLS.
    Foreign,
}

impl StepKind {
    pub fn is_bulk(self) -> bool {
        matches!(self, Self::Data | Self::Unreadable)
    }
}

/// The keys under which a message travelled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Epoch {
    pub name: String,
    pub encrypted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Step {
    pub index: usize,
    pub from: Side,
    pub kind: StepKind,
    pub label: String,
    /// One line on its contents. It may quote the capture, so it is text and never markup.
    pub summary: String,
    pub epoch: Epoch,
    pub frame: u64,
    /// Seconds since the connection's first packet.
    pub time: f64,
    /// Bytes in the message.
    pub size: u64,
    /// Each side's state after this step.
    pub states: Sides<String>,
    /// The gravest finding made here.
    pub finding: Option<Kind>,
}

/// A run of data steps that the diagram shows as one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Fold {
    pub first: usize,
    pub count: usize,
    pub bytes: Sides<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "row", rename_all = "lowercase")]
pub enum Row {
    Step(Step),
    Fold(Fold),
}

/// The diagram's rows, with long runs of data folded.
pub fn fold(steps: &[&Step]) -> Vec<Row> {
    let is_foldable = |step: &Step| step.kind.is_bulk() && step.finding.is_none();
    let open = |run: &[&Step]| run.iter().map(|&step| Row::Step(step.clone())).collect::<Vec<_>>();
    let runs = steps.chunk_by(|a, b| is_foldable(a) && is_foldable(b));
    runs.flat_map(|run| {
        if run.len() <= LONGEST_OPEN_RUN {
            return open(run);
        }
        let (start, rest) = run.split_at(OPEN_AT_START);
        let (folded, end) = rest.split_at(rest.len() - OPEN_AT_END);
        let bytes = Sides::from_fn(|side| folded.iter().filter(|step| step.from == side).map(|step| step.size).sum());
        [open(start), vec![Row::Fold(Fold { first: folded[0].index, count: folded.len(), bytes })], open(end)].concat()
    })
    .collect()
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Buffer {
    pub id: BufferId,
    /// Where the first byte stands in the sender's TCP stream. Zero for plaintext.
    pub base: u64,
    pub hex: String,
}

/// Says that these plaintext bytes travelled as those stream bytes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Link {
    pub plaintext: usize,
    pub stream: usize,
    pub length: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct StepDetail {
    pub step: Step,
    /// What this kind of message does, in plain words.
    pub explanation: &'static str,
    /// The stream buffer, then the plaintext buffer if there is one. Empty for a gap.
    pub buffers: Vec<Buffer>,
    /// Why there are no buffers although the step had bytes.
    pub omitted: Option<String>,
    pub links: Vec<Link>,
    pub fields: Vec<FieldNode>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct DerivedKey {
    pub name: String,
    pub hex: String,
    /// Where it came from: the key log, or the formula that gave it.
    pub origin: String,
    /// The step at which it was first used.
    pub step: usize,
}
