//! Tags, which say what type an element has.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Universal,
    Application,
    Context,
    Private,
}

/// Whether an element is constructed is no part of its tag, since BER lets a string be either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub class: Class,
    pub number: u32,
}

macro_rules! universal_tags {
    ($($constant:ident = $number:literal, $name:literal, $help:literal;)*) => {
        impl Tag {
            $(pub const $constant: Tag = Tag { class: Class::Universal, number: $number };)*

            fn universal_name_and_help(self) -> Option<(&'static str, &'static str)> {
                match self {
                    $(Self::$constant => Some(($name, $help)),)*
                    _ => None,
                }
            }
        }
    };
}

universal_tags! {
    END_OF_CONTENTS = 0, "end-of-contents", "Closes an element whose length was left open.";
    BOOLEAN = 1, "BOOLEAN", "True or false.";
    INTEGER = 2, "INTEGER", "A signed whole number of any size, most significant byte first.";
    BIT_STRING = 3, "BIT STRING", "A run of bits, after one byte that counts the unused bits at its end.";
    OCTET_STRING = 4, "OCTET STRING", "A run of bytes, which often holds more DER.";
    NULL = 5, "NULL", "A placeholder without a value.";
    OID = 6, "OBJECT IDENTIFIER", "A registered series of numbers that names an algorithm, attribute or extension.";
    ENUMERATED = 10, "ENUMERATED", "One of a fixed list of alternatives, by number.";
    UTF8_STRING = 12, "UTF8String", "Unicode text in UTF-8.";
    SEQUENCE = 16, "SEQUENCE", "A group of values in a fixed order.";
    SET = 17, "SET", "A group of values whose order has no meaning.";
    NUMERIC_STRING = 18, "NumericString", "Text made of digits and spaces.";
    PRINTABLE_STRING = 19, "PrintableString", "Text made of Latin letters, digits and a little punctuation.";
    TELETEX_STRING = 20, "TeletexString", "Text in an old telex character set, in practice usually Latin-1.";
    IA5_STRING = 22, "IA5String", "ASCII text.";
    UTC_TIME = 23, "UTCTime", "A date and time with a two-digit year, read as 1950 to 2049.";
    GENERALIZED_TIME = 24, "GeneralizedTime", "A date and time with a four-digit year.";
    VISIBLE_STRING = 26, "VisibleString", "ASCII text without control codes.";
    GENERAL_STRING = 27, "GeneralString", "Text in any registered character set.";
    UNIVERSAL_STRING = 28, "UniversalString", "Unicode text with four bytes to a character.";
    BMP_STRING = 30, "BMPString", "Unicode text with two bytes to a character.";
}

impl Tag {
    pub const fn context(number: u32) -> Self {
        Self { class: Class::Context, number }
    }

    /// What elements with this tag hold, in plain words.
    pub fn help(self) -> &'static str {
        let unknown = "A tagged value, whose meaning comes from the definition of the structure around it.";
        self.universal_name_and_help().map_or(unknown, |(_, help)| help)
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = match (self.universal_name_and_help(), self.class) {
            (Some((name, _)), _) => return f.write_str(name),
            (None, Class::Universal) => "UNIVERSAL ",
            (None, Class::Application) => "APPLICATION ",
            (None, Class::Context) => "",
            (None, Class::Private) => "PRIVATE ",
        };
        write!(f, "[{class}{}]", self.number)
    }
}
