//! Revocation by OCSP (RFC 6960 sections 3.2 and 4.2.2.2). A response that cannot be relied on is only a warning, since
//! whoever stapled it could as well have left it out.

use crypto::{HashAlg, Verification};

use super::PathOutcome::*;
use super::Ruling;
use super::links::UNDERSTOOD;
use super::search::Position;
use crate::syntax::{BasicResponse, Status, unknown_critical};
use crate::{Certificate, Listing};

/// A responder's clock and a capture's may differ by this much.
const CLOCK_SKEW: i64 = 300;

fn is_authorised<'a>(at: &Position<'_, 'a>, response: &'a BasicResponse, issuer: &Certificate) -> bool {
    let is_delegate = |responder: &Certificate| {
        let mut purposes = responder.extensions.purposes.iter().flat_map(|list| list.iter());
        purposes.any(|purpose| purpose.name() == "OCSPSigning")
            && responder.flaws.is_empty()
            && unknown_critical(&responder.extension_list, &[&UNDERSTOOD[..], &["ocspNoCheck"]].concat()).is_none()
            && responder.signature().algorithm.hash() != Some(HashAlg::Md5)
            && responder.folded_issuer() == issuer.folded_subject()
            && responder.validity.includes(response.tbs.produced_at.unix)
            && at.search.verify_afresh(responder.signature(), &issuer.public_key) == Verification::Valid
            && at.search.verify_afresh(response.signed(), &responder.public_key) == Verification::Valid
    };
    let mut enclosed = response
        .certificates
        .iter()
        .flat_map(|list| list.iter())
        .filter_map(|signed| Certificate::parse(signed.bytes()).ok());
    let may_delegate = !at.search.is_over_budget() && response.algorithm.hash() != Some(HashAlg::Md5);
    at.search.verify(response.signed(), at.above()) == Verification::Valid
        || may_delegate
            && (enclosed.any(|responder| is_delegate(&responder)) || at.question().others.iter().any(is_delegate))
}

fn judge<'a>(at: &Position<'_, 'a>, response: &'a BasicResponse, issuer: &Certificate) -> Option<Ruling> {
    let (answer, now) = (response.answer_for(at.certificate(), issuer)?, at.question().at);
    let doubt = |why: &str| Ruling::of(Warning, format!("has an OCSP response that {why}"));
    let critical = |list| unknown_critical(list, &[]);
    match &answer.status {
        _ if !is_authorised(at, response, issuer) => doubt("neither its issuer nor a responder of its issuer's signed"),
        Status::Revoked(revoked) if revoked.at.unix <= now => Ruling::of(
            Failed,
            format!("was {}, says OCSP", Listing { since: revoked.at, reason: revoked.reason.clone() }),
        ),
        Status::Revoked(revoked) => doubt(&format!("says it was revoked later, on {}", revoked.at)),
        Status::Unknown(()) => doubt("does not know it"),
        _ if critical(&answer.extension_list).or(critical(&response.tbs.extension_list)).is_some() => {
            doubt("has a critical extension that is not understood")
        }
        _ if now.saturating_add(CLOCK_SKEW) < answer.this_update.unix => {
            doubt(&format!("was not made until {}", answer.this_update))
        }
        _ => match answer.next_update.filter(|next| now > next.unix + CLOCK_SKEW) {
            Some(next) => doubt(&format!("is out of date since {next}")),
            None => Ruling::of(Passed, format!("was good on {}, says OCSP", answer.this_update)),
        },
    }
}

pub(super) fn by_ocsp(at: &Position) -> Option<Ruling> {
    let (issuer, responses) = (at.issuer()?, at.question().ocsp);
    let rulings = responses.iter().filter_map(|response| judge(at, response.basic.as_ref().ok()?, issuer));
    let telling =
        rulings.min_by_key(|ruling| [Failed, Passed, Warning].iter().position(|outcome| *outcome == ruling.outcome));
    // A response that was not checked for want of budget might have revoked it.
    if at.search.is_over_budget() && telling.as_ref().is_some_and(|ruling| ruling.outcome != Failed) {
        return Ruling::of(NotChecked, "could not be checked against every OCSP response");
    }
    let is_subject = at.is_leaf() && at.goal.signers.is_empty();
    telling.or_else(|| match responses.first().filter(|_| is_subject)?.basic {
        Ok(_) => Ruling::of(Warning, "comes with an OCSP response that is about another certificate"),
        Err(error) => Ruling::of(Warning, format!("comes with an OCSP response that only says {error}")),
    })
}
