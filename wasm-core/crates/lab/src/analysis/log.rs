//! All that is needed to judge a connection again, given the capture.

use super::judge::Judge;
use super::locate::{Plan, Protocol};
use super::tape::{Content, Event, Tape};
use capture::Ending;
use tls::{GapCause, Stretch};
use wire::{Moment, Side, Sides};

/// A frame that repeated bytes with other contents.
#[derive(Clone, Copy)]
pub struct Conflict {
    pub order: u64,
    pub from: Side,
    pub frame: u64,
}

#[derive(Default)]
pub struct Log {
    pub tapes: Sides<Tape>,
    pub reassembled: Vec<u8>,
    pub conflicts: Vec<Conflict>,
    pub stretches: Vec<Stretch>,
    /// The order of the last happening that was held back until the protocol was known. The oracle first ran after it,
    /// and an inspection must do the same: where a side's start was not captured, the oracle takes the two sides in
    /// another order if it runs sooner, and a finding could then move to the other side and frame.
    pub first_run: u64,
}

/// How a connection is to be judged, and how it ended.
#[derive(Clone, Copy)]
pub struct Terms {
    pub plan: Plan,
    pub first: Moment,
    pub endings: [Ending; 2],
}

impl Terms {
    pub fn side(&self, end: usize) -> Side {
        if end == self.plan.client { Side::Client } else { Side::Server }
    }

    pub fn by_side<T: Copy>(&self, ends: [T; 2]) -> Sides<T> {
        Sides { client: ends[self.plan.client], server: ends[1 - self.plan.client] }
    }

    pub fn oracle(&self, options: tls::Options) -> Judge {
        match self.plan.protocol {
            Protocol::Tls(starts) => Judge::Tls(Box::new(tls::Oracle::new(self.by_side(starts), self.first, options))),
            Protocol::HttpCrypt { server, saw_start } => {
                let options = httpcrypt::Options { digest: options.digest, record: options.record };
                Judge::HttpCrypt(Box::new(httpcrypt::Oracle::new(server.to_string(), saw_start, self.first, options)))
            }
        }
    }

    pub fn endings_by_side(&self) -> Sides<wire::Ending> {
        let ending = |end: Ending| wire::Ending {
            saw_start: end.saw_start,
            is_complete: end.fin || end.fully_acked,
            closed: end.fin || end.reset,
        };
        self.by_side(self.endings.map(ending))
    }
}

impl Judge {
    /// `bytes` are empty for a gap.
    pub fn apply(&mut self, from: Side, event: &Event, bytes: &[u8]) {
        match event.content {
            Content::InFile | Content::Reassembled => self.data(from, bytes, event.at),
            Content::Lost => self.gap(from, event.length, GapCause::Lost, event.at),
            Content::Unsaved => self.gap(from, event.length, GapCause::SnapLength, event.at),
        }
    }
}
