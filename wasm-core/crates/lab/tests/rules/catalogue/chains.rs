//! What is said about a chain. None of it changes a verdict.

use super::Table;
use crate::forge::Field::*;
use crate::forge::*;
use crate::judge::Evidence::Somewhere;
use crate::names::*;
use asn1::{Asn1, Embedded, Encoded, Rules, Time};
use tls::Rule::*;
use wire::Side::{self, Server};
use x509::syntax::{BasicResponse, OcspEnvelope, Revocation, Status};

/// The status type and the length come before the response.
const STAPLE_HEADER: usize = 4;
const RSA_PKCS1_SHA256: usize = 0x0401;

/// The same status, saying that the certificate was revoked.
fn revoked(status: &[u8], signer: &str) -> Vec<u8> {
    let mut envelope = OcspEnvelope::from_der(&status[STAPLE_HEADER..]).unwrap();
    let response = &mut envelope.bytes.as_mut().unwrap().response;
    let mut basic: BasicResponse = response.0.parse(Rules::Der).unwrap();
    let mut data = (*basic.tbs).clone();
    data.answers.0[0].status = Status::Revoked(Revocation { at: Time::new(0), reason: None });
    basic.tbs = Encoded::new(data);
    basic.signature.bytes = RsaKey::named(signer).sign(RSA_PKCS1_SHA256, basic.tbs.bytes()).unwrap();
    *response = Embedded::of(&basic);
    [vec![1], vector(3, &envelope.to_der())].concat()
}

pub(super) fn add(table: &mut Table) {
    for trace in [CLIENT_AUTH_12, CLIENT_AUTH_13] {
        table.edit(CertificateUntrusted, trace, certificate(Server), Leaf, |t, _| t.root = None);
        for side in Side::BOTH {
            table.edit(CertificateUntrusted, trace, certificate(side), Leaf, |t, _| t.root = Some("ed25519.pem"));
            // The last byte is in the issuer's signature.
            table.edit(CertificatePath, trace, certificate(side), Leaf, |t, it| {
                let mut leaf = t.get(it, Leaf);
                *leaf.last_mut().unwrap() ^= 1;
                t.set(it, Leaf, &leaf);
            });
        }
        table.edit(CertificatePath, trace, certificate(Server), Leaf, |t, _| t.present(Server, "client"));
        for name in [b"bad.example", b"lab example"] {
            table.edit(CertificateName, trace, certificate(Server), Somewhere, |t, _| {
                t.set(CLIENT_HELLO, ExtensionBytes(ext::SERVER_NAME, 5, 16), name)
            });
        }
    }
    for (trace, pick, status) in [
        ("tls12-ocsp", CERTIFICATE_STATUS, Body),
        ("tls13-ocsp", certificate(Server), ExtensionData(ext::STATUS_REQUEST)),
    ] {
        let (recorded, tail) = (Talk::load(trace).get(pick, status), Somewhere);
        table.edit(CertificateRevoked, trace, pick, tail, |t, it| t.set(it, status, &revoked(&recorded, "ca")));
        table.edit(StapleUnusable, trace, pick, tail, |t, it| t.set(it, status, &revoked(&recorded, "rsa")));
        table.edit(StapleUnusable, trace, pick, tail, |t, it| t.set(it, status, &[1, 0, 0, 1, 0x30]));
    }
}
