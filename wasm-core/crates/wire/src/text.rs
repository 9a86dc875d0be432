//! Turning untrusted bytes into text that is safe to show anywhere.

use std::fmt::Write;

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::with_capacity(bytes.len() * 2), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

pub fn from_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let digit = |c: u8| char::from(c).to_digit(16);
    digits.chunks(2).map(|pair| Some((digit(pair[0])? << 4 | digit(*pair.get(1)?)?) as u8)).collect()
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
