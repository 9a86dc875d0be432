//! What is not a whole record: gaps, cut records, other protocols' bytes, and the end of the stream.

use super::caption::Caption;
use super::direction::Piece;
use super::framer::{Chunk, Item};
use super::ledger::Locus;
use super::recording::Syntax;
use super::{GapCause, Moment, Oracle};
use crate::checks::Place;
use crate::codes::content;
use crate::record::{HEADER_LEN, Header};
use crate::report::Hindrance;
use crate::rules::Rule;
use crate::session::Stage;
use wire::text::{count, first_line, gist};
use wire::{Reason, Side, StepKind};

impl Oracle {
    /// Takes note that two copies of the same bytes differed.
    pub fn conflict(&mut self, from: Side, frame: u64) {
        let why = format!("Frame {frame} repeats bytes from the {from} with other contents. The first copy was used.");
        self.checks.note(Rule::OverlapConflict, why);
        let locus = Locus { frame, step: None, ..self.ledger.latest() };
        self.ledger.file(self.checks.take(), None, locus, None);
    }

    /// After this, the side's next bytes may be the middle of anything.
    pub(super) fn lose_place(&mut self, side: Side) {
        self.session.hide(side);
        self.drop_partial_messages(side);
        self.directions[side].lost_boundary = true;
    }

    pub(super) fn drop_partial_messages(&mut self, side: Side) {
        let direction = &mut self.directions[side];
        for piece in [std::mem::take(&mut direction.partial_handshake), std::mem::take(&mut direction.partial_alert)] {
            let Some(&kind) = piece.bytes.first() else { continue };
            let name = if piece.content_type == content::ALERT {
                "Alert".to_owned()
            } else {
                crate::codes::handshake::name(kind)
            };
            // Results gathered so far are about the record in hand, not about this leftover.
            let held = self.checks.take();
            self.emit(side, piece, Syntax::Opaque, || Caption::fragment(&format!("{name} (incomplete)")));
            self.directions[side].pending.extend(held);
        }
    }

    pub(super) fn on_preamble(&mut self, side: Side, chunk: Chunk) {
        if !std::mem::replace(&mut self.has_preamble, true) {
            self.checks.note(Rule::NotTls, format!("Another protocol comes before TLS: {}.", gist(&chunk.bytes)));
        }
        self.emit_foreign(side, chunk, "Before TLS");
    }

    pub(super) fn on_bytes_after_closure(&mut self, side: Side, chunk: Chunk) {
        self.checks
            .note(Rule::NotTls, format!("The {side} sent other bytes after closing TLS: {}.", gist(&chunk.bytes)));
        self.emit_foreign(side, chunk, "After TLS");
    }

    fn emit_foreign(&mut self, side: Side, chunk: Chunk, label: &str) {
        let summary = first_line(&chunk.bytes);
        let mut piece = Piece { at: chunk.at, ..Piece::default() };
        piece.carriers.extend(self.carrier(chunk, None, 0));
        self.emit(side, piece, Syntax::Foreign, || Caption::foreign(label, summary));
    }

    pub(super) fn on_junk(&mut self, side: Side, chunk: Chunk) {
        let text = gist(&chunk.bytes);
        let direction = &self.directions[side];
        let hindrance = match () {
            _ if !self.session.is_followed() => self.session.why_unfollowed(),
            _ if self.session.closure(side).is_some() => return self.on_bytes_after_closure(side, chunk),
            _ if direction.lost_framing => {
                Hindrance::new(Reason::CaptureGap, "Record boundaries were lost after a gap.")
            }
            _ if !direction.has_records => {
                let verb = if side == Side::Server { "answered with" } else { "sent" };
                let why = format!("The {side} {verb} something that is not TLS: {text}.");
                self.checks.note(Rule::NotTls, why.clone());
                Hindrance::new(Reason::NoHandshake, why)
            }
            // The server may have picked a version with other records, such as SSL 2.0.
            _ if self.session.version().is_none() && self.session.is_hidden(Side::Server) => {
                self.session.why_no_scheme()
            }
            _ => {
                self.is_wrapped |=
                    self.has_preamble && !self.session.has_finished(side) && self.directions[side].opened == 0;
                let header = Place::Stream(chunk.offset..chunk.offset + HEADER_LEN as u64);
                self.checks.fail(
                    Rule::RecordMalformed,
                    header,
                    format!("The {side} sent bytes that are no record: {text}."),
                );
                Hindrance::new(Reason::Altered, "Bytes that are no record interrupt the stream.")
            }
        };
        self.directions[side].hinder(hindrance);
        self.lose_place(side);
        self.directions[side].lost_framing = true;
        self.emit_foreign(side, chunk, "Not TLS");
    }

    pub(super) fn on_cut(&mut self, side: Side, chunk: Chunk) {
        let direction = &mut self.directions[side];
        let is_last = matches!(direction.framer.front(), Some(Item::End(_)));
        let header = Header::read(&chunk.bytes);
        if is_last && self.session.closure(side).is_some() {
            return self.on_bytes_after_closure(side, chunk);
        }
        if is_last && !direction.has_records && chunk.bytes[0] != content::HANDSHAKE && chunk.bytes[0] != content::ALERT
        {
            return self.on_junk(side, chunk);
        }
        let stage = self.session.stage(side);
        if is_last {
            let how = if direction.ending.is_complete && direction.ending.closed { "connection" } else { "capture" };
            let why = format!("The {how} ends in the middle of a record from the {side}.");
            self.checks.note(Rule::CaptureGap, why.clone());
            direction.hinder(Hindrance::new(Reason::CaptureGap, why));
        }
        // The whole messages at the front of a cut plaintext record are still good: often the ServerHello.
        let is_plain_handshake =
            stage == Stage::Plain && header.is_some_and(|header| header.content_type == content::HANDSHAKE);
        let is_readable =
            !direction.lost_boundary && self.session.is_followed() && !self.session.owes_change_cipher_spec(side);
        if is_plain_handshake && is_readable && chunk.bytes.len() > HEADER_LEN {
            let piece = Piece {
                content_type: content::HANDSHAKE,
                bytes: chunk.bytes[HEADER_LEN..].to_vec(),
                at: chunk.at,
                ..Piece::default()
            };
            let carrier = self.carrier(chunk, None, piece.bytes.len());
            return self.on_contents(side, piece, carrier);
        }
        if is_last {
            // If its length was altered, the record may hold all that the peer went on to answer.
            self.session.hide(side);
        }
        self.emit_record(side, chunk, stage, Caption::fragment("Incomplete record"));
    }

    pub(super) fn on_gap(&mut self, side: Side, length: Option<u64>, cause: GapCause, at: Moment) {
        self.lose_place(side);
        let (reason, why, advice) = match (length, cause) {
            (None, _) => (
                Reason::NoHandshake,
                format!("The capture starts after the {side} had begun to send."),
                "Start capturing before the connection opens.",
            ),
            (Some(length), GapCause::Lost) => (
                Reason::CaptureGap,
                format!("The capture lacks {} from the {side}.", count(length, "byte")),
                "Capture again with a larger buffer or a narrower filter.",
            ),
            (Some(length), GapCause::SnapLength) => (
                Reason::CaptureGap,
                format!("The snap length cut off {} from the {side}.", count(length, "byte")),
                "Capture whole packets (tcpdump -s 0).",
            ),
        };
        self.checks.note(Rule::CaptureGap, why.clone());
        let direction = &mut self.directions[side];
        (direction.has_gap, direction.lost_framing) = (true, true);
        direction.hinder(Hindrance::new(reason, format!("{why} {advice}")));
        let piece = Piece { at, stage: self.session.stage(side), ..Piece::default() };
        self.emit(side, piece, Syntax::Foreign, || Caption {
            kind: StepKind::Gap,
            label: "Gap".to_owned(),
            summary: length.map_or("before the capture".to_owned(), |length| format!("{} missing", count(length, "byte"))),
            explanation: "These bytes were sent, but the capture does not have them. Nothing that depends on them is held against either side.",
        });
    }

    pub(super) fn on_end(&mut self, side: Side, at: Moment) {
        let direction = &mut self.directions[side];
        direction.is_ended = true;
        if direction.framer.is_unused() && !direction.ending.is_complete {
            let why = format!("Nothing from the {side} is in the capture.");
            self.checks.note(Rule::CaptureGap, why.clone());
            direction.hinder(Hindrance::new(Reason::CaptureGap, format!("{why} It may hold one direction only.")));
        } else if !direction.partial_handshake.bytes.is_empty() && self.session.closure(side).is_none() {
            direction.hinder(Hindrance::new(
                Reason::CaptureGap,
                format!("The {side}'s stream ends in the middle of a handshake message."),
            ));
            self.session.hide(side);
        }
        self.drop_partial_messages(side);
        let direction = &mut self.directions[side];
        let mut results = std::mem::take(&mut direction.pending);
        results.extend(self.checks.take());
        let locus = direction.last.unwrap_or(Locus { frame: at.frame, step: None, ..self.ledger.latest() });
        self.ledger.file(results, Some(side), locus, self.recording.as_mut());
    }
}
