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
    is_partial: bool,
}

impl Search {
    pub fn new(text: &str, match_case: bool) -> Result<Self, String> {
        if !(1..=LONGEST_TEXT).contains(&text.len()) {
            return Err(format!("The text to find must have from 1 to {LONGEST_TEXT} bytes."));
        }
        let bytes = if match_case { text.into() } else { text.to_ascii_lowercase().into() };
        let (tails, in_streams, in_plain_bodies, in_encoded_bodies) = Default::default();
        let needle = Needle { bytes, match_case };
        Ok(Self { needle, tails, in_streams, in_plain_bodies, in_encoded_bodies, decoded_bytes: 0, is_partial: false })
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
            // What had no room is still in the stream, but there framing may cut a match in two.
            let is_framed = message.start_line.is_none() || message.values("Transfer-Encoding").next().is_some();
            self.is_partial |= is_framed && (bytes.len() as u64) < message.body_bytes;
            self.needle.scan(&bytes, 0, side, place, &mut self.in_plain_bodies[side]);
        } else if self.decoded_bytes < SEARCHED_BODIES {
            let body = coding::decode(bytes, message);
            self.decoded_bytes += body.cost;
            self.is_partial |= body.shortfall.is_some();
            if !body.codings.is_empty() {
                self.needle.scan(&body.bytes, 0, side, place, &mut self.in_encoded_bodies);
            }
        } else {
            self.is_partial = true;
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
        let mut found = Found { is_partial: is_unread || self.is_partial, ..Found::default() };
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

#[cfg(test)]
mod tests {
    use super::*;
    use miniz_oxide::deflate::compress_to_vec;

    fn searched(header: (&str, &str), bytes: Vec<u8>, body_bytes: usize) -> Search {
        let message = Message {
            start_line: Some("HTTP/1.1 200 OK".to_owned()),
            headers: vec![(header.0.to_owned(), header.1.to_owned())],
            body_bytes: body_bytes as u64,
            is_complete: true,
            ..Message::default()
        };
        let mut search = Search::new("secret", true).unwrap();
        search.in_body(Body { exchange: 0, side: Side::Server, bytes }, &message);
        search
    }

    #[test]
    fn every_layer_of_a_body_counts_against_the_limit() {
        let empty_blocks = [0, 0, 0, 0xff, 0xff].repeat(20_000);
        let body = compress_to_vec(&[&empty_blocks[..], &compress_to_vec(b"secret", 1)].concat(), 1);
        let search = searched(("Content-Encoding", "deflate, deflate"), body.clone(), body.len());
        assert!(search.decoded_bytes > empty_blocks.len());
        assert_eq!(search.finish(&Conversation::default()).count, 1);
    }

    #[test]
    fn the_rest_of_a_long_body_is_unsearched_only_if_framing_cuts_it() {
        for (header, is_partial) in [(("Transfer-Encoding", "chunked"), true), (("Content-Length", "9"), false)] {
            assert_eq!(searched(header, vec![0; 8], 9).finish(&Conversation::default()).is_partial, is_partial);
        }
    }
}
