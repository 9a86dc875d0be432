//! DER that was pasted as base64 or hex, with no PEM lines around it.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use wire::text::from_hex;

use crate::pem::ascii_text;
use crate::{Problem, Reader, Rules, Tag};

/// Digits that hold the outer header and the tag after it, in either encoding.
const PROBE_DIGITS: usize = 16;
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::RequireNone)
        .with_decode_allow_trailing_bits(true),
);

#[derive(Clone, Copy)]
enum Encoding {
    Hex,
    Base64,
}

impl Encoding {
    fn digits_for(self, bytes: usize) -> usize {
        match self {
            Self::Hex => bytes.saturating_mul(2),
            Self::Base64 => bytes.saturating_mul(4).div_ceil(3),
        }
    }

    /// Decodes at most `most` digits from the start of `text`. Also returns how much of it they took.
    fn take(self, text: &[u8], most: usize) -> (Vec<u8>, usize) {
        let (mut digits, mut used) = (Vec::new(), 0);
        while digits.len() < most {
            match (self, &text[used..]) {
                (Self::Hex, [b'0' | b'\\', b'x', ..]) => used += 1,
                (Self::Hex, [digit, ..]) if digit.is_ascii_hexdigit() => digits.push(*digit),
                (Self::Hex, [b':' | b',' | b'-', ..]) | (_, [b' ' | b'\t' | b'\r' | b'\n', ..]) => {}
                (Self::Base64, [digit @ (b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/'), ..]) => {
                    digits.push(*digit)
                }
                (Self::Base64, [b'-', ..]) => digits.push(b'+'),
                (Self::Base64, [b'_', ..]) => digits.push(b'/'),
                _ => break,
            }
            used += 1;
        }
        let bytes = match self {
            Self::Hex => from_hex(&digits[..digits.len() & !1]),
            Self::Base64 => BASE64.decode(&digits[..digits.len() - usize::from(digits.len() % 4 == 1)]).ok(),
        };
        (bytes.unwrap_or_default(), used)
    }

    /// A SEQUENCE at the start of `text`. Its own length says where it ends, so words may follow it.
    fn sequence(self, text: &[u8]) -> Option<(Vec<u8>, usize)> {
        let (probe, _) = self.take(&text[..text.len().min(8 * PROBE_DIGITS)], PROBE_DIGITS);
        let (outer, shortfall) = Reader::new(&probe, Rules::Ber).any_partial("").ok()?;
        let first = outer.children().peek_tag()?;
        let is_likely = matches!(first, Tag::SEQUENCE | Tag::OID | Tag::INTEGER | Tag::ENUMERATED);
        let length = match shortfall.filter(|_| outer.tag == Tag::SEQUENCE && is_likely)?.problem {
            Problem::Short { needed, left } => (probe.len() - left).saturating_add(needed),
            _ => usize::MAX,
        };
        // Words and numbers can start like a short SEQUENCE, but do not go on for its whole length.
        let (der, used) = self.take(text, self.digits_for(length));
        (der.len() >= length.min(64)).then_some((der, used))
    }
}

/// The hex columns of a dump by xxd, hexdump or Wireshark, whose lines start with offsets 16 apart.
fn without_dump_columns(text: &str) -> Option<String> {
    let mut rows = Vec::new();
    for line in text.split(['\r', '\n']) {
        let Some((offset, rest)) = line.trim_start().split_once([' ', '\t']) else { continue };
        let offset = offset.trim_end_matches(':').trim_start_matches("0x");
        if offset.len() >= 4 && usize::from_str_radix(offset, 16) == Ok(16 * rows.len()) {
            let columns = rest.trim_start_matches([' ', '-']).split("   ").next().unwrap_or_default();
            rows.push(wire::text::hex(&Encoding::Hex.take(columns.as_bytes(), 32).0));
        }
    }
    (rows.len() > 1).then(|| rows.concat())
}

/// Every SEQUENCE in the text, or failing that all of the text if it is nothing but digits.
pub fn find(bytes: &[u8]) -> Vec<Vec<u8>> {
    let text = ascii_text(bytes);
    let text = without_dump_columns(&text).unwrap_or(text).into_bytes();
    let (mut found, mut position, mut is_word_start) = (Vec::new(), 0, true);
    while let rest @ [first, ..] = &text[position..] {
        let sequence = match rest {
            [b'M', ..] if is_word_start => Encoding::Base64.sequence(rest),
            [b'3', b'0', ..] | [b'0' | b'\\', b'x', b'3', b'0', ..] if is_word_start => Encoding::Hex.sequence(rest),
            _ => None,
        };
        is_word_start = sequence.is_some() || !first.is_ascii_alphanumeric();
        position += sequence.as_ref().map_or(1, |(_, used)| *used);
        found.extend(sequence.map(|(der, _)| der));
    }
    if found.is_empty() { whole(&text).into_iter().collect() } else { found }
}

fn whole(text: &[u8]) -> Option<Vec<u8>> {
    let all = |encoding: Encoding| {
        let (bytes, used) = encoding.take(text, usize::MAX);
        let is_all = text[used..].iter().all(|byte| *byte == b'=' || byte.is_ascii_whitespace());
        (is_all && !bytes.is_empty()).then_some(bytes)
    };
    // Any sentence without punctuation is base64, so that must also be one whole element.
    let is_element = |bytes: &Vec<u8>| {
        Reader::new(bytes, Rules::Ber).any("").is_ok_and(|element| element.encoding.len() == bytes.len())
    };
    all(Encoding::Hex).or_else(|| all(Encoding::Base64).filter(is_element))
}
