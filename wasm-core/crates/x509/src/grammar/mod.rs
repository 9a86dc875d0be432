//! Field trees: the grammar of a certificate, with a plain explanation of each field.

mod extensions;
mod names;

use asn1::grammar::{ANY, Node, any, by_oid, choice, holding, sequence, sequence_of, value};
use asn1::{Element, Error, Tag};
use wire::Sink;
use wire::text::hex_preview;

use crate::algorithm::Algorithm;
use crate::{certificate, public_key};
use names::NAME;

/// Reports a certificate's fields, at offsets counted from `base`. A fault is marked and the rest is still reported.
pub fn describe_certificate(der: &[u8], base: usize, sink: &mut dyn Sink) {
    asn1::describe(&CERTIFICATE, der, base, sink);
}

/// The same for a SubjectPublicKeyInfo.
pub fn describe_public_key(der: &[u8], base: usize, sink: &mut dyn Sink) {
    asn1::describe(&PUBLIC_KEY_INFO, der, base, sink);
}

/// The same for a distinguished name.
pub fn describe_name(der: &[u8], base: usize, sink: &mut dyn Sink) {
    asn1::describe(&NAME, der, base, sink);
}

/// The same for any one element, with fields named after their types.
pub fn describe_der(der: &[u8], base: usize, sink: &mut dyn Sink) {
    asn1::describe(&ANY, der, base, sink);
}

static CERTIFICATE: Node = sequence(
    "certificate",
    "An issuer's signed statement that a public key belongs to a name.",
    &[
        sequence("tbsCertificate", "The part that the issuer signed: tbs stands for \"to be signed\".", SIGNED_FIELDS),
        ALGORITHM.named("signatureAlgorithm", "The algorithm with which the issuer signed the certificate.").minor(),
        value(Tag::BIT_STRING, "signatureValue", "The issuer's signature over tbsCertificate.").minor(),
    ],
);

const SIGNED_FIELDS: &[Node] = &[
    holding(
        Tag::context(0),
        "version",
        "The version of the X.509 format, of which only version 3 has extensions.",
        &[value(Tag::INTEGER, "number", "The version counted from zero, so 2 means version 3.")],
    )
    .shown(|tagged| Ok(format!("v{}", certificate::read_version(tagged)?)))
    .optional()
    .minor(),
    SERIAL_NUMBER.minor(),
    ALGORITHM
        .named("signature", "The issuer's signature algorithm, repeated here so that the signature covers it.")
        .minor(),
    NAME.named("issuer", "The name of the authority that signed this certificate.").minor(),
    sequence(
        "validity",
        "The period in which the certificate may be relied on.",
        &[
            choice("notBefore", &times("notBefore", "The first moment at which the certificate is valid.")),
            choice("notAfter", &times("notAfter", "The last moment at which the certificate is valid.")),
        ],
    )
    .shown(show_validity)
    .minor(),
    NAME.named("subject", "The name of the public key's owner."),
    PUBLIC_KEY_INFO.minor(),
    UNIQUE_ID.named("issuerUniqueID", "An obsolete way to tell apart issuers with the same name.").implicit(1),
    UNIQUE_ID.named("subjectUniqueID", "An obsolete way to tell apart subjects with the same name.").implicit(2),
    holding(
        Tag::context(3),
        "extensions",
        "Further facts and limits, such as the host names and what the key may do.",
        &[sequence_of("list", "The extensions, each of which may appear only once.", &extensions::EXTENSION)
            .shown(|list| Ok(wire::text::count(list.children().each("extension").count() as u64, "extension")))],
    )
    .optional()
    .minor(),
];

const SERIAL_NUMBER: Node =
    value(Tag::INTEGER, "serialNumber", "The issuer's own number for the certificate, by which it can be revoked.")
        .shown(show_serial_number);

const UNIQUE_ID: Node = value(Tag::BIT_STRING, "", "").optional().minor();

const fn times(name: &'static str, help: &'static str) -> [Node; 2] {
    [value(Tag::UTC_TIME, name, help), value(Tag::GENERALIZED_TIME, name, help)]
}

const ALGORITHM: Node = sequence(
    "algorithm",
    "The kind of key that follows.",
    &[
        value(Tag::OID, "identifier", "The registered number of the algorithm."),
        any("parameters", "The algorithm's settings, such as a curve, or NULL if it has none.").optional(),
    ],
)
.shown(|element| Ok(Algorithm::from_element(element)?.oid.label()));

const KEY_HELP: &str = "The public key itself.";

const fn key_info(fields: &'static [Node]) -> Node {
    sequence("subjectPublicKeyInfo", "The subject's public key, and which algorithm it is for.", fields)
        .shown(|element| Ok(public_key::from_element(element)?.describe()))
}

const RSA_KEY: Node = sequence(
    "RSAPublicKey",
    "The two numbers of an RSA public key.",
    &[
        value(Tag::INTEGER, "modulus", "The product n of the secret primes, whose length is the size of the key."),
        value(Tag::INTEGER, "publicExponent", "The power e used to verify and to encrypt, nearly always 65537."),
    ],
);

const RSA_KEY_INFO: Node = key_info(&[ALGORITHM, holding(Tag::BIT_STRING, "subjectPublicKey", KEY_HELP, &[RSA_KEY])]);

const DSA_KEY: Node = value(Tag::INTEGER, "y", "The generator g raised to the secret key, modulo the prime p.");

const PUBLIC_KEY_INFO: Node = by_oid(
    &[
        ("rsaEncryption", RSA_KEY_INFO),
        ("RSASSA-PSS", RSA_KEY_INFO),
        ("dsa", key_info(&[ALGORITHM, holding(Tag::BIT_STRING, "subjectPublicKey", KEY_HELP, &[DSA_KEY])])),
    ],
    &key_info(&[ALGORITHM, value(Tag::BIT_STRING, "subjectPublicKey", KEY_HELP)]),
);

fn show_serial_number(element: &Element<'_>) -> Result<String, Error> {
    Ok(match element.integer()? {
        [0, bytes @ ..] if !bytes.is_empty() => format!("0x{}", hex_preview(bytes)),
        bytes @ [0x80..=0xff, ..] => format!("0x{} (negative)", hex_preview(bytes)),
        bytes => format!("0x{}", hex_preview(bytes)),
    })
}

fn show_validity(element: &Element<'_>) -> Result<String, Error> {
    let mut times = element.children();
    let mut next = || times.any("time")?.time().map(asn1::format_time);
    Ok(format!("{} to {}", next()?, next()?))
}
