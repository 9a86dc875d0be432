//! What the decoder tells its consumer.

use std::net::SocketAddr;

/// Names one TCP connection. Never reused.
pub type FlowId = u64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlowInfo {
    /// The sender of the connection's first frame, then its receiver.
    pub endpoints: [SocketAddr; 2],
    /// Index of the SYN's sender, if known.
    pub initiator: Option<usize>,
    pub first_frame: u64,
    pub first_time_ns: i64,
}

/// Where some bytes came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// From 1, numbered as tshark does.
    pub frame: u64,
    pub time_ns: i64,
    /// Of these very bytes in the (inflated) file. `None` when they were put together from IP fragments.
    pub file_offset: Option<u64>,
}

impl Origin {
    pub(crate) fn advanced(self, count: usize) -> Self {
        Self { file_offset: self.file_offset.map(|offset| offset + count as u64), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapCause {
    /// No frame carries the bytes.
    Lost,
    /// A frame carried them, but only its start was saved.
    SnapLength,
}

/// How one direction of a connection began and ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ending {
    /// This direction's SYN was seen, so the stream is known from its first byte.
    pub saw_start: bool,
    pub fin: bool,
    /// This side sent a reset.
    pub reset: bool,
    /// The peer's highest ACK is exactly the end of what was delivered, with or without the FIN.
    pub fully_acked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretSource {
    /// A pcapng secrets block that holds a TLS key log.
    Block,
    /// A pcapng section comment, which may be any text.
    Comment,
}

/// The consumer of a capture. `from` is an index into [`FlowInfo::endpoints`].
pub trait Events {
    /// Comes before the flow's first data or gap. Flows may open late, and in any order.
    fn open(&mut self, flow: FlowId, info: &FlowInfo);
    /// Bytes in stream order, without duplicates. Never empty.
    fn data(&mut self, flow: FlowId, from: usize, bytes: &[u8], origin: Origin);
    /// Bytes that were sent but are not in the capture. `frame` is the one that shows it.
    fn gap(&mut self, flow: FlowId, from: usize, length: u64, cause: GapCause, frame: u64);
    /// `frame` overlaps earlier bytes and disagrees with them. The first copy wins.
    fn conflict(&mut self, flow: FlowId, from: usize, frame: u64);
    /// Comes exactly once for each opened flow, and last.
    fn close(&mut self, flow: FlowId, endings: [Ending; 2]);
    fn secrets(&mut self, text: &[u8], source: SecretSource);
}
