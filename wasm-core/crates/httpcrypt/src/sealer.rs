//! Turns an inner message into a sealed body.

use crate::http::{Framing, Parcel};
use crate::limits;
use crypto::{Cryptobox, Generator};

pub const NONCE_LEN: usize = 24;
pub const TAG_LEN: usize = 16;
/// A chunk's tag and length.
pub const CHUNK_HEADER_LEN: usize = TAG_LEN + 4;

pub type Nonce = [u8; NONCE_LEN];
pub type Tag = [u8; TAG_LEN];

/// One direction's nonces: a 192-bit little-endian number.
#[derive(Clone, Copy)]
pub struct Counter(pub Nonce);

impl Counter {
    pub fn random(generator: &mut Generator) -> Self {
        Self(generator.array())
    }

    pub fn take(&mut self) -> Nonce {
        let nonce = self.0;
        for byte in &mut self.0 {
            *byte = byte.wrapping_add(1);
            if *byte != 0 {
                break;
            }
        }
        nonce
    }
}

/// What a chunk's tag covers before its ciphertext.
pub fn chunk_prefix(previous: &Tag, length: usize) -> Vec<u8> {
    [&previous[..], &(length as u32).to_be_bytes()].concat()
}

/// The tag and the ciphertext of the parts together, after `lead`.
pub fn seal_whole(cryptobox: &Cryptobox, counter: &mut Counter, lead: &[u8], [head, body]: [&[u8]; 2]) -> Vec<u8> {
    let mut sealed = [lead, &[0; TAG_LEN], head, body].concat();
    let (tag, text) = sealed[lead.len()..].split_at_mut(TAG_LEN);
    tag.copy_from_slice(&cryptobox.seal(&counter.take(), &[], &mut [text]));
    sealed
}

/// The inner head is one chunk, the body is cut to `size`, and the last chunk is the empty end. `lead` goes before the first.
pub fn seal_chunks(
    cryptobox: &Cryptobox,
    counter: &mut Counter,
    lead: &[u8],
    [head, body]: [&[u8]; 2],
    size: usize,
) -> Vec<Vec<u8>> {
    let (mut previous, mut lead) = ([0; TAG_LEN], lead);
    let texts = head.chunks(limits::CHUNK).chain(body.chunks(size.clamp(1, limits::CHUNK))).chain([&[][..]]);
    let seal = |text: &[u8]| {
        let prefix = chunk_prefix(&previous, text.len());
        let mut sealed = [lead, &prefix, text].concat();
        let (header, text) = sealed[std::mem::take(&mut lead).len()..].split_at_mut(CHUNK_HEADER_LEN);
        previous = cryptobox.seal(&counter.take(), &prefix, &mut [text]);
        header[..TAG_LEN].copy_from_slice(&previous);
        sealed
    };
    texts.map(seal).collect()
}

/// Ends the outer head with the body's framing. With several bodies, the head is a parcel of its own.
pub fn wrap(head: String, mut bodies: Vec<Vec<u8>>, in_http_chunks: bool) -> Vec<Parcel> {
    let (framing, last_line) = match in_http_chunks {
        true => (Framing::Chunks(usize::MAX), "Transfer-Encoding: chunked".to_owned()),
        false => (Framing::None, format!("Content-Length: {}", bodies.iter().map(Vec::len).sum::<usize>())),
    };
    let mut head = format!("{head}{last_line}\r\n\r\n").into_bytes();
    if bodies.len() > 1 {
        bodies.insert(0, Vec::new());
    }
    let count = bodies.len();
    let parcel = |(body, number)| Parcel { head: std::mem::take(&mut head), body, framing, is_last: number == count };
    bodies.into_iter().zip(1..).map(parcel).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counter_carries_upwards_and_wraps() {
        let mut counter = Counter(std::array::from_fn(|at| if at < 2 { 0xff } else { 7 }));
        assert_eq!(counter.take()[..4], [0xff, 0xff, 7, 7]);
        assert_eq!(counter.take()[..4], [0, 0, 8, 7]);
        let mut last = Counter([0xff; NONCE_LEN]);
        last.take();
        assert_eq!(last.take(), [0; NONCE_LEN]);
    }
}
