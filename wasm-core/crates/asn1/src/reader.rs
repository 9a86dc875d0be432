//! Splits bytes into tag-length-value elements (X.690) without copying, keeping every offset.

use std::ops::Range;

use crate::{Class, Error, Problem, Tag};

pub const MAX_DEPTH: u8 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// The one canonical encoding.
    Der,
    /// Also padded and indefinite lengths, padded integers and strings in pieces.
    Ber,
}

/// A cursor over consecutive elements. Each method takes the field's name, for its error message.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    unread: &'a [u8],
    offset: usize,
    depth: u8,
    rules: Rules,
}

#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    pub tag: Tag,
    pub constructed: bool,
    /// The name it was read under.
    pub name: &'static str,
    /// Where its tag starts.
    pub offset: usize,
    /// The whole encoding, header included: what a signature covers.
    pub encoding: &'a [u8],
    pub contents: &'a [u8],
    header_len: usize,
    depth: u8,
    pub rules: Rules,
}

struct Header {
    tag: Tag,
    constructed: bool,
    len: usize,
    /// `None` for the indefinite form.
    contents_len: Option<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a [u8], rules: Rules) -> Self {
        Self::at(input, 0, rules)
    }

    /// For input that starts at `base` in some larger buffer.
    pub fn at(input: &'a [u8], base: usize, rules: Rules) -> Self {
        Self { unread: input, offset: base.min(usize::MAX - input.len()), depth: 0, rules }
    }

    pub fn is_empty(&self) -> bool {
        self.unread.is_empty()
    }

    pub fn unread_range(&self) -> Range<usize> {
        self.offset..self.offset + self.unread.len()
    }

    pub fn peek_tag(&self) -> Option<Tag> {
        read_tag(self.unread, self.rules).ok().map(|(tag, _)| tag)
    }

    /// The next element, whatever its tag. After an error the reader is empty, so loops over it end.
    pub fn any(&mut self, name: &'static str) -> Result<Element<'a>, Error> {
        let (element, shortfall) = self.any_partial(name)?;
        shortfall.map_or(Ok(element), Err)
    }

    /// Like [`Self::any`], but an element that runs past the input comes back with what there is, beside its error.
    pub fn any_partial(&mut self, name: &'static str) -> Result<(Element<'a>, Option<Error>), Error> {
        let Self { unread, offset, depth, rules } = *self;
        let error = |problem: Problem| Error { offset, expected: name, problem };
        self.skip(unread.len());
        if unread.is_empty() {
            return Err(error(Problem::Missing));
        }
        if depth >= MAX_DEPTH {
            return Err(error(Problem::TooDeep));
        }
        let header = read_header(unread, rules).map_err(error)?;
        let body = &unread[header.len..];
        let extent = match header.contents_len {
            Some(needed) if needed > body.len() => Err(Problem::Short { needed, left: body.len() }),
            Some(len) => Ok((len, len)),
            None => indefinite_extent(body),
        };
        let (contents_len, body_len) = *extent.as_ref().unwrap_or(&(body.len(), body.len()));
        let (encoding, rest) = unread.split_at(header.len + body_len);
        *self = Self { unread: rest, offset: offset + encoding.len(), depth, rules };
        let Header { tag, constructed, len: header_len, .. } = header;
        let contents = &body[..contents_len];
        let element = Element { tag, constructed, name, offset, encoding, contents, header_len, depth, rules };
        Ok((element, extent.err().map(error)))
    }

    pub fn expect(&mut self, tag: Tag, name: &'static str) -> Result<Element<'a>, Error> {
        match self.peek_tag() {
            Some(found) if found != tag => {
                let offset = self.offset;
                self.skip(self.unread.len());
                Err(Error { offset, expected: name, problem: Problem::WrongTag { wanted: Some(tag), found } })
            }
            _ => self.any(name),
        }
    }

    /// The next element if it has this tag.
    pub fn optional(&mut self, tag: Tag, name: &'static str) -> Result<Option<Element<'a>>, Error> {
        (self.peek_tag() == Some(tag)).then(|| self.any(name)).transpose()
    }

    /// A reader over the fields of the SEQUENCE that comes next.
    pub fn sequence(&mut self, name: &'static str) -> Result<Reader<'a>, Error> {
        Ok(self.expect(Tag::SEQUENCE, name)?.children())
    }

    /// Every remaining element. An error is the last item.
    pub fn each(mut self, name: &'static str) -> impl Iterator<Item = Result<Element<'a>, Error>> {
        std::iter::from_fn(move || (!self.is_empty()).then(|| self.any(name)))
    }

    /// Fails if anything is unread.
    pub fn finish(self, name: &'static str) -> Result<(), Error> {
        match self.unread.len() {
            0 => Ok(()),
            count => Err(Error { offset: self.offset, expected: name, problem: Problem::Trailing(count) }),
        }
    }

    pub(crate) fn skip(&mut self, count: usize) {
        let count = count.min(self.unread.len());
        self.unread = &self.unread[count..];
        self.offset += count;
    }
}

impl<'a> Element<'a> {
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.encoding.len()
    }

    /// Reads the contents as elements: the fields of a constructed value, or the DER that an OCTET STRING wraps.
    pub fn children(&self) -> Reader<'a> {
        Reader {
            unread: self.contents,
            offset: self.offset + self.header_len,
            depth: self.depth + 1,
            rules: self.rules,
        }
    }

    /// Like [`Self::children`], for an element that must be marked as constructed.
    pub fn constructed_children(&self) -> Result<Reader<'a>, Error> {
        if self.constructed { Ok(self.children()) } else { Err(self.invalid("should be constructed")) }
    }

    /// A reader that has just this element before it.
    pub fn reread(&self) -> Reader<'a> {
        Reader { unread: self.encoding, offset: self.offset, depth: self.depth, rules: self.rules }
    }

    /// Reads the elements that a BIT STRING or OCTET STRING wraps.
    pub fn wrapped(&self) -> Reader<'a> {
        let mut reader = self.children();
        reader.skip(usize::from(self.tag == Tag::BIT_STRING));
        reader
    }

    /// The same element under the tag that an IMPLICIT tag replaced.
    pub fn retagged(self, tag: Tag) -> Self {
        Self { tag, ..self }
    }

    pub(crate) fn under(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    pub fn error(&self, problem: Problem) -> Error {
        Error { offset: self.offset, expected: self.name, problem }
    }

    pub fn invalid(&self, why: &'static str) -> Error {
        self.error(Problem::Invalid(why))
    }
}

/// The tag, and how many bytes it took.
fn read_tag(bytes: &[u8], rules: Rules) -> Result<(Tag, usize), Problem> {
    const LONG_FORM: u32 = 0x1f;
    let (&first, rest) = bytes.split_first().ok_or(Problem::CutOff)?;
    let class = [Class::Universal, Class::Application, Class::Context, Class::Private][usize::from(first >> 6)];
    let number = u32::from(first) & LONG_FORM;
    if number != LONG_FORM {
        return Ok((Tag { class, number }, 1));
    }
    let mut number = 0;
    for (index, &byte) in rest.iter().enumerate() {
        if index == 4 {
            return Err(Problem::Invalid("has a tag number of more than 28 bits"));
        }
        number = number << 7 | u32::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            if rules == Rules::Der && (number < LONG_FORM || rest[0] == 0x80) {
                return Err(Problem::Invalid("has a padded tag, which DER forbids"));
            }
            return Ok((Tag { class, number }, index + 2));
        }
    }
    Err(Problem::CutOff)
}

fn read_header(bytes: &[u8], rules: Rules) -> Result<Header, Problem> {
    let (tag, tag_len) = read_tag(bytes, rules)?;
    let constructed = bytes[0] & 0x20 != 0;
    if !constructed && matches!(tag, Tag::SEQUENCE | Tag::SET) {
        return Err(Problem::Invalid("is a SEQUENCE or SET that is not marked as constructed"));
    }
    let (&first, rest) = bytes[tag_len..].split_first().ok_or(Problem::CutOff)?;
    let (contents_len, digit_count) = match first {
        0..=0x7f => (Some(usize::from(first)), 0),
        0x80 if rules == Rules::Der => return Err(Problem::Length("has an indefinite length, which DER forbids")),
        0x80 if !constructed => return Err(Problem::Length("has an indefinite length but is not constructed")),
        0x80 => (None, 0),
        _ => {
            let digits = rest.get(..usize::from(first & 0x7f)).ok_or(Problem::CutOff)?;
            // Counted in 32 bits, so that WASM and native builds give the same error.
            let len = digits.iter().try_fold(0u32, |len, &digit| Some(len.checked_mul(256)? | u32::from(digit)));
            let len = len.ok_or(Problem::Length("claims a length of 4 GiB or more"))?;
            if rules == Rules::Der && (len < 0x80 || digits[0] == 0) {
                return Err(Problem::Length("has a padded length, which DER forbids"));
            }
            (Some(len as usize), digits.len())
        }
    };
    Ok(Header { tag, constructed, len: tag_len + 1 + digit_count, contents_len })
}

/// The length of indefinite contents, without and with the marker that ends them.
fn indefinite_extent(body: &[u8]) -> Result<(usize, usize), Problem> {
    let mut unread = body;
    let mut open_inside = 0usize;
    loop {
        if let Some(rest) = unread.strip_prefix(&[0, 0]) {
            if open_inside == 0 {
                return Ok((body.len() - unread.len(), body.len() - rest.len()));
            }
            open_inside -= 1;
            unread = rest;
        } else {
            let header = read_header(unread, Rules::Ber)?;
            open_inside += usize::from(header.contents_len.is_none());
            unread = unread[header.len..].get(header.contents_len.unwrap_or(0)..).ok_or(Problem::CutOff)?;
        }
    }
}
