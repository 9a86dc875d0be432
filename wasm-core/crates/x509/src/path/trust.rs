//! The trust anchors.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use crypto::Verification;

use super::search::Search;
use super::{Judgement, Member, MemberSource, Question};
use crate::{Certificate, FoldedName};

const REMEMBERED_SIGNATURES: usize = 16_384;

#[derive(Default)]
struct BySubject(BTreeMap<FoldedName, Vec<Certificate>>);

impl BySubject {
    fn add(&mut self, certificate: Certificate) {
        let namesakes = self.0.entry(certificate.folded_subject().clone()).or_default();
        if namesakes.iter().all(|known| known.der() != certificate.der()) {
            namesakes.push(certificate);
        }
    }

    fn named(&self, name: &FoldedName) -> &[Certificate] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

static MOZILLA: LazyLock<BySubject> = LazyLock::new(|| {
    let mut roots = BySubject::default();
    mozilla_roots().filter_map(|der| Certificate::parse(der).ok()).for_each(|root| roots.add(root));
    roots
});

/// The roots that Mozilla trusts for TLS servers, as of the `webpki-root-certs` release that is built in.
pub fn mozilla_roots() -> impl Iterator<Item = &'static [u8]> {
    webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|root| &root[..])
}

/// By default, Mozilla's roots.
pub struct Trust {
    has_mozilla: bool,
    added: BySubject,
    additions: usize,
    /// By the fingerprints of the certificate and its issuer. A capture repeats a few chains many times.
    signatures: Option<RefCell<BTreeMap<Vec<u8>, Verification>>>,
}

impl Default for Trust {
    fn default() -> Self {
        Self { has_mozilla: true, ..Self::nobody() }
    }
}

impl Trust {
    pub fn nobody() -> Self {
        Self { has_mozilla: false, added: BySubject::default(), additions: 0, signatures: Some(RefCell::default()) }
    }

    /// It verifies every chain anew, as a client does whose costs are being measured.
    pub fn forgetful(self) -> Self {
        Self { signatures: None, ..self }
    }

    /// It need not be self-signed.
    pub fn add(&mut self, anchor: Certificate) {
        self.added.add(anchor);
        self.additions += 1;
    }

    /// It only ever grows, so it tells whether an earlier judgement still stands.
    pub fn added_count(&self) -> usize {
        self.additions
    }

    pub fn judge<'a>(&'a self, question: Question<'a>) -> Judgement<'a> {
        Search::new(question, Some(self)).judge()
    }

    pub(super) fn named(&self, name: &FoldedName) -> Vec<Member<'_>> {
        let added =
            self.added.named(name).iter().map(|certificate| Member { certificate, source: MemberSource::Added });
        let mozilla = if self.has_mozilla { MOZILLA.named(name) } else { &[] };
        added.chain(mozilla.iter().map(|certificate| Member { certificate, source: MemberSource::Mozilla })).collect()
    }

    /// Says in a phrase what is trusted.
    pub(super) fn describe(&self) -> &'static str {
        match (self.has_mozilla, self.added_count() > 0) {
            (true, false) => "Mozilla's current roots",
            (true, true) => "Mozilla's current roots or those that were added",
            (false, _) => "the given roots",
        }
    }

    pub(super) fn verify(&self, certificate: &Certificate, issuer: &Certificate) -> Verification {
        let Some(signatures) = &self.signatures else { return issuer.verify(certificate.signature()) };
        let mut signatures = signatures.borrow_mut();
        if signatures.len() >= REMEMBERED_SIGNATURES {
            signatures.clear();
        }
        let pair = [certificate.fingerprint(), issuer.fingerprint()].concat();
        *signatures.entry(pair).or_insert_with(|| issuer.verify(certificate.signature()))
    }
}
