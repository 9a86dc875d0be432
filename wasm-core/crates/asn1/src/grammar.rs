//! Constant tables that say what the elements of a structure are called, for [`crate::describe`].

use crate::{Element, Error, Tag};

/// Gives an element a more helpful value than its type alone would.
pub type Show = fn(&Element<'_>) -> Result<String, Error>;

#[derive(Clone, Copy)]
pub struct Node {
    /// Empty to name the element after its tag.
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    /// The type's own tag. `None` accepts any.
    pub(crate) tag: Option<Tag>,
    /// The context tag that stands in its place.
    pub(crate) implicit: Option<Tag>,
    pub(crate) contents: Contents,
    pub(crate) show: Option<Show>,
    pub(crate) optional: bool,
    pub(crate) in_summary: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Contents {
    ByTag,
    Opaque,
    Fields(&'static [Node]),
    Each(&'static Node),
    Choice(&'static [Node]),
    ByOid { known: &'static [(&'static str, Node)], other: &'static Node },
}

const fn node(name: &'static str, help: &'static str, tag: Option<Tag>, contents: Contents) -> Node {
    Node { name, help, tag, implicit: None, contents, show: None, optional: false, in_summary: true }
}

/// Any element, described by its tags alone.
pub const ANY: Node = any("", "");

/// A field of any type, whose contents are described by their tags alone.
pub const fn any(name: &'static str, help: &'static str) -> Node {
    node(name, help, None, Contents::ByTag)
}

/// A primitive value, which is never searched for nested DER.
pub const fn value(tag: Tag, name: &'static str, help: &'static str) -> Node {
    node(name, help, Some(tag), Contents::Opaque)
}

pub const fn sequence(name: &'static str, help: &'static str, fields: &'static [Node]) -> Node {
    holding(Tag::SEQUENCE, name, help, fields)
}

/// An element with these fields inside: under an EXPLICIT tag, or wrapped in a BIT STRING or OCTET STRING.
pub const fn holding(tag: Tag, name: &'static str, help: &'static str, fields: &'static [Node]) -> Node {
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

/// A SEQUENCE whose layout depends on the name of the first object identifier in it.
pub const fn by_oid(known: &'static [(&'static str, Node)], other: &'static Node) -> Node {
    node(other.name, other.help, Some(Tag::SEQUENCE), Contents::ByOid { known, other })
}

impl Node {
    pub const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    pub const fn implicit(self, number: u32) -> Self {
        Self { implicit: Some(Tag::context(number)), ..self }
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

    pub(crate) fn wire_tag(&self) -> Option<Tag> {
        self.implicit.or(self.tag)
    }

    pub(crate) fn accepts(&self, tag: Tag) -> bool {
        match self.contents {
            Contents::Choice(alternatives) => alternatives.iter().any(|alternative| alternative.accepts(tag)),
            _ => self.wire_tag().is_none_or(|wanted| wanted == tag),
        }
    }

    /// The node that describes this very element, once choices are made.
    pub(crate) fn resolve(&self, element: &Element<'_>) -> &Self {
        let chosen = match &self.contents {
            Contents::Choice(alternatives) => alternatives.iter().find(|alternative| alternative.accepts(element.tag)),
            Contents::ByOid { known, other } => {
                let name = leading_oid_name(*element);
                Some(known.iter().find(|(known, _)| Some(*known) == name).map_or(*other, |(_, node)| node))
            }
            _ => None,
        };
        chosen.map_or(self, |node| node.resolve(element))
    }
}

fn leading_oid_name(mut element: Element<'_>) -> Option<&'static str> {
    while element.constructed {
        element = element.children().any_partial("").ok()?.0;
    }
    element.oid().ok()?.name()
}
