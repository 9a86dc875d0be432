//! SubjectPublicKeyInfo (RFC 5280 section 4.1.2.7).

use asn1::{Element, Error, Reader, Rules, Tag};
use crypto::{Curve, KeyFamily, PublicKey};

use crate::algorithm::Algorithm;

/// Reads a SubjectPublicKeyInfo, the form of RFC 7250's raw public keys.
pub fn parse_public_key(spki: &[u8]) -> Result<PublicKey, Error> {
    from_element(&Reader::new(spki, Rules::Ber).expect(Tag::SEQUENCE, "subjectPublicKeyInfo")?)
}

pub(crate) fn from_element(spki: &Element<'_>) -> Result<PublicKey, Error> {
    let mut fields = spki.children();
    let algorithm = Algorithm::read(&mut fields, "algorithm")?;
    let key = fields.expect(Tag::BIT_STRING, "subjectPublicKey")?;
    let key_bytes = key.bit_string()?.bytes;
    let other = |family: KeyFamily| PublicKey::Other { family, name: algorithm.oid.label() };
    Ok(match algorithm.name {
        "rsaEncryption" | "rsa" | "RSASSA-PSS" => {
            let mut numbers = key.wrapped().sequence("RSAPublicKey")?;
            PublicKey::Rsa {
                modulus: number(&mut numbers, "modulus")?,
                exponent: number(&mut numbers, "publicExponent")?,
                pss_only: algorithm.name == "RSASSA-PSS",
            }
        }
        "dsa" | "dsa-old" => dsa(algorithm.parameters, &key)?,
        "ecPublicKey" => elliptic(algorithm.parameters, key_bytes)?,
        "Ed25519" if key_bytes.len() != 32 => return Err(key.invalid("is not the 32 bytes of an Ed25519 key")),
        "Ed25519" => PublicKey::Ed25519(key_bytes.to_vec()),
        "Ed448" => other(KeyFamily::Ed448),
        "dhpublicnumber" | "dhKeyAgreement" => PublicKey::Other { family: KeyFamily::Dh, name: "DH".to_owned() },
        _ => other(KeyFamily::Unknown),
    })
}

fn number(reader: &mut Reader<'_>, name: &'static str) -> Result<Vec<u8>, Error> {
    Ok(reader.any(name)?.unsigned()?.to_vec())
}

fn dsa(mut parameters: Reader<'_>, key: &Element<'_>) -> Result<PublicKey, Error> {
    let y = number(&mut key.wrapped(), "DSAPublicKey")?;
    let Some(group) = parameters.optional(Tag::SEQUENCE, "Dss-Parms")? else {
        return Ok(PublicKey::Dsa { p: Vec::new(), q: Vec::new(), g: Vec::new(), y });
    };
    let mut group = group.children();
    Ok(PublicKey::Dsa { p: number(&mut group, "p")?, q: number(&mut group, "q")?, g: number(&mut group, "g")?, y })
}

fn elliptic(mut parameters: Reader<'_>, point: &[u8]) -> Result<PublicKey, Error> {
    let other = |name: String| Ok(PublicKey::Other { family: KeyFamily::Ec, name });
    // Spelled-out parameters are never matched to a named curve: a look-alike with another generator is a known forgery.
    let Some(named_curve) = parameters.optional(Tag::OID, "namedCurve")? else {
        return other("EC on an unnamed curve".to_owned());
    };
    let oid = named_curve.oid()?;
    let curve = match oid.name() {
        Some("secp256r1") => Curve::P256,
        Some("secp384r1") => Curve::P384,
        Some("secp521r1") => Curve::P521,
        Some("SM2") => return other(oid.label()),
        _ => return other(format!("EC {}", oid.label())),
    };
    Ok(PublicKey::Ecdsa { curve, point: point.to_vec() })
}
