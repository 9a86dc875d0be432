//! Whether a segment could belong to a stream.

use super::{Progress, SYN_DATA_REACH, Stream};
use crate::tcp::sequence::{REACH, distance, is_near, position_near};

/// How well a sequence number suits a stream, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::tcp) enum Fit {
    Far,
    /// Nothing is known of the stream's numbers.
    Unknown,
    Near,
    /// Within what was seen, or right after it.
    Exact,
}

impl Stream {
    pub fn fit(&self, seq: u32) -> Fit {
        let by_content = self.lowest().zip(self.furthest).map(|(lowest, furthest)| {
            let position = position_near(furthest, seq);
            let floor = if self.saw_start() { lowest - 1 } else { lowest - REACH };
            match position {
                _ if (lowest..=furthest + i64::from(self.has_fin())).contains(&position) => Fit::Exact,
                _ if (floor..=furthest + REACH).contains(&position) => Fit::Near,
                _ => Fit::Far,
            }
        });
        let starts = self.announced_starts.iter().filter(|_| self.progress.is_none());
        let by_syn = starts.map(|&start| match distance(start, seq) {
            0 => Fit::Exact,
            -1..=REACH => Fit::Near,
            _ => Fit::Far,
        });
        // ACK numbers may be nonsense, so they can speak for a match but never against one.
        let acks = self.acks.filter(|acks| !self.saw_start() && is_near(acks.highest, seq));
        by_syn.chain(by_content).chain(acks.map(|_| Fit::Near)).max().unwrap_or(Fit::Unknown)
    }

    /// Whether what was seen so far suggests that a SYN, captured late, announces this stream.
    pub fn could_start_at(&self, start: u32) -> bool {
        match (self.lowest(), self.acks) {
            _ if self.saw_start() => false,
            (Some(lowest), _) => (-SYN_DATA_REACH..=REACH).contains(&distance(start, lowest as u32)),
            (None, Some(acks)) => (-SYN_DATA_REACH..=REACH).contains(&distance(start, acks.lowest())),
            (None, None) => false,
        }
    }

    /// Whether `bytes` differ from what was delivered at `seq`, as far as that is remembered.
    pub fn contradicts(&self, seq: u32, bytes: &[u8]) -> bool {
        let Some(Progress { next, .. }) = self.progress else { return false };
        let behind = next - position_near(next, seq);
        (behind > 0 && self.history.disagrees(behind as u64, bytes)) || self.opens_differently(seq, bytes)
    }

    pub fn opens_differently(&self, seq: u32, bytes: &[u8]) -> bool {
        let Some(Progress { start, next }) = self.progress else { return false };
        let opening = usize::try_from(position_near(next, seq) - start).ok().and_then(|at| self.opening.get(at..));
        opening.is_some_and(|opening| opening.iter().zip(bytes).any(|(old, new)| old != new))
    }

    /// Whether a segment reaches past everything seen, by more than a keep-alive probe does.
    pub fn is_extended_by(&self, seq: u32, length: usize) -> bool {
        let end = |furthest: i64| position_near(furthest, seq) + length as i64;
        length > 0 && self.furthest.is_none_or(|furthest| end(furthest) > furthest + i64::from(self.has_fin()))
    }
}
