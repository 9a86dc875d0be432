//! The grammar of certificate extensions (RFC 5280 section 4.2).

use asn1::Tag;
use asn1::grammar::{ANY, Node, any, by_oid, choice, holding, sequence, sequence_of, value};

use super::SERIAL_NUMBER;
use super::names::{GENERAL_NAME, RELATIVE_NAME, general_names};
use crate::KeyUsage;

const ID: Node = value(Tag::OID, "extnID", "Which extension this is.");

const CRITICAL: Node =
    value(Tag::BOOLEAN, "critical", "If set, a reader that does not know this extension must reject the certificate.")
        .shown(|flag| Ok(if flag.boolean()? { "critical" } else { "not critical" }.to_owned()))
        .optional();

const VALUE_HELP: &str = "The extension's contents, which are DER wrapped in a string of bytes.";

/// A table entry: the name of the identifier, what the extension is for, and what its value holds.
macro_rules! extension {
    ($name:literal, $help:literal, $contents:expr) => {
        (
            $name,
            sequence(
                $name,
                $help,
                &[ID.minor(), CRITICAL, holding(Tag::OCTET_STRING, "extnValue", VALUE_HELP, &[$contents])],
            ),
        )
    };
}

pub(super) const EXTENSION: Node = by_oid(
    KNOWN,
    &sequence(
        "extension",
        "An extension that is shown here only by its structure.",
        &[ID, CRITICAL, any("extnValue", VALUE_HELP).minor()],
    ),
);

#[rustfmt::skip]
const KNOWN: &[(&str, Node)] = &[
    extension!("subjectAltName", "The names for which the certificate is valid: clients look for the host name here.",
        general_names("names", "The subject's names.")),
    extension!("issuerAltName", "Other names of the issuer.",
        general_names("names", "The issuer's names.")),
    extension!("keyUsage", "Which cryptographic operations the key may perform.",
        KEY_USAGE),
    extension!("extKeyUsage", "Which roles the certificate may serve in, such as TLS server or TLS client.",
        sequence_of("purposes", "The permitted roles.", &value(Tag::OID, "purpose", "One permitted role."))),
    extension!("basicConstraints", "Whether the subject is an authority, which may sign other certificates.",
        BASIC_CONSTRAINTS),
    extension!("subjectKeyIdentifier", "A short label for this key, which the certificates it signs can quote.",
        KEY_IDENTIFIER),
    extension!("authorityKeyIdentifier", "Which of the issuer's keys signed this certificate.",
        AUTHORITY_KEY),
    extension!("authorityInfoAccess", "Where to fetch the issuer's certificate, or to ask about revocation by OCSP.",
        ACCESS_DESCRIPTIONS),
    extension!("subjectInfoAccess", "Where to reach services that the subject offers.",
        ACCESS_DESCRIPTIONS),
    extension!("cRLDistributionPoints", "Where the issuer publishes its list of revoked certificates.",
        DISTRIBUTION_POINTS),
    extension!("freshestCRL", "Where the issuer publishes recent additions to its list of revoked certificates.",
        DISTRIBUTION_POINTS),
    extension!("certificatePolicies", "The rules under which the certificate was issued.",
        sequence_of("policies", "The policies that apply.", &POLICY)),
    extension!("policyMappings", "Which policies of the subject count as which policies of the issuer.",
        sequence_of("mappings", "Pairs of equivalent policies.", &POLICY_MAPPING)),
    extension!("policyConstraints", "Limits on how certificates further down the chain may use policies.",
        POLICY_CONSTRAINTS),
    extension!("inhibitAnyPolicy", "Stops the wildcard policy from counting further down the chain.",
        value(Tag::INTEGER, "skipCerts", "How many more certificates may still use the wildcard policy.")),
    extension!("nameConstraints", "Limits the names for which this authority may issue certificates.",
        NAME_CONSTRAINTS),
    extension!("tlsFeature", "TLS extensions that the server promises to use, usually a stapled OCSP response.",
        sequence_of("features", "The promised TLS extensions.",
            &value(Tag::INTEGER, "feature", "The number of a TLS extension, where 5 is status_request."))),
    extension!("signedCertificateTimestampList", "Promises from Certificate Transparency logs to publish this certificate.",
        value(Tag::OCTET_STRING, "timestamps", "The logs' signed promises, in TLS encoding.")),
    extension!("ocspNoCheck", "Tells clients not to ask whether this OCSP responder's own certificate is revoked.",
        ANY),
    extension!("netscapeCertType", "An obsolete forerunner of extKeyUsage.",
        value(Tag::BIT_STRING, "types", "One bit for each role, starting with TLS client and TLS server.")),
    extension!("netscapeComment", "A remark for people, which software ignores.",
        any("comment", "The text of the remark.")),
];

const KEY_USAGE: Node = value(Tag::BIT_STRING, "usages", "One bit for each permitted operation.")
    .shown(|bits| Ok(KeyUsage::from_element(bits)?.to_string()));

const BASIC_CONSTRAINTS: Node = sequence(
    "constraints",
    "The subject's standing as an authority, which it lacks if this is empty.",
    &[
        value(Tag::BOOLEAN, "cA", "True if the subject is a certificate authority.").optional(),
        value(Tag::INTEGER, "pathLenConstraint", "How many more authorities may follow it in a chain.").optional(),
    ],
)
.shown(|constraints| {
    let mut fields = constraints.children();
    let is_ca = fields.optional(Tag::BOOLEAN, "cA")?.map_or(Ok(false), |flag| flag.boolean())?;
    Ok(match fields.optional(Tag::INTEGER, "pathLenConstraint")? {
        _ if !is_ca => "not a CA".to_owned(),
        Some(limit) => format!("CA, path length at most {}", limit.u64()?),
        None => "CA".to_owned(),
    })
});

const KEY_IDENTIFIER: Node = value(Tag::OCTET_STRING, "keyIdentifier", "A label for a public key, usually its hash.");

const AUTHORITY_KEY: Node = sequence(
    "identifier",
    "The issuer's key, by its label or by its certificate.",
    &[
        KEY_IDENTIFIER.implicit(0).optional(),
        general_names("authorityCertIssuer", "Who issued the issuer's own certificate.").implicit(1).optional(),
        SERIAL_NUMBER
            .named("authorityCertSerialNumber", "The serial number of the issuer's own certificate.")
            .implicit(2)
            .optional(),
    ],
);

const ACCESS_DESCRIPTIONS: Node = sequence_of(
    "services",
    "The services on offer.",
    &sequence(
        "accessDescription",
        "One service and its address.",
        &[value(Tag::OID, "accessMethod", "Which service this is.").minor(), GENERAL_NAME],
    ),
);

const DISTRIBUTION_POINT_NAME: Node = choice(
    "distributionPointName",
    &[general_names("fullName", "The addresses of the list.").implicit(0), RELATIVE_NAME.implicit(1)],
);

const DISTRIBUTION_POINT: Node = sequence(
    "point",
    "One source of a revocation list.",
    &[
        holding(Tag::context(0), "distributionPoint", "Where the list is found.", &[DISTRIBUTION_POINT_NAME])
            .optional(),
        value(Tag::BIT_STRING, "reasons", "Which reasons for revocation the list covers.")
            .implicit(1)
            .optional()
            .minor(),
        general_names("cRLIssuer", "Who signs the list, if not the certificate's issuer.").implicit(2).optional(),
    ],
);

const DISTRIBUTION_POINTS: Node = sequence_of("points", "The sources of revocation lists.", &DISTRIBUTION_POINT);

const POLICY_QUALIFIER: Node = sequence(
    "policyQualifier",
    "One pointer or notice.",
    &[
        value(Tag::OID, "policyQualifierId", "Whether a link to a practice statement or a notice follows.").minor(),
        any("qualifier", "The link or the notice."),
    ],
);

const POLICY: Node = sequence(
    "policy",
    "One set of rules that the issuer says it followed.",
    &[
        value(Tag::OID, "policyIdentifier", "The registered number of the policy."),
        sequence_of("policyQualifiers", "Where people can read more about it.", &POLICY_QUALIFIER).optional().minor(),
    ],
);

const POLICY_MAPPING: Node = sequence(
    "mapping",
    "Two policies that count as the same.",
    &[
        value(Tag::OID, "issuerDomainPolicy", "The policy as the issuer knows it."),
        value(Tag::OID, "subjectDomainPolicy", "The policy as the subject knows it."),
    ],
);

const fn optional_count(tag_number: u32, name: &'static str, help: &'static str) -> Node {
    value(Tag::INTEGER, name, help).implicit(tag_number).optional()
}

const POLICY_CONSTRAINTS: Node = sequence(
    "constraints",
    "After how many certificates each limit begins.",
    &[
        optional_count(
            0,
            "requireExplicitPolicy",
            "How many more certificates may follow before a policy is required.",
        ),
        optional_count(1, "inhibitPolicyMapping", "How many more certificates may still map policies."),
    ],
);

const SUBTREE: Node = sequence(
    "subtree",
    "A name and everything beneath it.",
    &[
        GENERAL_NAME,
        optional_count(0, "minimum", "The least depth beneath the name, which RFC 5280 fixes at zero."),
        optional_count(1, "maximum", "The greatest depth beneath the name, which RFC 5280 leaves out."),
    ],
);

// The two lists mean opposite things, so they are not run together into one value.
const NAME_CONSTRAINTS: Node = sequence(
    "constraints",
    "The permitted and the excluded names.",
    &[
        sequence_of("permittedSubtrees", "Names must fall under one of these.", &SUBTREE)
            .implicit(0)
            .optional()
            .minor(),
        sequence_of("excludedSubtrees", "Names must fall under none of these.", &SUBTREE)
            .implicit(1)
            .optional()
            .minor(),
    ],
);
