//! Arithmetic on sequence numbers, which wrap at 4 GiB.

/// How far apart two numbers of one stream may plausibly be.
pub(super) const REACH: i64 = 16 << 20;

/// How far `seq` is ahead of `reference`; negative if behind.
pub(super) fn distance(reference: u32, seq: u32) -> i64 {
    i64::from(seq.wrapping_sub(reference) as i32)
}

pub(super) fn is_near(reference: u32, seq: u32) -> bool {
    distance(reference, seq).abs() <= REACH
}

/// The position nearest to `reference` whose low 32 bits are `seq`. Positions do not wrap.
pub(super) fn position_near(reference: i64, seq: u32) -> i64 {
    reference + distance(reference as u32, seq)
}

/// The range of the ACK numbers that a stream has received.
#[derive(Clone, Copy)]
pub(super) struct Acks {
    pub highest: u32,
    /// From the lowest to the highest.
    pub span: i64,
    /// The frame of the highest.
    pub frame: u64,
}

impl Acks {
    pub fn new(ack: u32, frame: u64) -> Self {
        Self { highest: ack, span: 0, frame }
    }

    pub fn lowest(&self) -> u32 {
        self.highest.wrapping_sub(self.span as u32)
    }

    pub fn include(&mut self, ack: u32, frame: u64) {
        match distance(self.highest, ack) {
            ahead @ 1.. => *self = Self { highest: ack, span: self.span + ahead, frame },
            behind => self.span = self.span.max(-behind),
        }
    }
}
