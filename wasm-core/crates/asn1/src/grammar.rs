//! The tags and names of a structure, as constants. The decoder, the encoder and [`crate::describe`] all follow them.

use crate::{Element, Error, Problem, Tag};

/// Gives an element a more helpful value than its type alone would.
pub type Show = fn(&Element<'_>) -> Result<String, Error>;

/// What the last field of a SEQUENCE holds when the first object identifier in it has this name.
#[derive(Clone, Copy)]
pub struct Definition {
    pub name: &'static str,
    /// If not empty, the SEQUENCE is shown under `name`, with this help.
    pub help: &'static str,
    pub value: Node,
}

#[derive(Clone, Copy)]
pub struct Node {
    /// Empty to name the element after its tag.
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    /// The type's own tag. `None` accepts any.
    pub(crate) tag: Option<Tag>,
    /// The context tag that stands in its place.
    pub(crate) implicit: Option<Tag>,
    /// The context tag of an element that is wrapped around it.
    pub(crate) explicit: Option<Tag>,
    pub(crate) contents: Contents,
    pub(crate) defined: &'static [Definition],
    pub(crate) show: Option<Show>,
    pub(crate) longest: usize,
    pub(crate) optional: bool,
    pub(crate) in_summary: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Contents {
    ByTag,
    Opaque,
    Among(&'static [Tag]),
    Fields(&'static [Node]),
    Each(&'static Node),
    Choice(&'static [Node]),
}

const fn node(name: &'static str, help: &'static str, tag: Option<Tag>, contents: Contents) -> Node {
    Node {
        name,
        help,
        tag,
        implicit: None,
        explicit: None,
        contents,
        defined: &[],
        show: None,
        longest: usize::MAX,
        optional: false,
        in_summary: true,
    }
}

/// Any element, described by its tags alone.
pub const ANY: Node = any("", "");

/// A field of any type, whose contents are described by their tags alone.
pub const fn any(name: &'static str, help: &'static str) -> Node {
    node(name, help, None, Contents::ByTag)
}

/// A string whose contents are described by their tags if they look like DER.
pub(crate) const fn any_in(tag: Tag) -> Node {
    node("", "", Some(tag), Contents::ByTag)
}

/// A primitive value of one of these types.
pub const fn among(tags: &'static [Tag]) -> Node {
    node("", "", None, Contents::Among(tags))
}

/// A primitive value, which is never searched for nested DER.
pub const fn value(tag: Tag, name: &'static str, help: &'static str) -> Node {
    node(name, help, Some(tag), Contents::Opaque)
}

pub const fn sequence(name: &'static str, help: &'static str, fields: &'static [Node]) -> Node {
    holding(Tag::SEQUENCE, name, help, fields)
}

/// An element with these fields inside.
const fn holding(tag: Tag, name: &'static str, help: &'static str, fields: &'static [Node]) -> Node {
    node(name, help, Some(tag), Contents::Fields(fields))
}

pub const fn sequence_of(name: &'static str, help: &'static str, item: &'static Node) -> Node {
    node(name, help, Some(Tag::SEQUENCE), Contents::Each(item))
}

pub const fn set_of(name: &'static str, help: &'static str, item: &'static Node) -> Node {
    node(name, help, Some(Tag::SET), Contents::Each(item))
}

/// The first alternative whose tag fits. `name` appears only in errors.
pub const fn choice(name: &'static str, alternatives: &'static [Node]) -> Node {
    node(name, "", None, Contents::Choice(alternatives))
}

const fn short_context_tag(number: u32) -> Tag {
    assert!(number < 31, "the encoder writes one-byte tags only");
    Tag::context(number)
}

impl Node {
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub const fn implicit(self, number: u32) -> Self {
        Self { implicit: Some(short_context_tag(number)), ..self }
    }

    pub const fn explicit(self, number: u32) -> Self {
        Self { explicit: Some(short_context_tag(number)), ..self }
    }

    /// Bounds its encoding, for a value that is compared many times.
    pub const fn at_most(self, longest: usize) -> Self {
        Self { longest, ..self }
    }

    /// ANY DEFINED BY, for the field tree.
    pub const fn defined_by(self, defined: &'static [Definition]) -> Self {
        Self { defined, ..self }
    }

    pub const fn shown(self, show: Show) -> Self {
        Self { show: Some(show), ..self }
    }

    /// Leaves its value out of its parent's, which otherwise lists those of all its children.
    pub const fn minor(self) -> Self {
        Self { in_summary: false, ..self }
    }

    pub const fn named(self, name: &'static str, help: &'static str) -> Self {
        Self { name, help, ..self }
    }

    fn wire_tag(&self) -> Option<Tag> {
        self.explicit.or(self.implicit).or(self.tag)
    }

    /// What is wrong with a tag that it does not accept.
    pub fn mismatch(&self, found: Tag) -> Problem {
        match self.accepted_tags()[..] {
            [wanted] => Problem::WrongTag { wanted: Some(wanted), found },
            _ => Problem::NoneOf { wanted: self.accepted_tags(), found },
        }
    }

    fn accepted_tags(&self) -> Vec<Tag> {
        match (self.wire_tag(), self.contents) {
            (None, Contents::Among(tags)) => tags.to_vec(),
            (None, Contents::Choice(alternatives)) => alternatives.iter().flat_map(Self::accepted_tags).collect(),
            (tag, _) => tag.into_iter().collect(),
        }
    }

    pub fn accepts(&self, tag: Tag) -> bool {
        match self.contents {
            _ if self.wire_tag().is_some() => self.wire_tag() == Some(tag),
            Contents::Among(tags) => tags.contains(&tag),
            Contents::Choice(alternatives) => alternatives.iter().any(|alternative| alternative.accepts(tag)),
            _ => true,
        }
    }

    /// The node that describes this very element, once choices are made.
    pub(crate) fn resolve(&self, element: &Element<'_>) -> &Self {
        let (Contents::Choice(alternatives), None) = (self.contents, self.explicit) else { return self };
        let chosen = alternatives.iter().find(|alternative| alternative.accepts(element.tag));
        chosen.map_or(self, |node| node.resolve(element))
    }

    pub(crate) fn definition(&self, element: &Element<'_>) -> Option<&'static Definition> {
        let name = leading_oid_name(*element).filter(|_| self.explicit.is_none())?;
        self.defined.iter().find(|definition| definition.name == name)
    }
}

fn leading_oid_name(mut element: Element<'_>) -> Option<&'static str> {
    while element.constructed {
        element = element.children().any_partial("").ok()?.0;
    }
    element.oid().ok()?.name()
}
