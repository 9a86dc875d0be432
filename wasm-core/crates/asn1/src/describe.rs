//! Walks DER along a grammar and reports each element as a field.
//!
//! A fault is marked on the field where it occurs and the walk goes on, inside elements that are cut off as well.

use std::ops::Range;

use wire::Sink;
use wire::text::hex_preview;

use crate::grammar::{ANY, Contents, Definition, Node};
use crate::{Asn1, Bits, Class, Element, Error, Reader, Rules, Tag, show};

/// Two bytes of input make a field of some hundred bytes, so one call reports only this many.
pub const MAX_FIELDS: usize = 50_000;
const LONGEST_SUMMARY: usize = 120;

/// Describes `der`, which should be one `root`. Offsets, in error messages too, are counted from `base`.
/// Returns the faults that it marked, which include what only BER allows.
pub fn describe(root: &Node, der: &[u8], base: usize, sink: &mut dyn Sink) -> Vec<Error> {
    let mut walker = Walker { sink, fields_left: MAX_FIELDS, faults: Vec::new() };
    walker.fields(std::slice::from_ref(root), Reader::at(der, base, Rules::Ber), "the input");
    walker.faults
}

struct Walker<'s> {
    sink: &'s mut dyn Sink,
    fields_left: usize,
    faults: Vec<Error>,
}

/// The values of an element's children, as far as they fit one line.
#[derive(Default)]
struct Summary {
    text: String,
    left_out: usize,
}

impl Summary {
    fn add(&mut self, value: Option<String>) {
        match value {
            None => {}
            Some(value) if self.text.is_empty() => self.text = value,
            Some(value) if self.left_out > 0 || self.text.len() + value.len() > LONGEST_SUMMARY => self.left_out += 1,
            Some(value) => self.text.extend([", ", &value]),
        }
    }

    fn finish(self) -> Option<String> {
        match self.left_out {
            0 => Some(self.text).filter(|text| !text.is_empty()),
            count => Some(format!("{} and {count} more", self.text)),
        }
    }
}

impl Walker<'_> {
    fn mark(&mut self, error: &Error) {
        self.sink.error(error.to_string());
        self.faults.push(error.clone());
    }

    fn fields(&mut self, nodes: &[Node], mut reader: Reader<'_>, parent: &'static str) -> Option<String> {
        let mut summary = Summary::default();
        for node in nodes {
            if node.optional && !reader.peek_tag().is_some_and(|tag| node.accepts(tag)) {
                continue;
            }
            let was_empty = reader.is_empty();
            summary.add(self.next(node, &mut reader));
            if was_empty {
                break;
            }
        }
        if let Err(error) = reader.finish(parent) {
            self.sink.open("unexpected data", "Bytes for which this structure has no field.", error.offset);
            self.mark(&error);
            self.each(&ANY, reader);
            self.sink.close(reader.unread_range().end);
        }
        summary.finish()
    }

    /// The last field holds the definition's value: inside it if it is a string, and otherwise as itself.
    fn defined_fields(
        &mut self,
        nodes: &[Node],
        definition: &'static Definition,
        element: &Element<'_>,
    ) -> Option<String> {
        let mut nodes = nodes.to_vec();
        let [first, .., last] = &mut nodes[..] else { return None };
        let value = std::slice::from_ref(&definition.value);
        *first = first.minor();
        *last = match last.tag {
            Some(Tag::OCTET_STRING | Tag::BIT_STRING) => {
                Node { contents: Contents::Fields(value), in_summary: true, ..*last }
            }
            _ => Node { explicit: last.explicit, optional: last.optional, ..definition.value },
        };
        self.fields(&nodes, element.children(), element.name)
    }

    fn each(&mut self, item: &Node, mut reader: Reader<'_>) -> Option<String> {
        let mut summary = Summary::default();
        while !reader.is_empty() {
            if self.fields_left == 0 {
                let (help, value) = (
                    "The rest of this list, which is too long to show.",
                    format!("only the first {MAX_FIELDS} fields are listed"),
                );
                self.sink.leaf("more fields", help, reader.unread_range(), value);
                break;
            }
            summary.add(self.next(item, &mut reader));
        }
        summary.finish()
    }

    /// Describes the next element, and returns what it adds to its parent's value.
    fn next(&mut self, node: &Node, reader: &mut Reader<'_>) -> Option<String> {
        let unread = reader.unread_range();
        let name = if node.name.is_empty() { "element" } else { node.name };
        self.fields_left = self.fields_left.saturating_sub(1);
        match reader.any_partial(name) {
            Ok((element, _)) if !node.accepts(element.tag) => {
                self.element(&ANY, element, Some(element.error(node.mismatch(element.tag))));
                None
            }
            Ok((element, shortfall)) => {
                let chosen = node.resolve(&element);
                self.element(chosen, element, shortfall).filter(|_| node.in_summary && chosen.in_summary)
            }
            Err(error) => {
                self.unreadable(node, &error, unread);
                None
            }
        }
    }

    fn unreadable(&mut self, node: &Node, error: &Error, range: Range<usize>) {
        let help = if node.help.is_empty() { "Bytes that could not be read as an element." } else { node.help };
        self.sink.open(error.expected, help, range.start);
        self.mark(error);
        self.sink.close(range.end);
    }

    fn element(&mut self, node: &Node, element: Element<'_>, fault: Option<Error>) -> Option<String> {
        let definition = node.definition(&element);
        match (definition.filter(|definition| !definition.help.is_empty()), node.name) {
            (Some(definition), _) => self.sink.open(definition.name, definition.help, element.offset),
            (None, "") => self.sink.open(&element.tag.to_string(), element.tag.help(), element.offset),
            (None, name) => self.sink.open(name, node.help, element.offset),
        }
        let element = element.retagged(node.explicit.or(node.tag).unwrap_or(element.tag));
        let fault = fault.or_else(|| check_form(node, &element).and_then(|()| check_der(&element)).err());
        let mut value = self.contents(node, definition, &element);
        // A constructed element's own children mark whatever keeps `show` from reading it.
        match node.show.filter(|_| node.explicit.is_none()).map(|show| show(&element)) {
            Some(shown) if shown.is_ok() || !element.constructed => value = shown.map(Some),
            _ => {}
        }
        if let Some(error) = fault.as_ref().or(value.as_ref().err()) {
            self.mark(error);
        }
        let value = value.unwrap_or_else(|_| Some(hex_preview(element.contents))).map(show::shorten);
        if let Some(value) = &value {
            self.sink.value(value.clone());
        }
        self.sink.close(element.range().end);
        value
    }

    fn contents(
        &mut self,
        node: &Node,
        definition: Option<&'static Definition>,
        element: &Element<'_>,
    ) -> Result<Option<String>, Error> {
        Ok(match node.contents {
            _ if node.explicit.is_some() => {
                let inner = Node { explicit: None, optional: false, in_summary: true, ..node.named("", "") };
                self.fields(&[inner], element.children(), node.name)
            }
            Contents::Fields(fields) => match definition {
                Some(definition) => self.defined_fields(fields, definition, element),
                None => self.fields(fields, element.wrapped(), node.name),
            },
            Contents::Each(item) => self.each(item, element.children()),
            _ if element.constructed => self.each(&ANY, element.children()),
            Contents::ByTag if wraps_der(element) => self.each(&ANY, element.wrapped()),
            _ => Some(show::primitive(element)?),
        })
    }
}

/// Checks that an element is constructed just where its node has elements inside it.
fn check_form(node: &Node, element: &Element<'_>) -> Result<(), Error> {
    match (node.contents, element.tag, element.constructed) {
        _ if node.explicit.is_some() => element.constructed_children().map(drop),
        (Contents::Fields(_), Tag::BIT_STRING, _) => element.bit_string().map(drop),
        (Contents::Fields(_), Tag::OCTET_STRING, false) => Ok(()),
        (Contents::Fields(_), Tag::OCTET_STRING, true) | (Contents::Opaque | Contents::Among(_), _, true) => {
            Err(element.invalid("should not be constructed"))
        }
        (Contents::Fields(_) | Contents::Each(_), _, false) => Err(element.invalid("should be constructed")),
        _ => Ok(()),
    }
}

/// Finds what is sound BER, but not DER.
fn check_der(element: &Element<'_>) -> Result<(), Error> {
    let element = element.under(Rules::Der);
    element.reread().any(element.name)?;
    match element.tag {
        Tag::BOOLEAN => element.boolean().map(drop),
        Tag::INTEGER => element.integer().map(drop),
        Tag::BIT_STRING => Bits::decode(&element).map(drop),
        Tag::UTC_TIME | Tag::GENERALIZED_TIME => element.time().map(drop),
        tag if element.constructed && (tag == Tag::OCTET_STRING || element.is_text()) => {
            Err(element.invalid("is a string in pieces, which DER forbids"))
        }
        _ => Ok(()),
    }
}

/// Guesses whether a string holds DER: one universal element that fills it and is sound throughout.
fn wraps_der(element: &Element<'_>) -> bool {
    let is_wrapper =
        element.tag == Tag::OCTET_STRING || element.tag == Tag::BIT_STRING && element.contents.starts_with(&[0]);
    let mut reader = element.under(Rules::Der).wrapped();
    let is_plausible = |inner: Element<'_>| {
        let is_likely_type = matches!(
            inner.tag,
            Tag::SEQUENCE | Tag::SET | Tag::INTEGER | Tag::OID | Tag::NULL | Tag::OCTET_STRING | Tag::BIT_STRING
        );
        (is_likely_type || inner.is_text()) && is_sound(&inner)
    };
    is_wrapper && reader.any("").is_ok_and(is_plausible) && reader.is_empty()
}

fn is_sound(element: &Element<'_>) -> bool {
    match (element.constructed, element.tag) {
        (true, tag) if tag.class == Class::Universal && !matches!(tag, Tag::SEQUENCE | Tag::SET) => false,
        (true, _) => element.children().each("").all(|child| child.is_ok_and(|child| is_sound(&child))),
        (false, _) => show::primitive(element).is_ok(),
    }
}
