//! Primitive values as short text that is safe to show.

use wire::text::hex_preview;

use crate::{Element, Error, Tag, format_time};

const LONGEST_TEXT: usize = 256;

/// Control codes, and the characters that hide or reorder the text around them.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

pub fn escape_invisible(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_invisible(c) { escaped.extend(c.escape_unicode()) } else { escaped.push(c) }
    }
    escaped
}

pub(crate) fn shorten(text: String) -> String {
    wire::text::shortened(text, LONGEST_TEXT)
}

pub(crate) fn primitive(element: &Element<'_>) -> Result<String, Error> {
    Ok(match element.tag {
        Tag::BOOLEAN => element.boolean()?.to_string(),
        Tag::INTEGER | Tag::ENUMERATED => integer(&element.retagged(Tag::INTEGER))?,
        Tag::NULL if element.contents.is_empty() => "none".to_owned(),
        Tag::NULL => return Err(element.invalid("is a NULL with contents")),
        Tag::OID => {
            let oid = element.oid()?;
            oid.name().map_or_else(|| oid.to_string(), |name| format!("{name} ({oid})"))
        }
        Tag::BIT_STRING => match element.bit_string()? {
            bits if bits.unused_bits == 0 => hex_preview(bits.bytes),
            bits => format!("{} ({})", hex_preview(bits.bytes), wire::text::count(bits.bit_len(), "bit")),
        },
        Tag::UTC_TIME | Tag::GENERALIZED_TIME => format_time(element.time()?),
        _ if element.is_text() => escape_invisible(&element.text()?),
        _ => hex_preview(element.contents),
    })
}

fn integer(element: &Element<'_>) -> Result<String, Error> {
    let bytes = element.integer()?;
    let is_negative = bytes[0] >= 0x80;
    Ok(if bytes.len() <= 8 {
        bytes.iter().fold(-i64::from(is_negative), |number, &byte| number << 8 | i64::from(byte)).to_string()
    } else {
        format!("0x{}{}", hex_preview(element.unsigned()?), if is_negative { " (negative)" } else { "" })
    })
}
