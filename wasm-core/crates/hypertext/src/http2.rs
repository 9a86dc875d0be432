//! One direction of HTTP/2 (RFC 9113): frames, and the header blocks that they carry.

use crate::exchanges::{Exchanges, Message};
use crate::{hpack, limits};
use std::collections::HashMap;
use wire::Side;

pub(crate) const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
pub(crate) const HEADER_LEN: usize = 9;

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const PUSH_PROMISE: u8 = 5;
const GOAWAY: u8 = 7;
const CONTINUATION: u8 = 9;

const END_STREAM: u8 = 0x01;
const END_HEADERS: u8 = 0x04;
const PADDED: u8 = 0x08;
const PRIORITY: u8 = 0x20;

const ERRORS: [&str; 14] = [
    "NO_ERROR",
    "PROTOCOL_ERROR",
    "INTERNAL_ERROR",
    "FLOW_CONTROL_ERROR",
    "SETTINGS_TIMEOUT",
    "STREAM_CLOSED",
    "FRAME_SIZE_ERROR",
    "REFUSED_STREAM",
    "CANCEL",
    "COMPRESSION_ERROR",
    "CONNECT_ERROR",
    "ENHANCE_YOUR_CALM",
    "INADEQUATE_SECURITY",
    "HTTP_1_1_REQUIRED",
];

/// A server begins with a SETTINGS frame.
pub(crate) fn is_server_preface(header: &[u8]) -> bool {
    matches!(header, [0, _, _, SETTINGS, 0, 0, 0, 0, 0, ..])
}

fn number(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

fn stream_id(bytes: &[u8]) -> u32 {
    number(bytes) & 0x7fff_ffff
}

fn error_name(code: &[u8]) -> String {
    ERRORS.get(number(code) as usize).map_or_else(|| format!("error {}", number(code)), |&name| name.to_owned())
}

#[derive(Clone, Copy)]
struct Frame {
    kind: u8,
    flags: u8,
    stream: u32,
}

impl Frame {
    fn unpadded<'a>(&self, payload: &'a [u8]) -> Result<&'a [u8], String> {
        if self.flags & PADDED == 0 {
            return Ok(payload);
        }
        let contents =
            payload.split_first().and_then(|(&padding, rest)| rest.get(..rest.len().checked_sub(padding.into())?));
        contents.ok_or_else(|| "a frame has more padding than bytes".to_owned())
    }
}

/// What both directions share.
#[derive(Default)]
pub(crate) struct Streams {
    exchanges: HashMap<u32, usize>,
    /// The first GOAWAY that names an error.
    pub farewell: Option<String>,
}

impl Streams {
    fn exchange(&mut self, stream: u32, exchanges: &mut Exchanges) -> Result<usize, String> {
        if let Some(&index) = self.exchanges.get(&stream) {
            return Ok(index);
        }
        let index = exchanges.add(Some(stream))?;
        self.exchanges.insert(stream, index);
        Ok(index)
    }
}

pub(crate) struct Direction {
    side: Side,
    /// An unfinished frame, which its three bytes of length keep under 16 MiB.
    held: Vec<u8>,
    /// A header block that goes on in a CONTINUATION, with its first frame and the stream that it is about.
    block: Option<(Frame, u32, Vec<u8>)>,
    decoder: hpack::Decoder,
}

impl Direction {
    pub fn new(side: Side) -> Self {
        Self { side, held: Vec::new(), block: None, decoder: hpack::Decoder::new() }
    }

    pub fn read(&mut self, input: &[u8], streams: &mut Streams, exchanges: &mut Exchanges) -> Result<(), String> {
        let mut held = std::mem::take(&mut self.held);
        held.extend_from_slice(input);
        let mut rest = &held[..];
        while let Some((header, after)) = rest.split_first_chunk::<HEADER_LEN>()
            && let Some((payload, after)) = after.split_at_checked(number(&header[..3]) as usize)
        {
            let frame = Frame { kind: header[3], flags: header[4], stream: stream_id(&header[5..]) };
            self.on_frame(frame, payload, streams, exchanges)?;
            rest = after;
        }
        held.drain(..held.len() - rest.len());
        self.held = held;
        Ok(())
    }

    pub fn end(&self) -> Result<(), String> {
        if self.held.is_empty() && self.block.is_none() { Ok(()) } else { Err("it ends inside a frame".to_owned()) }
    }

    fn on_frame(
        &mut self,
        frame: Frame,
        payload: &[u8],
        streams: &mut Streams,
        exchanges: &mut Exchanges,
    ) -> Result<(), String> {
        let too_short = || "a frame is too short for its type".to_owned();
        let (first, subject, mut block, fragment) = match (self.block.take(), frame.kind) {
            (Some((first, subject, block)), CONTINUATION) if first.stream == frame.stream => {
                (first, subject, block, payload)
            }
            (Some(_), _) => return Err("another frame comes in the middle of a header block".to_owned()),
            (None, CONTINUATION) => return Err("a CONTINUATION frame continues nothing".to_owned()),
            (None, DATA | HEADERS | PUSH_PROMISE | RST_STREAM) if frame.stream == 0 => {
                return Err("a frame that needs a stream has none".to_owned());
            }
            (None, HEADERS) => {
                let start = if frame.flags & PRIORITY == 0 { 0 } else { 5 };
                (frame, frame.stream, Vec::new(), frame.unpadded(payload)?.get(start..).ok_or_else(too_short)?)
            }
            (None, PUSH_PROMISE) => {
                let (promised, fragment) = frame.unpadded(payload)?.split_at_checked(4).ok_or_else(too_short)?;
                (frame, stream_id(promised), Vec::new(), fragment)
            }
            (None, DATA) => return self.on_data(frame, payload, streams, exchanges),
            (None, RST_STREAM) => {
                let why =
                    format!("The {} reset it with {}.", self.side, error_name(payload.get(..4).ok_or_else(too_short)?));
                let index = streams.exchange(frame.stream, exchanges)?;
                exchanges.list[index].reset.get_or_insert(why);
                return Ok(());
            }
            (None, GOAWAY) => {
                let code = payload.get(4..8).ok_or_else(too_short)?;
                let why = || format!("The {} ended the connection with GOAWAY and {}.", self.side, error_name(code));
                streams.farewell = streams.farewell.take().or_else(|| (number(code) != 0).then(why));
                return Ok(());
            }
            _ => return Ok(()),
        };
        if block.len() + fragment.len() > limits::HEADER_BLOCK {
            return Err(format!("a header block is over the limit of {} KiB", limits::HEADER_BLOCK >> 10));
        }
        block.extend_from_slice(fragment);
        if frame.flags & END_HEADERS == 0 {
            self.block = Some((first, subject, block));
            return Ok(());
        }
        let headers = self.decoder.decode(&block, |name, value| exchanges.header(name, value))?;
        self.on_headers(first, headers, streams.exchange(subject, exchanges)?, exchanges)
    }

    fn on_data(
        &self,
        frame: Frame,
        payload: &[u8],
        streams: &Streams,
        exchanges: &mut Exchanges,
    ) -> Result<(), String> {
        let is_open =
            |&index: &usize| exchanges.list[index].message(self.side).is_some_and(|message| !message.is_complete);
        let index = streams.exchanges.get(&frame.stream).copied().filter(is_open);
        let index = index.ok_or_else(|| format!("stream {} has DATA outside a message", frame.stream))?;
        exchanges.body(index, self.side, frame.unpadded(payload)?);
        if frame.flags & END_STREAM != 0 {
            exchanges.complete(index, self.side);
        }
        Ok(())
    }

    fn on_headers(
        &self,
        frame: Frame,
        headers: Vec<(String, String)>,
        index: usize,
        exchanges: &mut Exchanges,
    ) -> Result<(), String> {
        let is_promise = frame.kind == PUSH_PROMISE;
        let side = if is_promise { Side::Client } else { self.side };
        let message = Message { headers, ..Message::default() };
        let pseudo = |name| message.values(name).next().map(str::to_owned);
        let status = pseudo(":status").and_then(|status| status.parse().ok());
        let exchange = &mut exchanges.list[index];
        match exchange.slot(side) {
            Some(earlier) if is_promise || earlier.is_complete || frame.flags & END_STREAM == 0 => {
                return Err(format!("stream {} has a header block too many", frame.stream));
            }
            Some(earlier) => earlier.trailers = message.headers,
            None if side == Side::Client => {
                (exchange.method, exchange.target) =
                    (pseudo(":method"), pseudo(":path").or_else(|| pseudo(":authority")));
                exchange.request = Some(message);
            }
            None if matches!(status, Some(100..200)) => exchange.interim.push(Message { is_complete: true, ..message }),
            None => (exchange.status, exchange.response) = (status, Some(message)),
        }
        if is_promise || frame.flags & END_STREAM != 0 {
            exchanges.complete(index, side);
        }
        Ok(())
    }
}
