//! What went wrong, where, and what should have been there.

use std::fmt;

use crate::{MAX_DEPTH, Tag};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The enclosing element has no more contents.
    Missing,
    /// The input ends inside the tag, the length, or contents of indefinite length.
    CutOff,
    Short {
        needed: usize,
        left: usize,
    },
    WrongTag {
        wanted: Option<Tag>,
        found: Tag,
    },
    /// A tag that is none of several that would fit.
    NoneOf {
        wanted: Vec<Tag>,
        found: Tag,
    },
    Trailing(usize),
    TooDeep,
    TooLong(usize),
    /// A clause that follows the field's name, such as "is negative".
    Invalid(&'static str),
    /// The same, for a fault in the element's length.
    Length(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub offset: usize,
    /// The name of the field that was being read.
    pub expected: &'static str,
    pub problem: Problem,
}

impl Error {
    /// The offset of the offending byte: the element's length if that is at fault, and otherwise its tag.
    pub fn culprit(&self) -> usize {
        self.offset + usize::from(matches!(self.problem, Problem::Length(_) | Problem::Short { .. }))
    }

    pub fn is_cut_off(&self) -> bool {
        matches!(self.problem, Problem::CutOff | Problem::Short { .. })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at offset {} ", self.expected, self.offset)?;
        match &self.problem {
            Problem::Missing => f.write_str("is missing"),
            Problem::CutOff => f.write_str("is cut off"),
            Problem::Short { needed, left } => write!(f, "needs {needed} bytes, but {left} are left"),
            Problem::WrongTag { wanted: Some(wanted), found } => write!(f, "should be {wanted}, but is {found}"),
            Problem::WrongTag { wanted: None, found } => write!(f, "cannot be {found}"),
            Problem::NoneOf { wanted, found } => {
                let wanted: Vec<_> = wanted.iter().map(Tag::to_string).collect();
                write!(f, "should be {}, but is {found}", wanted.join(" or "))
            }
            Problem::Trailing(count) => write!(f, "has {} left over", wire::text::count(*count as u64, "byte")),
            Problem::TooLong(limit) => write!(f, "is longer than the limit of {limit} bytes"),
            Problem::TooDeep => write!(f, "is nested more than {MAX_DEPTH} levels deep"),
            Problem::Invalid(why) | Problem::Length(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for Error {}
