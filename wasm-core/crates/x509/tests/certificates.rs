//! Certificates made by OpenSSL, and NIST's PKITS set.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use crypto::{HashAlg, KeyFamily, SignatureAlg, Verification};
use wire::{BufferId, FieldNode, Tree};
use x509::{Certificate, Name, describe_certificate, describe_der, format_time, parse_public_key};

const BASE: usize = 1000;

fn file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/certificates").join(name)).unwrap()
}

fn replaced(der: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let start = der.windows(old.len()).position(|window| window == old).unwrap();
    [&der[..start], new, &der[start + new.len()..]].concat()
}

/// Every field in order, after checking that each is explained and lies within its parent, after its siblings.
fn fields(der: &[u8], describe: fn(&[u8], usize, &mut dyn wire::Sink)) -> Vec<FieldNode> {
    fn flatten(nodes: Vec<FieldNode>, mut room: Range<usize>, all: &mut Vec<FieldNode>) {
        for mut node in nodes {
            let (range, children) = (node.span.range(), std::mem::take(&mut node.children));
            assert!(room.start <= range.start && range.end <= room.end, "{node:?}");
            assert!(!node.name.is_empty() && node.help.ends_with('.'), "{node:?}");
            assert!(!node.value.iter().any(|value| value.contains(char::is_control)), "{node:?}");
            room.start = range.end;
            all.push(node);
            flatten(children, range, all);
        }
    }
    let mut tree = Tree::new(BufferId::Plaintext);
    describe(der, BASE, &mut tree);
    let mut all = Vec::new();
    flatten(tree.finish(), BASE..BASE + der.len(), &mut all);
    all
}

fn errors(der: &[u8]) -> Vec<String> {
    fields(der, describe_certificate).into_iter().filter_map(|field| field.error).collect()
}

#[test]
fn a_server_certificate() {
    let certificate = Certificate::parse(&file("server.der")).unwrap();
    assert_eq!(certificate.subject.to_string(), "CN=lab.example,UID=7+OU=Lab,O=Müller\\, Söhne,C=DE");
    assert_eq!(certificate.subject.common_name().unwrap(), "lab.example");
    assert_eq!(certificate.subject, certificate.issuer);
    assert_eq!((certificate.version, certificate.is_ca), (3, true));
    assert_eq!(certificate.not_after - certificate.not_before, 36_500 * 86_400);
    assert_eq!(certificate.dns_names, ["lab.example", "*.lab.example"]);
    assert_eq!(certificate.signature_name, "sha256WithRSAEncryption");
    let usage = certificate.key_usage.unwrap();
    assert!(usage.digital_signature() && usage.key_encipherment() && !usage.key_agreement() && !usage.key_cert_sign());
    assert_eq!(certificate.oddities, []);
}

#[test]
fn each_kind_of_key_is_named_and_verifies_its_own_certificate() {
    use {HashAlg::*, SignatureAlg::*};
    for (name, description, hash, alg) in [
        ("server", "RSA 2048", Some(Sha256), RsaPkcs1(Sha256)),
        ("md5", "RSA 512", Some(Md5), RsaPkcs1(Md5)),
        ("pss", "RSA-PSS 1024", Some(Sha384), RsaPss(Sha384)),
        ("dsa", "DSA 1024", Some(Sha1), Dsa(Sha1)),
        ("P-256", "ECDSA P-256", Some(Sha256), Ecdsa(Sha256)),
        ("P-384", "ECDSA P-384", Some(Sha256), Ecdsa(Sha256)),
        ("P-521", "ECDSA P-521", Some(Sha256), Ecdsa(Sha256)),
        ("ed25519", "Ed25519", None, Ed25519),
    ] {
        let der = file(&format!("{name}.der"));
        let Certificate { public_key, signature_hash, signed, signature, .. } = Certificate::parse(&der).unwrap();
        assert_eq!((public_key.describe().as_str(), signature_hash), (description, hash));
        assert_eq!(public_key.verify(alg, &der[signed], &signature), Verification::Valid, "{name}");
        assert_eq!(errors(&der), [""; 0], "{name}");
    }
}

#[test]
fn keys_that_cannot_be_used_are_still_named() {
    for (name, description, family) in [
        ("brainpoolP256r1.der", "EC brainpoolP256r1", KeyFamily::Ec),
        ("explicit.der", "EC on an unnamed curve", KeyFamily::Ec),
        ("sm2.der", "SM2", KeyFamily::Ec),
        ("ed448.der", "Ed448", KeyFamily::Ed448),
    ] {
        let key = Certificate::parse(&file(name)).unwrap().public_key;
        assert_eq!((key.describe().as_str(), key.family()), (description, family));
    }
    assert_eq!(parse_public_key(&file("dh.spki")).unwrap().family(), KeyFamily::Dh);
}

#[test]
fn the_tree_names_and_shows_the_fields() {
    let der = file("server.der");
    let all = fields(&der, describe_certificate);
    let field = |name: &str| all.iter().find(|field| field.name == name).unwrap();
    for (name, value) in [
        ("version", "v3"),
        ("serialNumber", "0xc0ffee"),
        ("signatureAlgorithm", "sha256WithRSAEncryption"),
        ("attribute", "C=DE"),
        ("subjectPublicKeyInfo", "RSA 2048"),
        ("publicExponent", "65537"),
        ("subjectAltName", "lab.example, *.lab.example, 192.0.2.1, 2001:db8::1, me@lab.example"),
        ("keyUsage", "critical, digitalSignature, keyEncipherment"),
        ("extKeyUsage", "serverAuth (1.3.6.1.5.5.7.3.1), clientAuth (1.3.6.1.5.5.7.3.2)"),
        ("basicConstraints", "CA, path length at most 1"),
        ("authorityInfoAccess", "http://ocsp.example"),
        ("cRLDistributionPoints", "http://crl.example/1.crl"),
        ("excludedSubtrees", "10.0.0.0/255.0.0.0"),
        ("extension", "1.2.3.4"),
    ] {
        assert_eq!(field(name).value.as_deref(), Some(value));
    }
    let Range { start, end } = field("dNSName").span.range();
    assert_eq!(&der[start - BASE..end - BASE], b"\x82\x0blab.example");
}

#[test]
fn an_odd_time_name_or_extension_does_not_cost_the_key() {
    let der = file("server.der");
    let clean = Certificate::parse(&der).unwrap();
    for (old, new, field) in [
        (&b"\x18\x0f2"[..], &b"\x18\x0fX"[..], "notAfter"),
        (b"\x06\x03\x55\x04\x06", b"\x05", "attribute type"),
        (b"\x04\x04\x03\x02\x05\xa0", b"\x04\x04\x03\x02\x09", "keyUsage"),
        (b"\x82\x0d*.lab", b"\x82\x7f", "generalName"),
        (b"\x06\x03\x55\x1d\x25", b"\x06\x03\x55\x1d\x0f", "extension"),
    ] {
        let odd = replaced(&der, old, new);
        let certificate = Certificate::parse(&odd).unwrap();
        assert_eq!(certificate.oddities.iter().map(|error| error.expected).collect::<Vec<_>>(), [field]);
        assert_eq!((&certificate.public_key, certificate.is_ca), (&clean.public_key, true));
        assert!(certificate.not_after >= clean.not_after && !errors(&odd).is_empty());
    }
}

#[test]
fn names_are_escaped_and_compare_by_meaning() {
    let name = |tag: u8, text: &str| {
        let len = text.len() as u8;
        let header = [0x30, len + 11, 0x31, len + 9, 0x30, len + 7, 6, 3, 0x55, 4, 3, tag, len];
        Name::parse(&[&header, text.as_bytes()].concat()).unwrap()
    };
    assert_eq!(name(12, "#a+b\0\u{202e} ").to_string(), "CN=\\#a\\+b\\00\\E2\\80\\AE\\ ");
    assert_eq!(name(12, "bank\0.evil").common_name().unwrap(), "bank\\u{0}.evil");
    assert_eq!(name(4, "a").to_string(), "CN=#040161");
    assert_eq!(name(12, " Good  CA"), name(19, "good ca"));
    assert_ne!(name(12, "Good CA"), name(12, "GoodCA"));
}

#[test]
fn every_truncation_is_an_error_with_a_partial_tree() {
    let der = file("server.der");
    let whole = fields(&der, describe_certificate);
    for len in 0..der.len() {
        assert!(Certificate::parse(&der[..len]).is_err());
        let partial = fields(&der[..len], describe_certificate);
        assert!(partial[0].error.is_some());
        for field in whole.iter().filter(|field| field.span.range().end <= BASE + len) {
            assert!(partial.contains(field), "{} is lost at {len}", field.name);
        }
    }
}

#[test]
fn no_changed_byte_panics_or_breaks_the_tree() {
    let der = file("server.der");
    for index in 0..der.len() {
        for byte in [0, 0x80, 0xff, der[index] ^ 0x20, der[index].wrapping_add(1)] {
            let mut changed = der.clone();
            changed[index] = byte;
            fields(&changed, describe_der);
            let shows_an_error = !errors(&changed).is_empty();
            if let Err(error) = Certificate::parse(&changed) {
                assert!(error.offset <= der.len() && shows_an_error, "{error}");
            }
        }
    }
}

#[test]
fn the_pkits_certificates_parse_and_agree_with_openssl() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/pkits/certs");
    let Ok(entries) = std::fs::read_dir(&folder) else {
        assert!(std::env::var_os("HANDSHAKE_LAB_REQUIRE_SHARED").is_none(), "{} is missing", folder.display());
        return eprintln!("skipped: the PKITS certificates are absent");
    };
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert_eq!(paths.len(), 405);
    for (index, path) in paths.iter().enumerate() {
        let der = std::fs::read(path).unwrap();
        let certificate = Certificate::parse(&der).unwrap();
        assert_eq!((&certificate.oddities, errors(&der)), (&vec![], vec![]), "{path:?}");
        assert!(fields(&der, describe_der).iter().all(|field| field.error.is_none()), "{path:?}");
        if index % 5 == 0 || path.to_string_lossy().contains("Date") {
            assert_agrees_with_openssl(&certificate, path);
        }
    }
}

fn assert_agrees_with_openssl(certificate: &Certificate, path: &Path) {
    let options =
        "x509 -inform DER -noout -text -subject -issuer -dates -dateopt iso_8601 -nameopt RFC2253,-esc_msb -in";
    let output = Command::new("openssl").args(options.split(' ')).arg(path).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap().replace(",GN=", ",givenName=");
    let mut expected = vec![
        format!("\nsubject={}\n", certificate.subject),
        format!("\nissuer={}\n", certificate.issuer),
        format!("\nnotBefore={}\n", format_time(certificate.not_before).replace(" UTC", "Z")),
        format!("\nnotAfter={}\n", format_time(certificate.not_after).replace(" UTC", "Z")),
        format!("Version: {} ", certificate.version),
    ];
    expected.extend(certificate.public_key.bits().map(|bits| format!("Public-Key: ({bits} bit)")));
    expected.extend(certificate.dns_names.iter().map(|name| format!("DNS:{name}")));
    for line in expected {
        assert!(printed.contains(&line), "{path:?} lacks {line:?}");
    }
    let usage = certificate.key_usage.unwrap();
    assert_eq!(usage.key_encipherment(), printed.contains("Key Encipherment"), "{path:?}");
    assert_eq!(usage.key_cert_sign(), printed.contains("Certificate Sign"), "{path:?}");
    assert_eq!(certificate.is_ca, printed.contains("CA:TRUE"), "{path:?}");
}
