//! Structured values, and their one encoding: deterministic CBOR (RFC 8949, section 4.2.1).

use crate::{Key, Refusal};
use ciborium_ll::{Decoder, Encoder, Header, simple};
use std::rc::Rc;

pub const DEEPEST: usize = 32;
/// JavaScript's numbers are exact up to here.
const LARGEST_INTEGER: f64 = 9_007_199_254_740_991.0;
const KEY_TAG: u64 = 0x5eca_0001;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Truth(bool),
    /// Finite.
    Number(f64),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    /// In the order of [`Value::record`].
    Record(Vec<(String, Value)>),
    Key(Rc<Key>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Key> for Value {
    fn from(key: Key) -> Self {
        Self::Key(Rc::new(key))
    }
}

fn put(header: Header, content: &[u8], output: &mut Vec<u8>) {
    // A vector takes all that is written to it.
    let _ = Encoder::from(&mut *output).push(header);
    output.extend_from_slice(content);
}

fn malformed() -> Refusal {
    Refusal::new("encoding", "These bytes are not the encoding of a value.")
}

impl Value {
    pub fn record(mut members: Vec<(String, Value)>) -> Self {
        members.sort_by(|(one, _), (other, _)| (one.len(), one).cmp(&(other.len(), other)));
        members.dedup_by(|(one, _), (other, _)| one == other);
        Self::Record(members)
    }

    pub fn number(number: f64) -> Result<Self, Refusal> {
        number.is_finite().then_some(Self::Number(number)).ok_or_else(|| Refusal::usage("A number must be finite."))
    }

    pub fn too_deep() -> Refusal {
        Refusal::usage(format!("A value may be nested {DEEPEST} deep, and cannot contain itself."))
    }

    /// With its article, for a message.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "nothing",
            Self::Truth(truth) => ["false", "true"][usize::from(*truth)],
            Self::Number(_) => "a number",
            Self::Text(_) => "a text",
            Self::Bytes(_) => "a string of bytes",
            Self::List(_) => "a list",
            Self::Record(_) => "an object",
            Self::Key(_) => "a key",
        }
    }

    /// Calls `visit` with all that is no list or object.
    pub fn each_atom<'v>(&'v self, visit: &mut dyn FnMut(&'v Value)) {
        match self {
            Self::List(items) => items.iter().for_each(|item| item.each_atom(visit)),
            Self::Record(members) => members.iter().for_each(|(_, item)| item.each_atom(visit)),
            atom => visit(atom),
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut output = Vec::with_capacity(128);
        self.write(&mut output);
        output
    }

    fn write(&self, output: &mut Vec<u8>) {
        let text = |text: &str, output: &mut Vec<u8>| put(Header::Text(Some(text.len())), text.as_bytes(), output);
        match self {
            Self::Null => put(Header::Simple(simple::NULL), &[], output),
            Self::Truth(truth) => put(Header::Simple(if *truth { simple::TRUE } else { simple::FALSE }), &[], output),
            &Self::Number(number) => {
                let header = match number {
                    _ if number.fract() != 0.0 || number.abs() > LARGEST_INTEGER => Header::Float(number),
                    _ if number < 0.0 => Header::Negative((-1.0 - number) as u64),
                    _ => Header::Positive(number as u64),
                };
                put(header, &[], output);
            }
            Self::Text(words) => text(words, output),
            Self::Bytes(bytes) => put(Header::Bytes(Some(bytes.len())), bytes, output),
            Self::List(items) => {
                put(Header::Array(Some(items.len())), &[], output);
                items.iter().for_each(|item| item.write(output));
            }
            Self::Record(members) => {
                put(Header::Map(Some(members.len())), &[], output);
                for (name, item) in members {
                    text(name, output);
                    item.write(output);
                }
            }
            Self::Key(key) => {
                put(Header::Tag(KEY_TAG), &[], output);
                key.as_list().write(output);
            }
        }
    }

    /// Only the canonical encoding is taken, so that a value has just one.
    pub fn decode(bytes: &[u8]) -> Result<Self, Refusal> {
        let value = Self::decode_own(bytes)?;
        if value.encode() == bytes { Ok(value) } else { Err(malformed()) }
    }

    /// For what [`Self::encode`] wrote. A key's labels are checked all the same.
    pub fn decode_own(mut bytes: &[u8]) -> Result<Self, Refusal> {
        Self::read(&mut bytes, 0)
    }

    fn read(input: &mut &[u8], depth: usize) -> Result<Self, Refusal> {
        let header = Decoder::from(&mut *input).pull().ok().filter(|_| depth <= DEEPEST + 2).ok_or_else(malformed)?;
        let mut take = |length: usize| input.split_off(..length).map(<[u8]>::to_vec).ok_or_else(malformed);
        Ok(match header {
            Header::Simple(simple::NULL) => Self::Null,
            Header::Simple(truth @ (simple::TRUE | simple::FALSE)) => Self::Truth(truth == simple::TRUE),
            Header::Positive(number) => Self::Number(number as f64),
            Header::Negative(number) => Self::Number(-1.0 - number as f64),
            Header::Float(number) if number.is_finite() => Self::Number(number),
            Header::Bytes(Some(length)) => Self::Bytes(take(length)?),
            Header::Text(Some(length)) => Self::Text(String::from_utf8(take(length)?).map_err(|_| malformed())?),
            Header::Array(Some(count)) => {
                Self::List((0..count).map(|_| Self::read(input, depth + 1)).collect::<Result<_, _>>()?)
            }
            Header::Map(Some(count)) => {
                let member = |_| match Self::read(input, depth + 1)? {
                    Self::Text(name) => Ok((name, Self::read(input, depth + 1)?)),
                    _ => Err(malformed()),
                };
                Self::record((0..count).map(member).collect::<Result<_, _>>()?)
            }
            Header::Tag(KEY_TAG) => Key::from_list(Self::read(input, depth + 1)?)?.into(),
            _ => return Err(malformed()),
        })
    }
}
