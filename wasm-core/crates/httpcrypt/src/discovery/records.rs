//! An announcement in each of its carriers.

use super::announcement::{Announcement, TERMS_LEN, malformed};
use super::dns;
use crate::encoding::{base64, from_base64};
use crate::keys::Suite;
use crate::rules::Failure;
use serde::{Deserialize, Serialize};
use wire::{Error, Reader, Sink, Writer, field};

/// In the answer to OPTIONS. Its value is that of the TXT record.
pub const KEY_HEADER: &str = "Httpcrypt-Key";
const TEXT_PREFIX: &str = "v=httpcrypt1 ";

/// Usage DANE-EE, selector SubjectPublicKeyInfo, and no hashing.
const TLSA_KEY: [u8; 3] = [3, 1, 0];
/// RFC 6698's private use.
const TLSA_TERMS: [u8; 3] = [255, 255, 0];
const X25519_SPKI: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x6e\x03\x21\x00";
/// Up to the x coordinate of a compressed point.
const P256_SPKI: &[u8] =
    b"\x30\x39\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x22\x00\x02";

/// The first 12 bits of each address. The next 4 are its index.
const AAAA_PREFIX: u16 = 0xfd00;
const AAAA_PAYLOAD: usize = 14;
const KEY_INDEX: usize = 0;
const SIGNATURE_INDEX: usize = 3;
const TERMS_INDEX: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Carrier {
    #[default]
    Txt,
    Tlsa,
    Aaaa,
}

impl Announcement {
    pub fn to_text(&self) -> String {
        format!("{TEXT_PREFIX}{}", base64(&[&self.terms(), &self.key.bytes[..], self.signature_bytes()].concat()))
    }

    pub fn from_text(text: &[u8]) -> Result<Self, Failure> {
        let encoded = text.strip_prefix(TEXT_PREFIX.as_bytes()).ok_or_else(|| malformed("it is not of version 1"))?;
        let bytes = from_base64(encoded).ok_or_else(|| malformed("it is not base64url"))?;
        let (fixed, signature) = bytes.split_at_checked(TERMS_LEN + 32).ok_or_else(|| malformed("it is cut short"))?;
        Self::from_parts(&fixed[..TERMS_LEN], &fixed[TERMS_LEN..], signature)
    }
}

fn spki_prefix(suite: Suite) -> &'static [u8] {
    if suite == Suite::X25519 { X25519_SPKI } else { P256_SPKI }
}

/// A TXT record's strings, joined.
fn joined(mut data: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    while let Some((string, rest)) = data.split_first().and_then(|(&length, rest)| rest.split_at_checked(length.into()))
    {
        text.extend_from_slice(string);
        data = rest;
    }
    text
}

fn only<T>(mut found: impl Iterator<Item = T>, what: &str) -> Result<T, Failure> {
    found.next().filter(|_| found.next().is_none()).ok_or_else(|| malformed(format!("there is not exactly one {what}")))
}

fn index_of(address: &[u8]) -> Option<usize> {
    let first = u16::from_be_bytes(*address.first_chunk()?);
    (address.len() == 16 && first & 0xfff0 == AAAA_PREFIX).then_some(usize::from(first & 0xf))
}

fn part_name(index: usize) -> String {
    match index {
        ..SIGNATURE_INDEX => format!("key part {}", index + 1),
        SIGNATURE_INDEX..TERMS_INDEX => format!("signature part {}", index + 1 - SIGNATURE_INDEX),
        _ => "terms".to_owned(),
    }
}

fn from_addresses(addresses: &[&[u8]]) -> Result<Announcement, Failure> {
    let mut payloads = [None; TERMS_INDEX + 1];
    for address in addresses {
        let index = index_of(address).filter(|&index| index <= TERMS_INDEX);
        let index = index.ok_or_else(|| malformed("an address does not begin with fd00 to fd08"))?;
        if payloads[index].replace(&address[2..]).is_some() {
            return Err(malformed(format!("two addresses have index {index}")));
        }
    }
    let gather = |first: usize, length: usize| {
        let part = |index: usize| {
            payloads[index].ok_or_else(|| malformed(format!("the address with index {index} is missing")))
        };
        let mut bytes =
            (first..first + length.div_ceil(AAAA_PAYLOAD)).map(part).collect::<Result<Vec<_>, _>>()?.concat();
        let is_padded = bytes.split_off(length).iter().all(|&byte| byte == 0);
        if is_padded { Ok(bytes) } else { Err(malformed("an address's padding is not zeros")) }
    };
    let is_signed = payloads[SIGNATURE_INDEX..TERMS_INDEX].iter().any(Option::is_some);
    let (key, signature) = (gather(KEY_INDEX, 32)?, gather(SIGNATURE_INDEX, if is_signed { 64 } else { 0 })?);
    Announcement::from_parts(&gather(TERMS_INDEX, TERMS_LEN)?, &key, &signature)
}

impl Carrier {
    pub fn of_code(code: u16) -> Option<Self> {
        [Self::Txt, Self::Tlsa, Self::Aaaa].into_iter().find(|carrier| carrier.code() == code)
    }

    pub fn code(self) -> u16 {
        [16, 52, 28][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["TXT", "TLSA", "AAAA"][self as usize]
    }

    /// The DNS name to ask. It is never the host's own, so that nobody dials the addresses.
    pub fn owner(self, host: &str) -> String {
        format!("{}.{host}", if self == Self::Tlsa { "_80._tcp" } else { "_httpcrypt" })
    }

    /// The data of each record.
    pub fn write(self, announcement: &Announcement) -> Vec<Vec<u8>> {
        let (key, terms, signature) = (&announcement.key, announcement.terms(), announcement.signature_bytes());
        match self {
            Self::Txt => vec![Writer::new().opaque(1, announcement.to_text().as_bytes()).finish()],
            Self::Tlsa => vec![
                [&TLSA_KEY, spki_prefix(key.suite), &key.bytes].concat(),
                [&TLSA_TERMS, &terms[..], signature].concat(),
            ],
            Self::Aaaa => [(KEY_INDEX, &key.bytes[..]), (SIGNATURE_INDEX, signature), (TERMS_INDEX, &terms)]
                .into_iter()
                .flat_map(|(first, bytes)| (first as u16..).zip(bytes.chunks(AAAA_PAYLOAD)))
                .map(|(index, payload)| {
                    [&(AAAA_PREFIX | index).to_be_bytes(), payload, &[0; AAAA_PAYLOAD][payload.len()..]].concat()
                })
                .collect(),
        }
    }

    /// From the data of the records, in any order.
    pub fn read(self, records: &[&[u8]]) -> Result<Announcement, Failure> {
        match self {
            Self::Txt => {
                let ours =
                    records.iter().map(|data| joined(data)).filter(|text| text.starts_with(TEXT_PREFIX.as_bytes()));
                Announcement::from_text(&only(ours, "TXT record that begins \"v=httpcrypt1\"")?)
            }
            Self::Tlsa => {
                let of_kind = |kind: [u8; 3]| records.iter().filter_map(move |data| data.strip_prefix(&kind));
                let rest = only(of_kind(TLSA_TERMS), "TLSA record of kind 255 255 0")?;
                let spki = only(of_kind(TLSA_KEY), "TLSA record of kind 3 1 0")?;
                let ((terms, signature), (prefix, key)) =
                    (rest.split_at(rest.len().min(TERMS_LEN)), spki.split_at(spki.len().saturating_sub(32)));
                let announcement = Announcement::from_parts(terms, key, signature)?;
                let is_of_suite = prefix == spki_prefix(announcement.key.suite);
                is_of_suite
                    .then_some(announcement)
                    .ok_or_else(|| malformed("its SubjectPublicKeyInfo is not of its suite"))
            }
            Self::Aaaa => from_addresses(records),
        }
    }

    /// The announcement in a DNS response, and for how many seconds it may be kept.
    pub fn read_answer(self, response: &dns::Message) -> Result<(Announcement, u32), Failure> {
        let ours = || response.answers.iter().filter(|record| record.kind == self.code());
        let ttl = ours()
            .map(|record| record.ttl)
            .min()
            .ok_or_else(|| malformed(format!("the answer has no {} record", self.name())))?;
        Ok((self.read(&ours().map(|record| record.data).collect::<Vec<_>>())?, ttl))
    }

    /// One record's data as a zone file has it, and for an address what it holds.
    pub fn present(self, data: &[u8]) -> String {
        match (self, <[u8; 16]>::try_from(data), index_of(data)) {
            (Self::Aaaa, Ok(address), Some(index)) => {
                format!("{:39} ; {}", std::net::Ipv6Addr::from(address), part_name(index))
            }
            (Self::Txt, ..) => format!("\"{}\"", wire::text::printable(&joined(data))),
            _ => match data {
                [usage, selector, matching, rest @ ..] => {
                    format!("{usage} {selector} {matching} {}", wire::text::hex(rest))
                }
                _ => wire::text::hex(data),
            },
        }
    }

    /// Shows one record's data.
    pub(super) fn explain<S: Sink>(self, r: &mut Reader<S>) -> Result<(), Error> {
        match (self, r.unread()) {
            (Self::Txt, _) => {
                let text = field("text", "The version, then the terms, the key and any signature, in base64url.");
                while !r.is_empty() {
                    r.shown(text, 1, 0..=255, wire::text::printable)?;
                }
                return Ok(());
            }
            (Self::Tlsa, data) if data.starts_with(&TLSA_KEY) && data.len() >= 35 => {
                r.bytes(
                    field(
                        "usage, selector, matching",
                        "3 1 0: the server's own key, whole, as a SubjectPublicKeyInfo.",
                    ),
                    3,
                )?;
                r.bytes(field("algorithm", "The DER that names the curve and opens the key."), data.len() - 35)?;
                r.rest(field("public key", "The server's key."))?;
            }
            (Self::Tlsa, data) if data.starts_with(&TLSA_TERMS) => {
                r.bytes(
                    field("usage, selector, matching", "255 255 0: private use, for the terms and the signature."),
                    3,
                )?;
                explain_terms(r)?;
                r.rest(field("signature", "Ed25519, over the host's name, the key and the terms."))?;
            }
            (Self::Aaaa, data) => {
                let Some(index) = index_of(data) else {
                    return r.rest(field("address", "It is no part of a key.")).map(drop);
                };
                let help = "Twelve fixed bits, and four that give the order, since DNS may shuffle the records.";
                r.uint(field("index", help), 2, |first| (first & 0xf).to_string())?;
                r.summarise(|| part_name(index));
                match index {
                    TERMS_INDEX => explain_terms(r)?,
                    ..SIGNATURE_INDEX => r
                        .rest(field("key", "Fourteen bytes of the server's key. The last part is padded."))
                        .map(drop)?,
                    _ => r
                        .rest(field("signature", "Fourteen bytes of the signature. The last part is padded."))
                        .map(drop)?,
                }
            }
            _ => r.rest(field("data", "It is no part of a key.")).map(drop)?,
        }
        Ok(())
    }
}

fn explain_terms<S: Sink>(r: &mut Reader<S>) -> Result<(), Error> {
    r.bytes(field("issued", "When the key was made, in seconds since 1970."), 8)?;
    r.uint(field("lifetime", "Two TTLs, after which the key is erased. Zero for a static key."), 4, |n| {
        format!("{n} s")
    })?;
    r.number(field("suite", "1 is X25519 with XChaCha20-Poly1305, and 2 is P-256 with AES-256-GCM."), 1)?;
    r.number(field("flags", "1 if each direction has its own key."), 1).map(drop)
}
