//! Finds text in a connection's application data, and in what HTTP hides from a plain scan: compressed headers,
//! encoded bodies, and text that framing cuts in two.

use super::coding;
use crate::limits::{QUOTED_MATCHES, SEARCHED_BODIES};
use hypertext::{Body, Conversation, Message};
use memchr::memmem;
use serde::Serialize;
use wire::text::printable;
use wire::{Side, Sides};

const LONGEST_TEXT: usize = 1024;
/// Bytes quoted on each side of a match.
const CONTEXT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(tag = "in", rename_all = "lowercase")]
pub enum HitPlace {
    Stream {
        offset: u64,
    },
    Headers {
        exchange: usize,
    },
    /// The offset is in the decoded body.
    Body {
        exchange: usize,
        offset: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Hit {
    pub side: Side,
    pub place: HitPlace,
    pub length: usize,
    /// What comes before it, the match, and what follows, all escaped to printable ASCII.
    pub quote: (String, String, String),
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Found {
    pub count: u64,
    /// The first few.
    pub hits: Vec<Hit>,
    /// Whether some of its HTTP could not be decoded, so that a match may have been missed.
    pub is_partial: bool,
}

impl Found {
    fn add(&mut self, hit: impl FnOnce() -> Hit) {
        self.count += 1;
        if self.hits.len() < QUOTED_MATCHES {
            self.hits.push(hit());
        }
    }

    fn absorb(&mut self, other: Found) {
        self.count += other.count;
        self.hits.extend(other.hits.into_iter().take(QUOTED_MATCHES - self.hits.len()));
    }
}

struct Needle {
    bytes: Vec<u8>,
    match_case: bool,
}

impl Needle {
    /// Takes the matches that begin in `haystack` at `from` or later. Returns where the next one could begin.
    fn scan(
        &self,
        haystack: &[u8],
        from: usize,
        side: Side,
        place: impl Fn(u64) -> HitPlace,
        found: &mut Found,
    ) -> usize {
        let lowered = (!self.match_case).then(|| haystack[from..].to_ascii_lowercase());
        let mut next = from.max((haystack.len() + 1).saturating_sub(self.bytes.len()));
        for start in memmem::find_iter(lowered.as_deref().unwrap_or(&haystack[from..]), &self.bytes) {
            let (start, end) = (from + start, from + start + self.bytes.len());
            let (before, after) = (start.saturating_sub(CONTEXT), haystack.len().min(end + CONTEXT));
            let quote = || [before..start, start..end, end..after].map(|part| printable(&haystack[part])).into();
            found.add(|| Hit { side, place: place(start as u64), length: end - start, quote: quote() });
            next = next.max(end);
        }
        next
    }
}

/// The end of a stream, where a match may have begun.
#[derive(Default)]
struct Tail {
    bytes: Vec<u8>,
    offset: u64,
    next: usize,
}

pub struct Search {
    needle: Needle,
    tails: Sides<Tail>,
    in_streams: Sides<Found>,
    /// In bodies that stand in the stream too, though maybe in pieces.
    in_plain_bodies: Sides<Found>,
    in_encoded_bodies: Found,
    decoded_bytes: usize,
}

impl Search {
    pub fn new(text: &str, match_case: bool) -> Result<Self, String> {
        if !(1..=LONGEST_TEXT).contains(&text.len()) {
            return Err(format!("The text to find must have from 1 to {LONGEST_TEXT} bytes."));
        }
        let bytes = if match_case { text.into() } else { text.to_ascii_lowercase().into() };
        let (tails, in_streams, in_plain_bodies, in_encoded_bodies) = Default::default();
        let needle = Needle { bytes, match_case };
        Ok(Self { needle, tails, in_streams, in_plain_bodies, in_encoded_bodies, decoded_bytes: 0 })
    }

    pub fn in_stream(&mut self, side: Side, bytes: &[u8]) {
        let tail = &mut self.tails[side];
        tail.bytes.extend_from_slice(bytes);
        let place = |at| HitPlace::Stream { offset: tail.offset + at };
        let next = self.needle.scan(&tail.bytes, tail.next, side, place, &mut self.in_streams[side]);
        let passed = next.saturating_sub(CONTEXT);
        tail.bytes.drain(..passed);
        (tail.offset, tail.next) = (tail.offset + passed as u64, next - passed);
    }

    pub fn in_body(&mut self, Body { exchange, side, bytes }: Body, message: &Message) {
        let place = |offset| HitPlace::Body { exchange, offset };
        if coding::codings(message).is_empty() {
            self.needle.scan(&bytes, 0, side, place, &mut self.in_plain_bodies[side]);
        } else if self.decoded_bytes < SEARCHED_BODIES {
            let body = coding::decode(bytes, message);
            // A failure may have cost as much as the limit allows.
            self.decoded_bytes += if body.shortfall.is_some() { crate::limits::DECODED_BODY } else { body.bytes.len() };
            self.in_encoded_bodies.is_partial |= body.shortfall.is_some();
            if !body.codings.is_empty() {
                self.needle.scan(&body.bytes, 0, side, place, &mut self.in_encoded_bodies);
            }
        } else {
            self.in_encoded_bodies.is_partial = true;
        }
    }

    fn in_headers(&self, conversation: &Conversation, side: Side) -> Found {
        let needle = Needle { bytes: printable(&self.needle.bytes).into(), ..self.needle };
        let mut found = Found::default();
        for (exchange, one) in conversation.exchanges.iter().enumerate().filter(|(_, one)| one.stream.is_some()) {
            let messages = one.interim.iter().filter(|_| side == Side::Server).chain(one.message(side));
            for (name, value) in messages.flat_map(|message| message.headers.iter().chain(&message.trailers)) {
                let line = format!("{name}: {value}");
                needle.scan(line.as_bytes(), 0, side, |_| HitPlace::Headers { exchange }, &mut found);
            }
        }
        // They were escaped before.
        for Hit { quote, .. } in &mut found.hits {
            [&mut quote.0, &mut quote.1, &mut quote.2].into_iter().for_each(|part| *part = part.replace("\\\\", "\\"));
        }
        found
    }

    /// A match may show both in the stream and in HTTP, so for each side it gives the view that has more.
    pub fn finish(mut self, conversation: &Conversation) -> Found {
        let is_unread = conversation.version.is_some() && !conversation.is_whole;
        let mut found = Found { is_partial: is_unread || self.in_encoded_bodies.is_partial, ..Found::default() };
        for side in Side::BOTH {
            let mut in_http = self.in_headers(conversation, side);
            in_http.absorb(std::mem::take(&mut self.in_plain_bodies[side]));
            let in_stream = std::mem::take(&mut self.in_streams[side]);
            found.absorb(if in_http.count >= in_stream.count { in_http } else { in_stream });
        }
        found.absorb(self.in_encoded_bodies);
        found
    }
}
