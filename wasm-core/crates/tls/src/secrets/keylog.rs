//! SSLKEYLOGFILE text, which is read in the forms that tools and editors leave it in.

use wire::Side;
use wire::text::{count, from_hex, hex, is_hex};

const LISTED_WARNINGS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    Master,
    Premaster,
    /// Found by the first eight bytes of the encrypted premaster secret.
    RsaPremaster,
    /// A master secret found by its session id.
    SessionMaster,
    Early,
    Handshake(Side),
    Application(Side),
    /// Known, and of no use for reading records.
    Unused,
}

/// Longer names come before any name that ends them.
const LABELS: [(&str, Label); 16] = [
    ("PMS_CLIENT_RANDOM", Label::Premaster),
    ("CLIENT_RANDOM", Label::Master),
    ("RSA", Label::RsaPremaster),
    ("CLIENT_EARLY_TRAFFIC_SECRET", Label::Early),
    ("CLIENT_HANDSHAKE_TRAFFIC_SECRET", Label::Handshake(Side::Client)),
    ("SERVER_HANDSHAKE_TRAFFIC_SECRET", Label::Handshake(Side::Server)),
    ("CLIENT_TRAFFIC_SECRET_0", Label::Application(Side::Client)),
    ("SERVER_TRAFFIC_SECRET_0", Label::Application(Side::Server)),
    ("ECH_SECRET", Label::Unused),
    ("ECH_CONFIG", Label::Unused),
    ("EARLY_EXPORTER_MASTER_SECRET", Label::Unused),
    ("EARLY_EXPORTER_SECRET", Label::Unused),
    ("EXPORTER_SECRET", Label::Unused),
    ("RESUMPTION_SECRET", Label::Unused),
    ("CLIENT_TRAFFIC_SECRET_N", Label::Unused),
    ("SERVER_TRAFFIC_SECRET_N", Label::Unused),
];

impl Label {
    pub(super) fn code(self) -> u8 {
        LABELS.iter().position(|(_, label)| *label == self).unwrap_or(LABELS.len()) as u8
    }

    pub fn name(self) -> &'static str {
        LABELS.iter().find(|(_, label)| *label == self).map_or("RSA", |(name, _)| name)
    }
}

pub fn keylog_line(label: &str, random: &[u8], secret: &[u8]) -> String {
    format!("{label} {} {}\n", hex(random), hex(secret))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeylogSummary {
    pub entries: usize,
    /// Entries that were not known before.
    pub new: usize,
    /// Each starts with "line N". None quotes the line, which may hold a secret.
    pub warnings: Vec<String>,
}

/// Dropping zero bytes and byte-order marks turns UTF-16 into ASCII, even where a shell has mixed the two.
fn normalise(line: &[u8]) -> Vec<u8> {
    let kept = line.iter().filter(|byte| !matches!(byte, 0 | 0xef | 0xbb | 0xbf | 0xfe | 0xff));
    kept.map(|&byte| if byte.is_ascii() { byte.to_ascii_uppercase() } else { b' ' }).collect()
}

/// The label that ends a word, and what stands before it: with no line break, that is the previous secret.
fn split_label(word: &[u8]) -> Option<(&[u8], Label)> {
    let named = LABELS.iter().find_map(|(name, label)| Some((word.strip_suffix(name.as_bytes())?, *label)));
    named.or_else(|| {
        // Later generations follow from the first, so their lines are not needed.
        let stem = &word[..word.iter().rposition(|byte| !byte.is_ascii_digit())? + 1];
        let before =
            stem.strip_suffix(b"CLIENT_TRAFFIC_SECRET_").or_else(|| stem.strip_suffix(b"SERVER_TRAFFIC_SECRET_"))?;
        Some((before, Label::Unused))
    })
}

/// A label and the words after it.
type RawEntry<'a> = (Label, Vec<&'a [u8]>);

/// The entries of one line, and whether anything else stood before them.
fn entries(line: &[u8]) -> (Vec<RawEntry<'_>>, bool) {
    let mut entries: Vec<RawEntry> = Vec::new();
    let (mut has_stray_words, mut in_comment) = (false, false);
    for word in line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
        let (before, label) = split_label(word).map_or((word, None), |(before, label)| (before, Some(label)));
        let value = before.split(|&byte| byte == b'#').next().unwrap_or_default();
        match entries.last_mut() {
            _ if in_comment || value.is_empty() => {}
            Some((_, values)) => values.push(value),
            None => has_stray_words |= label.is_none(),
        }
        in_comment |= value.len() < before.len();
        // In a comment a label counts only if it is glued to a word, as a lost line break leaves it.
        if let Some(label) = label.filter(|_| !in_comment || before.last().is_some_and(|&byte| byte != b'#')) {
            entries.push((label, Vec::new()));
            in_comment = false;
        }
    }
    (entries, has_stray_words)
}

/// A label, an id and a secret.
type Entry = (Label, Vec<u8>, Vec<u8>);

fn decode(label: Label, values: &[&[u8]]) -> Result<Entry, &'static str> {
    let [id, secret, ..] = values else { return Err("the line is cut short") };
    let (label, id, secret) = match (id.strip_prefix(b"SESSION-ID:"), secret.strip_prefix(b"MASTER-KEY:")) {
        (Some(id), Some(secret)) => (Label::SessionMaster, id, secret),
        _ => (label, *id, *secret),
    };
    let decoded = (from_hex(id), from_hex(secret));
    let is_hexadecimal = matches!(decoded, (Some(_), Some(_))) || (is_hex(id) && is_hex(secret));
    if !is_hexadecimal {
        return Err("a value is not hexadecimal");
    }
    let id = decoded.0.filter(|id| match label {
        Label::RsaPremaster => id.len() == 8,
        Label::SessionMaster => id.len() <= 32,
        _ => id.len() == 32,
    });
    let secret = decoded.1.filter(|secret| match label {
        Label::Master | Label::SessionMaster | Label::RsaPremaster => secret.len() >= 48,
        Label::Early | Label::Handshake(_) | Label::Application(_) => secret.len() == 32 || secret.len() >= 48,
        Label::Premaster | Label::Unused => true,
    });
    Ok((label, id.ok_or("the random has the wrong length")?, secret.ok_or("the secret is cut short")?))
}

/// Lines end in LF, CRLF or CR, each perhaps with the zero bytes of UTF-16.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    split_at_each(b'\n', text).flat_map(|line| {
        let end = line.iter().rposition(|&byte| byte != 0 && byte != b'\r').map_or(0, |last| last + 1);
        split_at_each(b'\r', &line[..end])
    })
}

fn split_at_each(separator: u8, text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memchr::memchr_iter(separator, text).chain([text.len()]);
    ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end + 1)..end]))
}

/// A line just as libraries write it, which spares nearly all lines the tolerant reading.
fn usual_entry(line: &[u8]) -> Option<Entry> {
    const RANDOM_DIGITS: usize = 64;
    let (name, values) = line.split_at(line.iter().position(|&byte| byte == b' ')?);
    let (_, label) = LABELS.iter().find(|(known, _)| known.as_bytes() == name)?;
    let (id, [b' ', secret @ ..]) = values[1..].split_at_checked(RANDOM_DIGITS)? else { return None };
    decode(*label, &[id, secret]).ok().filter(|_| !secret.is_empty() && *label != Label::RsaPremaster)
}

/// Takes an entry, and says whether it was new.
type Add<'a> = &'a mut dyn FnMut(Label, Vec<u8>, Vec<u8>) -> bool;

#[derive(Default)]
pub struct KeylogReader {
    summary: KeylogSummary,
    lines: usize,
    unlisted: u64,
    /// What follows the last line feed.
    unfinished: Vec<u8>,
}

impl KeylogReader {
    pub(super) fn push(&mut self, slice: &[u8], add: Add) {
        let Some(end) = slice.iter().rposition(|&byte| byte == b'\n') else {
            return self.unfinished.extend_from_slice(slice);
        };
        let first_end = memchr::memchr(b'\n', slice).unwrap_or(end);
        let mut first = std::mem::replace(&mut self.unfinished, slice[end + 1..].to_vec());
        first.extend_from_slice(&slice[..first_end]);
        lines(&first)
            .chain(slice.get(first_end + 1..end).into_iter().flat_map(lines))
            .for_each(|line| self.read_line(line, add));
    }

    pub(super) fn finish(mut self, add: Add) -> KeylogSummary {
        lines(&std::mem::take(&mut self.unfinished)).for_each(|line| self.read_line(line, add));
        if let Some(last) = self.summary.warnings.last_mut().filter(|_| self.unlisted > 0) {
            last.push_str(&format!(" ({} could not be used either)", count(self.unlisted, "later line")));
        }
        self.summary
    }

    fn read_line(&mut self, line: &[u8], add: Add) {
        self.lines += 1;
        let summary = &mut self.summary;
        let mut take = |(label, id, secret): Entry| {
            summary.entries += 1;
            summary.new += usize::from(label != Label::Unused && add(label, id, secret));
        };
        if let Some(entry) = usual_entry(line) {
            return take(entry);
        }
        let line = normalise(line);
        let (entries, has_stray_words) = entries(&line);
        let mut problem = (has_stray_words && entries.is_empty()).then_some("the label is not known");
        for (label, values) in entries {
            match decode(label, &values) {
                Ok(entry) => take(entry),
                Err(why) => problem = Some(why),
            }
        }
        match problem {
            Some(why) if summary.warnings.len() < LISTED_WARNINGS => {
                summary.warnings.push(format!("line {}: {why}", self.lines))
            }
            Some(_) => self.unlisted += 1,
            None => {}
        }
    }
}

/// Whether the start of a file has a key log entry, or nothing but comments and blank lines.
pub fn looks_like_keylog(head: &[u8]) -> bool {
    let mut is_blank = true;
    let has_entry = lines(head).any(|line| {
        let line = normalise(line);
        let (entries, has_stray_words) = entries(&line);
        is_blank &= !has_stray_words && entries.is_empty();
        // "RSA" is also a word in PEM headers.
        entries.iter().any(|(label, values)| *label != Label::RsaPremaster || decode(*label, values).is_ok())
    });
    has_entry || (is_blank && (head.len() <= 3 || head.iter().any(|byte| byte.is_ascii_whitespace() || *byte == b'#')))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_sliced(text: &[u8], slice_len: usize) -> (Vec<Entry>, Vec<String>) {
        let mut found = Vec::new();
        let mut add = |label, id, secret| {
            found.push((label, id, secret));
            true
        };
        let mut reader = KeylogReader::default();
        text.chunks(slice_len).for_each(|slice| reader.push(slice, &mut add));
        let warnings = reader.finish(&mut add).warnings;
        (found, warnings)
    }

    fn read(text: &[u8]) -> (Vec<Entry>, Vec<String>) {
        let whole = read_sliced(text, text.len());
        (1..300).step_by(7).for_each(|slice_len| assert_eq!(read_sliced(text, slice_len), whole));
        whole
    }

    fn two_lines() -> [String; 2] {
        [
            format!("CLIENT_RANDOM {} {}", "ab".repeat(32), "cd".repeat(48)),
            format!("CLIENT_TRAFFIC_SECRET_0 {} {}", "01".repeat(32), "ec".repeat(32)),
        ]
    }

    #[test]
    fn every_form_gives_the_same_secrets() {
        let [a, b] = two_lines();
        let expected = vec![
            (Label::Master, vec![0xab; 32], vec![0xcd; 48]),
            (Label::Application(Side::Client), vec![1; 32], vec![0xec; 32]),
        ];
        let crlf = format!("\u{feff}{a}\r\n{b}\r\n");
        let forms = [
            format!("{a}\n{b}\n").into_bytes(),
            format!("{a}\r{b}").into_bytes(),
            format!("{a}{b}").into_bytes(),
            format!("# made by a tool{a}\n\n\t {} # why\n", b.replace(' ', "\t")).into_bytes(),
            format!("{a}\n{b}\n# {a}\n#{b}").to_lowercase().into_bytes(),
            format!("{a}\nEXPORTER_SECRET {0} {0}SERVER_TRAFFIC_SECRET_12 {0} {0}{b}", "ee".repeat(32)).into_bytes(),
            crlf.clone().into_bytes(),
            crlf.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            crlf.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for form in forms {
            assert_eq!(read(&form), (expected.clone(), vec![]), "{}", String::from_utf8_lossy(&form));
            assert!(looks_like_keylog(&form));
        }
    }

    #[test]
    fn bad_lines_are_named_and_the_rest_is_used() {
        let [a, b] = two_lines();
        let (found, warnings) =
            read(format!("{}\r\nHELLO 12 34\r\n\r\n{b}\r\nCLIENT_RANDOM ab", &a[..a.len() - 9]).as_bytes());
        assert_eq!(found.len(), 1);
        assert_eq!(
            warnings,
            ["line 1: the secret is cut short", "line 2: the label is not known", "line 5: the line is cut short"]
        );
    }

    #[test]
    fn legacy_rsa_lines_are_read() {
        let text = format!("RSA {} {1}\nRSA Session-ID:0A0B Master-Key:{1}\n", "11".repeat(8), "22".repeat(48));
        let labels: Vec<_> = read(text.as_bytes()).0.into_iter().map(|(label, id, _)| (label, id.len())).collect();
        assert_eq!(labels, [(Label::RsaPremaster, 8), (Label::SessionMaster, 2)]);
    }

    #[test]
    fn other_text_is_no_key_log() {
        assert!(!looks_like_keylog(b"-----BEGIN RSA PRIVATE KEY-----\nMIIE\n"));
        assert!(!looks_like_keylog(b"dear diary"));
        assert!(!looks_like_keylog(&[0; 64]));
        assert!(looks_like_keylog(b"# SSL/TLS secrets log file\n"));
    }
}
