//! The values of the universal types.

use std::borrow::Cow;

use crate::{Element, Error, Oid, Problem, Rules, Tag, time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitString<'a> {
    pub bytes: &'a [u8],
    pub unused_bits: u8,
}

impl BitString<'_> {
    pub fn bit_len(&self) -> u64 {
        (8 * self.bytes.len() as u64).saturating_sub(self.unused_bits.into())
    }

    /// Bit 0 is the most significant bit of the first byte. Bits past the last byte are clear.
    pub fn is_set(&self, index: usize) -> bool {
        self.bytes.get(index / 8).is_some_and(|byte| byte & (0x80 >> (index % 8)) != 0)
    }
}

impl<'a> Element<'a> {
    pub(crate) fn primitive(&self, tag: Tag) -> Result<&'a [u8], Error> {
        if self.tag != tag {
            return Err(self.error(Problem::WrongTag { wanted: Some(tag), found: self.tag }));
        }
        if self.constructed { Err(self.invalid("should not be constructed")) } else { Ok(self.contents) }
    }

    pub fn boolean(&self) -> Result<bool, Error> {
        match (self.primitive(Tag::BOOLEAN)?, self.rules) {
            ([0], _) => Ok(false),
            ([0xff], _) | ([_], Rules::Ber) => Ok(true),
            _ => Err(self.invalid("is neither true nor false")),
        }
    }

    /// The two's-complement bytes of an INTEGER.
    pub fn integer(&self) -> Result<&'a [u8], Error> {
        match (self.primitive(Tag::INTEGER)?, self.rules) {
            ([], _) => Err(self.invalid("is an INTEGER without digits")),
            ([0, 0..=0x7f, ..] | [0xff, 0x80..=0xff, ..], Rules::Der) => {
                Err(self.invalid("is a padded INTEGER, which DER forbids"))
            }
            (bytes, _) => Ok(bytes),
        }
    }

    /// An INTEGER's bytes without leading zeros. Under BER a forgotten sign byte, a common slip in keys, is forgiven.
    pub fn unsigned(&self) -> Result<&'a [u8], Error> {
        match (self.integer()?, self.rules) {
            ([0x80..=0xff, ..], Rules::Der) => Err(self.invalid("is negative")),
            (bytes, _) => Ok(&bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..]),
        }
    }

    pub fn u64(&self) -> Result<u64, Error> {
        match self.unsigned()? {
            bytes if bytes.len() > 8 => Err(self.invalid("is larger than 64 bits")),
            bytes => Ok(bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))),
        }
    }

    pub fn oid(&self) -> Result<Oid<'a>, Error> {
        Oid::new(self.primitive(Tag::OID)?).ok_or_else(|| self.invalid("is not a valid object identifier"))
    }

    pub fn bit_string(&self) -> Result<BitString<'a>, Error> {
        match self.primitive(Tag::BIT_STRING)? {
            [unused_bits @ 0, bytes @ ..] => Ok(BitString { bytes, unused_bits: *unused_bits }),
            [unused_bits @ 1..=7, bytes @ ..] if !bytes.is_empty() => {
                Ok(BitString { bytes, unused_bits: *unused_bits })
            }
            _ => Err(self.invalid("has a wrong count of unused bits")),
        }
    }

    /// The bytes of an OCTET STRING, joined if BER split them into pieces.
    pub fn octets(&self) -> Result<Cow<'a, [u8]>, Error> {
        if !self.constructed || self.rules == Rules::Der || self.tag != Tag::OCTET_STRING {
            return self.primitive(Tag::OCTET_STRING).map(Cow::Borrowed);
        }
        let mut joined = Vec::new();
        for piece in self.children().each(self.name) {
            joined.extend_from_slice(&piece?.octets()?);
        }
        Ok(Cow::Owned(joined))
    }

    /// The text of any string type, unescaped. Issuers mislabel one-byte strings so often that all are read as
    /// UTF-8 if they can be, and as Latin-1 if not.
    pub fn text(&self) -> Result<String, Error> {
        let bytes = self.primitive(self.tag)?;
        let text = match self.tag {
            Tag::BMP_STRING => match bytes.as_chunks() {
                (units, []) => {
                    char::decode_utf16(units.iter().map(|unit| u16::from_be_bytes(*unit))).map(Result::ok).collect()
                }
                _ => None,
            },
            Tag::UNIVERSAL_STRING => match bytes.as_chunks() {
                (units, []) => units.iter().map(|unit| char::from_u32(u32::from_be_bytes(*unit))).collect(),
                _ => None,
            },
            _ if self.is_text() => Some(
                str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned),
            ),
            found => return Err(self.error(Problem::WrongTag { wanted: None, found })),
        };
        text.ok_or_else(|| self.invalid("is not valid Unicode"))
    }

    pub fn is_text(&self) -> bool {
        matches!(
            self.tag,
            Tag::UTF8_STRING
                | Tag::NUMERIC_STRING
                | Tag::PRINTABLE_STRING
                | Tag::TELETEX_STRING
                | Tag::IA5_STRING
                | Tag::VISIBLE_STRING
                | Tag::GENERAL_STRING
                | Tag::UNIVERSAL_STRING
                | Tag::BMP_STRING
        )
    }

    /// A UTCTime or GeneralizedTime, in Unix seconds.
    pub fn time(&self) -> Result<i64, Error> {
        let year_digits = match self.tag {
            Tag::UTC_TIME => 2,
            Tag::GENERALIZED_TIME => 4,
            found => return Err(self.error(Problem::WrongTag { wanted: None, found })),
        };
        time::parse(self.primitive(self.tag)?, year_digits, self.rules)
            .ok_or_else(|| self.invalid("is not a valid time"))
    }
}
