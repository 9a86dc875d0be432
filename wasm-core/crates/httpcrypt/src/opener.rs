//! Reads one sealed body, for either role or for an observer. Only bytes whose tag is right ever leave it.

use crate::limits;
use crate::rules::{Failure, Rule};
use crate::sealer::{CHUNK_HEADER_LEN, Counter, NONCE_LEN, Nonce, TAG_LEN, Tag, chunk_prefix};
use crypto::Cryptobox;
use wire::text::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// From 1.
    Chunk(usize),
    End,
}

/// What one tag covers.
pub struct Unit {
    pub part: Part,
    pub nonce: Nonce,
    pub tag: Tag,
    /// Of the ciphertext.
    pub length: usize,
    /// None if there is no key, or the chain is already broken.
    pub opened: Option<Result<Vec<u8>, Failure>>,
}

pub struct Opener {
    /// An observer may not know whether keys are split. The first that opens something stays.
    candidates: Vec<Cryptobox>,
    is_chunked: bool,
    counter: Option<Counter>,
    previous: Tag,
    chunks: usize,
    /// A nonce, tag or length that is not whole yet.
    header: Vec<u8>,
    /// The ciphertext so far, which is kept only if there is a key, and its length.
    text: Vec<u8>,
    length: usize,
    /// Set after the authenticated end, and after a fault that leaves nothing to follow.
    is_over: bool,
    /// Bytes that came when it was over.
    pub ignored: u64,
}

fn too_large() -> Failure {
    Rule::Limit.fails("The message is over the limit of 64 MiB.")
}

/// Moves bytes until `buffer` has `wanted`, and says whether it has.
fn fill(buffer: &mut Vec<u8>, wanted: usize, input: &mut &[u8]) -> bool {
    let taken;
    (taken, *input) = input.split_at(input.len().min(wanted - buffer.len()));
    buffer.extend_from_slice(taken);
    buffer.len() == wanted
}

impl Opener {
    /// The memory that holds an unfinished unit.
    pub fn weight(&self) -> usize {
        self.text.capacity()
    }

    /// Without a nonce, the body begins with it.
    pub fn new(candidates: Vec<Cryptobox>, nonce: Option<Nonce>, is_chunked: bool) -> Self {
        let (counter, previous, header, text) = (nonce.map(Counter), [0; TAG_LEN], Vec::new(), Vec::new());
        Self {
            candidates,
            is_chunked,
            counter,
            previous,
            chunks: 0,
            header,
            text,
            length: 0,
            is_over: false,
            ignored: 0,
        }
    }

    /// The box that opened the latest unit.
    pub fn cryptobox(&self) -> Option<&Cryptobox> {
        self.candidates.first()
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Gives up on the rest.
    pub fn abandon(&mut self) {
        (self.is_over, self.text) = (true, Vec::new());
    }

    /// Takes ciphertext until there is `wanted`, and says whether there is.
    fn take_text(&mut self, wanted: usize, input: &mut &[u8]) -> bool {
        let taken;
        (taken, *input) = input.split_at(input.len().min(wanted - self.length));
        if !self.candidates.is_empty() {
            self.text.extend_from_slice(taken);
        }
        self.length += taken.len();
        self.length == wanted
    }

    /// Takes bytes off `input` up to the end of a chunk. None means that all are taken.
    pub fn push(&mut self, input: &mut &[u8]) -> Result<Option<Unit>, Failure> {
        if self.is_over {
            self.ignored += std::mem::take(input).len() as u64;
            return Ok(None);
        }
        if self.counter.is_none() {
            if !fill(&mut self.header, NONCE_LEN, input) {
                return Ok(None);
            }
            self.counter = std::mem::take(&mut self.header).try_into().ok().map(Counter);
        }
        if !fill(&mut self.header, if self.is_chunked { CHUNK_HEADER_LEN } else { TAG_LEN }, input) {
            return Ok(None);
        }
        if !self.is_chunked {
            if self.take_text(limits::MESSAGE + 1, input) {
                self.abandon();
                return Err(too_large());
            }
            return Ok(None);
        }
        let length = self.header.last_chunk().map_or(0, |&bytes| u32::from_be_bytes(bytes)) as usize;
        if length > limits::CHUNK {
            self.abandon();
            let number = self.chunks + 1;
            return Err(
                Rule::ChunkSize.fails(format!("Chunk {number} claims {length} bytes, over the limit of 1 MiB."))
            );
        }
        if !self.take_text(length, input) {
            return Ok(None);
        }
        self.chunks += 1;
        self.is_over = length == 0;
        let part = if length == 0 { Part::End } else { Part::Chunk(self.chunks) };
        Ok(self.open(part, &chunk_prefix(&self.previous, length)))
    }

    /// The HTTP body has ended.
    pub fn finish(&mut self) -> Result<Option<Unit>, Failure> {
        if std::mem::replace(&mut self.is_over, true) {
            return Ok(None);
        }
        if self.is_chunked {
            let place = match self.header.is_empty() {
                true => format!("after {}", count(self.chunks as u64, "chunk")),
                false => format!("inside chunk {}", self.chunks + 1),
            };
            return Err(Rule::Truncated.fails(format!("The body stops {place}, without the authenticated end.")));
        }
        let why = if self.counter.is_some() {
            "The body ends before its tag does."
        } else {
            "The body is shorter than a nonce."
        };
        self.open(Part::Whole, &[]).map(Some).ok_or_else(|| Rule::BodyShort.fails(why))
    }

    fn open(&mut self, part: Part, prefix: &[u8]) -> Option<Unit> {
        let tag = *std::mem::take(&mut self.header).first_chunk()?;
        let (nonce, mut text) = (self.counter.as_mut()?.take(), std::mem::take(&mut self.text));
        let (length, has_key) = (std::mem::take(&mut self.length), !self.candidates.is_empty());
        let candidates = std::mem::take(&mut self.candidates);
        self.candidates.extend(candidates.into_iter().find(|one| one.open(&nonce, prefix, &mut [&mut text], &tag)));
        self.previous = tag;
        let opened = has_key.then(|| if self.candidates.is_empty() { Err(self.bad_tag(part)) } else { Ok(text) });
        Some(Unit { part, nonce, tag, length, opened })
    }

    fn bad_tag(&self, part: Part) -> Failure {
        Rule::Tag.fails(match part {
            Part::Whole => "The tag is wrong: the message was changed after it was sealed.".to_owned(),
            Part::Chunk(number) => {
                format!(
                    "The tag of chunk {number} is wrong: it was changed, or a chunk was removed, repeated or moved."
                )
            }
            Part::End => "The tag of the end is wrong: it was changed, or a chunk before it was removed.".to_owned(),
        })
    }
}

/// An endpoint's view of a body: all of it or nothing.
pub struct Gatherer {
    opener: Opener,
    outcome: Result<Vec<u8>, Failure>,
}

impl Gatherer {
    pub fn new(cryptobox: Cryptobox, nonce: Option<Nonce>, is_chunked: bool) -> Self {
        Self { opener: Opener::new(vec![cryptobox], nonce, is_chunked), outcome: Ok(Vec::new()) }
    }

    pub fn push(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() && self.outcome.is_ok() {
            let unit = self.opener.push(&mut bytes);
            self.add(unit);
        }
    }

    pub fn finish(mut self) -> Result<Vec<u8>, Failure> {
        let unit = self.opener.finish();
        self.add(unit);
        self.outcome
    }

    fn add(&mut self, unit: Result<Option<Unit>, Failure>) {
        let Ok(message) = &mut self.outcome else { return };
        match unit.and_then(|unit| unit.and_then(|unit| unit.opened).transpose()) {
            Ok(Some(text)) if message.len() + text.len() > limits::MESSAGE => {
                self.outcome = Err(too_large());
            }
            Ok(Some(text)) if message.is_empty() => *message = text,
            Ok(text) => message.extend(text.into_iter().flatten()),
            Err(failure) => self.outcome = Err(failure),
        }
    }
}
