//! Responses made by `openssl ocsp`.

use crate::support::*;
use asn1::{List, ObjectId};
use x509::issue::private_key_pem;
use x509::syntax::*;
use x509::{Certificate, OcspResponse, PathOutcome, Question};

/// OpenSSL dates a response by the clock, so these last.
fn lasting(subject: &str, issuer: &str, extensions: &Extensions) -> Certificate {
    signed(
        TbsCertificate { validity: period(0, 200 * YEAR), ..fields(&party(subject), &party(issuer), extensions) },
        issuer,
    )
}

#[test]
fn only_an_authorised_current_response_about_the_certificate_counts() {
    use PathOutcome::*;
    let scratch = Scratch::new("ocsp");
    let responding = Extensions { purposes: Some(List(vec![ObjectId::named("OCSPSigning")])), ..Extensions::default() };
    let (root, leaf) = (lasting("root", "root", &authority()), lasting("leaf", "root", &Extensions::default()));
    let others =
        [("delegate", lasting("delegate", "root", &responding)), ("forger", lasting("forger", "root#2", &responding))];
    for (name, certificate) in [("root", root.clone()), ("leaf", leaf.clone())].iter().chain(&others) {
        scratch.write(&format!("{name}.pem"), certificate.to_pem());
        scratch.write(&format!("{name}.key"), private_key_pem(&party(name).key).unwrap());
    }
    for (name, critical) in [("unchecked", "noCheck=critical,yes"), ("strange", "1.2.3.4=critical,DER:0500")] {
        scratch.write(&format!("{name}.key"), scratch.read("delegate.key"));
        let made = scratch.openssl(&format!(
            "req -config /dev/null -x509 -CA root.pem -CAkey root.key -key {name}.key -subj /CN={name} -out {name}.pem \
             -addext extendedKeyUsage=OCSPSigning -addext {critical}"
        ));
        assert!(made.status.success(), "{made:?}");
    }
    scratch.write("good", "V\t20991231235959Z\t\t07\tunknown\t/CN=leaf\n");
    scratch.write("revoked", "R\t20991231235959Z\t200101000000Z,keyCompromise\t07\tunknown\t/CN=leaf\n");
    scratch.write("unknown", "");
    let trust = trusting(&[&root]);
    for (index, signer, about, delay, outcome, words) in [
        ("good", "root", "-cert leaf.pem", 0, Passed, "was good"),
        ("good", "root", "-sha256 -cert leaf.pem -resp_key_id -resp_no_certs", 0, Passed, "was good"),
        ("good", "delegate", "-cert leaf.pem", 0, Passed, "was good"),
        ("good", "unchecked", "-cert leaf.pem", 0, Passed, "was good"),
        ("good", "strange", "-cert leaf.pem", 0, Warning, "neither its issuer"),
        ("revoked", "root", "-cert leaf.pem", 0, Failed, "revoked on 2020-01-01 00:00:00 UTC (keyCompromise)"),
        ("revoked", "delegate", "-cert leaf.pem", YEAR, Failed, "revoked on"),
        ("revoked", "forger", "-cert leaf.pem", 0, Warning, "neither its issuer"),
        ("good", "leaf", "-cert leaf.pem", 0, Warning, "neither its issuer"),
        ("good", "root", "-cert leaf.pem -badsig", 0, Warning, "neither its issuer"),
        ("good", "root", "-cert leaf.pem", YEAR, Warning, "out of date"),
        ("good", "root", "-cert leaf.pem", -YEAR, Warning, "not made until"),
        ("good", "root", "-serial 8", 0, Warning, "another certificate"),
        ("unknown", "root", "-cert leaf.pem", 0, Warning, "does not know"),
    ] {
        let made = scratch.openssl(&format!(
            "ocsp -index {index} -CA root.pem -rsigner {signer}.pem -rkey {signer}.key -issuer root.pem {about} -ndays 7 -noverify -respout out"
        ));
        assert!(made.status.success(), "{made:?}");
        let responses = [OcspResponse::parse(&scratch.read("out")).unwrap()];
        let at = responses[0].basic.as_ref().unwrap().tbs.produced_at.unix + delay;
        let judgement = trust.judge(Question { ocsp: &responses, ..Question::new(&leaf, &[], at) });
        let (_, ruling) =
            judgement.best().links[0].checks.iter().find(|(predicate, _)| predicate.id == "ocsp").unwrap();
        assert!(ruling.outcome == outcome && ruling.clause.contains(words), "{index} by {signer} {about}: {ruling:?}");
        assert_eq!(judgement.is_valid(), outcome != Failed);
        if outcome == Failed {
            // Responses that use up the budget must not push this one out.
            let mut forged = responses[0].clone();
            forged.basic.as_mut().unwrap().signature.bytes[0] ^= 1;
            let flood = [vec![forged; 101], responses.to_vec()].concat();
            assert!(!trust.judge(Question { ocsp: &flood, ..Question::new(&leaf, &[], at) }).is_valid());
        }
    }
}
