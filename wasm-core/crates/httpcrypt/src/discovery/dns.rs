//! DNS messages with one question (RFC 1035 4).

use super::Carrier;
use wire::text::printable;
use wire::{Error, Problem, Reader, Sink, Writer, field};

const IS_RESPONSE: u32 = 0x8000;
const WANTS_RECURSION: u64 = 0x0100;
const HAS_RECURSION: u64 = 0x0080;
const NO_SUCH_NAME: u64 = 3;
const INTERNET: u64 = 1;
const POINTER: u8 = 0xc0;
const HEADER_LEN: u64 = 12;
const LONGEST_NAME: usize = 255;

pub struct Record<'a> {
    pub kind: u16,
    pub ttl: u32,
    pub data: &'a [u8],
}

pub struct Message<'a> {
    pub id: u16,
    pub is_response: bool,
    /// In lower case, with no last dot.
    pub name: String,
    pub kind: u16,
    pub answers: Vec<Record<'a>>,
}

/// Whether it has labels of letters, digits and hyphens, and leaves room for the labels that go before it.
pub fn is_host_name(name: &str) -> bool {
    let is_label = |label: &str| {
        (1..64).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    name.len() <= 240 && name.split('.').all(is_label)
}

fn begin(id: u16, flags: u64, name: &str, kind: u16, answers: usize) -> Writer {
    let header = Writer::new().uint(2, id.into()).uint(2, flags).uint(2, 1).uint(2, answers as u64).uint(4, 0);
    let labels = name.split('.').filter(|label| !label.is_empty());
    labels.fold(header, |w, label| w.opaque(1, label.as_bytes())).uint(1, 0).uint(2, kind.into()).uint(2, INTERNET)
}

pub fn query(id: u16, name: &str, kind: u16) -> Vec<u8> {
    begin(id, WANTS_RECURSION, name, kind, 0).finish()
}

/// With no records, it says that there is no such name.
pub fn response(query: &Message, ttl: u32, records: &[Vec<u8>]) -> Vec<u8> {
    let flags =
        u64::from(IS_RESPONSE) | WANTS_RECURSION | HAS_RECURSION | if records.is_empty() { NO_SUCH_NAME } else { 0 };
    let add = |w: Writer, data: &Vec<u8>| {
        let same_name = w.uint(2, u64::from(POINTER) << 8 | HEADER_LEN);
        same_name.uint(2, query.kind.into()).uint(2, INTERNET).uint(4, ttl.into()).opaque(2, data)
    };
    records.iter().fold(begin(query.id, flags, &query.name, query.kind, records.len()), add).finish()
}

/// The name at `start`, and how many bytes it takes there.
fn name_at(message: &[u8], start: usize) -> Option<(String, usize)> {
    let (mut labels, mut at, mut end, mut size) = (Vec::new(), start, None, 0);
    // Counting each pointer as a byte also ends a loop of them.
    while size <= LONGEST_NAME {
        match *message.get(at)? {
            0 => return Some((labels.join(".").to_ascii_lowercase(), end.unwrap_or(at + 1) - start)),
            high @ POINTER.. => {
                end.get_or_insert(at + 2);
                (at, size) = (usize::from(high - POINTER) << 8 | usize::from(*message.get(at + 1)?), size + 1);
            }
            length @ ..64 => {
                let length = usize::from(length);
                labels.push(printable(message.get(at + 1..at + 1 + length)?));
                (at, size) = (at + 1 + length, size + 1 + length);
            }
            _ => return None,
        }
    }
    None
}

fn kind_name(code: u32) -> String {
    Carrier::of_code(code as u16).map_or(code.to_string(), |carrier| carrier.name().to_owned())
}

/// A name, a type and a class.
fn read_subject<S: Sink>(message: &[u8], r: &mut Reader<S>) -> Result<(String, u16), Error> {
    let name = field("name", "Labels, each after its length, or a pointer to an earlier name.");
    let Some((text, length)) = name_at(message, r.position()) else {
        return r.fail(name, r.position()..message.len(), Problem::Invalid("is cut short, too long or a loop"));
    };
    r.group(name, |r| {
        r.summarise(|| text.clone());
        r.bytes(field("labels", name.help), length)
    })?;
    let kind = r.uint(field("type", "The kind of record."), 2, kind_name)?.value as u16;
    r.number(field("class", "1 is the Internet."), 2)?;
    Ok((text, kind))
}

fn read_record<'a, S: Sink>(message: &[u8], r: &mut Reader<'a, '_, S>) -> Result<Record<'a>, Error> {
    let (_, kind) = read_subject(message, r)?;
    let ttl = r
        .uint(field("TTL", "How long this may be kept. The server makes a new key as often."), 4, |n| format!("{n} s"))?
        .value;
    let data = r.prefixed(field("data", ""), 2, 0..=0xffff, |r| {
        let data = r.unread();
        match Carrier::of_code(kind) {
            Some(carrier) => carrier.explain(r)?,
            None => r.rest(field("data", "A record of another type.")).map(drop)?,
        }
        Ok(data)
    })?;
    Ok(Record { kind, ttl, data })
}

impl<'a> Message<'a> {
    pub fn read<S: Sink>(message: &'a [u8], sink: &mut S) -> Result<Self, Error> {
        let r = &mut Reader::new(message, sink);
        let questions = field("questions", "How many questions follow.");
        let header = r.group(field("header", "The same twelve bytes open every DNS message."), |r| {
            let id = r.number(field("id", "Chosen at random by the client, and repeated in the response."), 2)?.value;
            let help = "Whether it is a response, whether recursion is wanted and offered, and the error code.";
            let flags = r.uint(field("flags", help), 2, |flags| format!("{flags:#06x}"))?.value;
            let asked = r.number(questions, 2)?;
            if asked.value != 1 {
                return r.fail(questions, asked.at, Problem::Invalid("is not 1"));
            }
            let answers = r.number(field("answers", "How many records answer the question."), 2)?.value;
            r.bytes(field("other counts", "How many authority and additional records follow the answers."), 4)?;
            Ok((id as u16, flags & IS_RESPONSE != 0, answers))
        })?;
        let (id, is_response, count) = header.value;
        let (name, kind) = r.group(field("question", "What the client asks for."), |r| read_subject(message, r))?.value;
        let answer = field("answer", "One record. A DNS server may send them in any order.");
        let answers =
            (0..count).map(|_| Ok(r.group(answer, |r| read_record(message, r))?.value)).collect::<Result<_, _>>()?;
        r.rest(field("other records", "Authority and additional records, which are not needed."))?;
        Ok(Self { id, is_response, name, kind, answers })
    }
}
