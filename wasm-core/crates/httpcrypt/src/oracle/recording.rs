//! Every step of one connection, kept for the diagram and the stepper.

use super::ledger::Proof;
use crate::envelope::Profile;
use crate::http::Head;
use crate::limits::{INSPECTED_BYTES, INSPECTED_STEPS};
use crate::opener::Part;
use crate::rules::Rule;
use std::ops::Range;
use wire::text::{count, hex};
use wire::{BufferId, Check, DerivedKey, Moment, Outcome, Row, Side, Sides, Span, Step};

/// A larger message is judged, but its bytes are not drawn.
const LARGEST_SHOWN: usize = 4 << 20;
/// Enough for a first line.
const OPENING: usize = 64;
const MOST_KEYS: usize = 400;

/// The bytes of one step, and what each stretch of them is.
#[derive(Default)]
pub(super) struct Draft {
    is_kept: bool,
    pub base: u64,
    pub size: u64,
    first_frame: u64,
    /// All of them, if they are kept and not too many.
    pub bytes: Vec<u8>,
    /// With its offset, and the profile if it is that of a sealed message.
    pub head: Option<(usize, Head, Option<Profile>)>,
    /// The pieces of the body, between which there is framing.
    pub body: Vec<Range<usize>>,
    pub framing: Vec<Range<usize>>,
    /// Where the bytes begin that are not yet known to be any of those.
    marked: u64,
    has_content: bool,
}

impl Draft {
    pub fn new(is_kept: bool) -> Self {
        Self { is_kept, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub fn is_whole(&self) -> bool {
        self.bytes.len() as u64 == self.size
    }

    pub fn first_frame(&self) -> u64 {
        self.first_frame
    }

    pub fn end(&self) -> u64 {
        self.base + self.size
    }

    pub fn opening(&self) -> &[u8] {
        &self.bytes[..self.bytes.len().min(OPENING)]
    }

    pub fn add_other(&mut self, bytes: &[u8], at: Moment) {
        if self.size == 0 {
            self.first_frame = at.frame;
        }
        let room = if self.is_kept { LARGEST_SHOWN } else { OPENING } - self.bytes.len();
        self.bytes.extend_from_slice(&bytes[..bytes.len().min(room)]);
        self.size += bytes.len() as u64;
    }

    /// The bytes since the last mark, if they are shown.
    fn mark(&mut self) -> Option<Range<usize>> {
        let start = std::mem::replace(&mut self.marked, self.size);
        (self.is_kept && self.is_whole()).then_some(start as usize..self.bytes.len())
    }

    pub fn add_body(&mut self, bytes: &[u8], at: Moment) {
        self.add_other(bytes, at);
        self.has_content = true;
        match (self.mark(), self.body.last_mut()) {
            (Some(piece), Some(last)) if last.end == piece.start => last.end = piece.end,
            (piece, _) => self.body.extend(piece),
        }
    }

    /// Returns whether framing is all that there is.
    pub fn mark_framing(&mut self) -> bool {
        let line = self.mark();
        self.framing.extend(line);
        !self.has_content
    }

    pub fn mark_head(&mut self, head: &Head, profile: Option<Profile>) {
        self.has_content = true;
        self.head = self.mark().map(|all| (all.end - head.bytes.len(), head.clone(), profile));
    }

    /// For a head that has just been added.
    pub fn span_in_head(&self, head: &Head, at: Range<usize>) -> Span {
        let start = (self.size as usize).saturating_sub(head.bytes.len());
        Span::new(BufferId::Stream, start + at.start..start + at.end)
    }

    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self { base: self.end(), ..Self::new(self.is_kept) })
    }

    /// Passes over a gap.
    pub fn skip(&mut self, length: u64) -> Self {
        let taken = self.take();
        self.base += length;
        taken
    }
}

/// One tag's worth of a sealed body.
pub(super) struct Shown {
    pub part: Part,
    pub length: usize,
    pub is_first: bool,
    pub is_in_url: bool,
    pub plaintext: Option<Vec<u8>>,
}

pub(super) enum Content {
    /// The outer head of a chunked message.
    Head,
    Unit(Shown),
    /// Part of a sealed body that makes no unit.
    Remainder,
    /// HTTP that is not sealed.
    Plain,
    Foreign,
    Gap(u64),
}

pub(super) struct Recorded {
    pub step: Step,
    pub explanation: &'static str,
    pub draft: Draft,
    pub content: Content,
    pub checks: Vec<Check>,
}

pub struct Recording {
    pub(super) steps: Vec<Recorded>,
    start_ns: i64,
    keys: Vec<DerivedKey>,
    pub plaintext: Sides<wire::Plaintext>,
    /// Each side's latest step, unless that was past the limit.
    latest: Sides<Option<usize>>,
    kept_bytes: usize,
    unrecorded: u64,
}

impl Recording {
    pub(super) fn new(start_ns: i64) -> Self {
        let (plaintext, latest) = Default::default();
        Self { steps: Vec::new(), start_ns, keys: Vec::new(), plaintext, latest, kept_bytes: 0, unrecorded: 0 }
    }

    pub(super) fn add_step(&mut self, from: Side, mut draft: Draft, mut content: Content, at: Moment) {
        let index = self.steps.len();
        self.latest[from] = (index < INSPECTED_STEPS).then_some(index);
        if index > INSPECTED_STEPS {
            self.unrecorded += 1;
            let summary = format!("{} past the limit of {INSPECTED_STEPS}", count(self.unrecorded + 1, "step"));
            let last = &mut self.steps[INSPECTED_STEPS];
            (last.step.kind, last.step.label, last.step.summary) =
                (wire::StepKind::Gap, "Not drawn".to_owned(), summary);
            last.explanation =
                "These steps were judged, and their data is in the stream, but there are too many to draw.";
            return;
        }
        let time = at.time_ns.saturating_sub(self.start_ns) as f64 / 1e9;
        let (step, explanation) = super::detail::describe(from, &draft, &content);
        self.kept_bytes += 2 * draft.bytes.len();
        if self.kept_bytes > INSPECTED_BYTES || !draft.is_whole() {
            self.kept_bytes -= 2 * draft.bytes.len();
            (draft, content) = (Draft { size: draft.size, ..Draft::default() }, Content::Foreign);
        }
        self.steps.push(Recorded {
            step: Step { index, frame: at.frame, time, ..step },
            explanation,
            draft,
            content,
            checks: Vec::new(),
        });
    }

    pub(super) fn extend_step(&mut self, side: Side, framing: &Draft) {
        let Some(Recorded { step, draft, .. }) = self.latest[side].map(|index| &mut self.steps[index]) else { return };
        if draft.is_whole() && draft.end() == framing.base && !draft.is_empty() {
            draft.add_other(&framing.bytes, Moment::default());
            draft.mark_framing();
        }
        step.size += framing.size;
    }

    /// Adds a result to that side's latest step, and returns the step and the result's bytes there.
    pub(super) fn add_check(
        &mut self,
        side: Side,
        rule: Rule,
        check: Check,
        proof: Proof,
    ) -> Option<(usize, Option<Span>)> {
        let recorded = &mut self.steps[self.latest[side]?];
        let span = match proof {
            _ if !recorded.draft.is_whole() => None,
            Proof::None => None,
            Proof::At(span) => Some(span),
            Proof::Unit => recorded.proof_of(rule),
        };
        if check.outcome == Outcome::Failed {
            recorded.step.finding =
                recorded.step.finding.into_iter().chain([check.kind]).min_by_key(|&kind| kind as u8);
        }
        recorded.checks.push(Check { span, ..check });
        Some((recorded.step.index, span))
    }

    pub(super) fn add_key(&mut self, name: &str, value: &[u8], origin: &str) {
        let (hex, step) = (hex(value), self.steps.len());
        if self.keys.len() < MOST_KEYS && self.keys.iter().all(|key| key.hex != hex) {
            self.keys.push(DerivedKey { name: name.to_owned(), hex, origin: origin.to_owned(), step });
        }
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn steps(&self, first: usize, count: usize) -> Vec<Step> {
        self.steps.iter().skip(first).take(count).map(|recorded| recorded.step.clone()).collect()
    }

    pub fn keys(&self) -> &[DerivedKey] {
        &self.keys
    }

    pub fn rows(&self) -> Vec<Row> {
        wire::fold(&self.steps.iter().map(|recorded| wire::Part::Step(&recorded.step)).collect::<Vec<_>>())
    }
}
