//! Turning untrusted bytes into text that is safe to show anywhere.

use std::fmt::Write;

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::with_capacity(bytes.len() * 2), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

pub fn from_hex(digits: &[u8]) -> Option<Vec<u8>> {
    // Without a branch for each digit, which random digits would mislead.
    let value = |digit: u8| (digit & 15) + 9 * (digit >> 6);
    let (pairs, []) = digits.as_chunks::<2>() else { return None };
    is_hex(digits).then(|| pairs.iter().map(|&[high, low]| value(high) << 4 | value(low)).collect())
}

pub fn is_hex(digits: &[u8]) -> bool {
    digits.iter().fold(true, |all, digit| all & digit.is_ascii_hexdigit())
}

pub fn hex_preview(bytes: &[u8]) -> String {
    match bytes.len() {
        0 => "empty".to_owned(),
        1..=32 => hex(bytes),
        length => format!("{}… ({length} bytes)", hex(&bytes[..16])),
    }
}

/// Printable ASCII as it is, and every other byte as `\xNN`, so that no control code reaches a terminal.
pub fn printable(bytes: &[u8]) -> String {
    bytes.iter().fold(String::with_capacity(bytes.len()), |mut text, &byte| {
        match byte {
            b'\\' => text.push_str("\\\\"),
            b' '..=b'~' => text.push(char::from(byte)),
            _ => drop(write!(text, "\\x{byte:02x}")),
        }
        text
    })
}

/// The first line of `bytes`, cut to fit in a sentence.
pub fn first_line(bytes: &[u8]) -> String {
    const LONGEST: usize = 48;
    let line = bytes.split(|&b| b == b'\r' || b == b'\n').find(|line| !line.is_empty()).unwrap_or(bytes);
    if line.len() > LONGEST { printable(&line[..LONGEST]) + "…" } else { printable(line) }
}

/// At most `longest` characters, and an ellipsis if there were more.
pub fn shortened(mut text: String, longest: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(longest) {
        text.replace_range(end.., "…");
    }
    text
}

/// UTF-8, or the UTF-16 that Windows shells write, each with or without a byte-order mark. The error is a clause.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let wide = |read: fn([u8; 2]) -> u16| {
        String::from_utf16(&bytes.as_chunks().0.iter().map(|&pair| read(pair)).collect::<Vec<_>>()).ok()
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes.to_vec()).ok(),
    };
    text.map(|text| text.trim_start_matches('\u{feff}').to_owned())
        .ok_or_else(|| "it is not UTF-8 or UTF-16 text".to_owned())
}

/// "1 record", "2 records".
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_are_escaped() {
        assert_eq!(printable(b"a\x1b[2J\\\xff"), "a\\x1b[2J\\\\\\xff");
        assert_eq!(first_line(b"\r\nHTTP/1.1 400\r\nmore"), "HTTP/1.1 400");
    }

    #[test]
    fn hex_needs_whole_bytes() {
        assert_eq!(from_hex(b"0aFf"), Some(vec![10, 255]));
        assert_eq!(from_hex(b"0aF"), None);
        assert_eq!(from_hex(b"0g"), None);
    }
}
