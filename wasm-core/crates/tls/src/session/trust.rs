//! Judges a certificate chain at the capture's time. Whom to trust is up to the peer, so all of it is policy.

use super::{Session, World};
use crate::checks::Place;
use crate::codes::extension as ext;
use crate::limits::{CHAIN_CERTIFICATES, REMEMBERED_CHAINS};
use crate::message::{Body, Certificates};
use crate::report::PresentedChain;
use crate::rules::Rule;
use wire::text::{hex, printable};
use wire::{At, Side};
use x509::{Certificate, Host, Judgement, MemberSource, OcspResponse, PathOutcome, Purpose, Question, format_time};

/// A chain as it was sent. A staple may still follow it.
pub(super) struct Chain {
    sender: Side,
    certificates: Vec<Vec<u8>>,
    staples: Vec<Vec<u8>>,
    host: Option<Host>,
    at: i64,
    is_trusted: bool,
    summary: String,
}

pub(super) fn rule_for(predicate: &str, outcome: PathOutcome) -> Rule {
    match predicate {
        "trust-anchor" => Rule::CertificateUntrusted,
        "host-name" => Rule::CertificateName,
        "validity" => Rule::CertificateValidity,
        "strength" => Rule::CertificateWeak,
        "ocsp" if outcome == PathOutcome::Failed => Rule::CertificateRevoked,
        "ocsp" => Rule::StapleUnusable,
        _ => Rule::CertificatePath,
    }
}

impl Chain {
    /// A finding about the staple points at it. `place` says where any other belongs, or None to leave it out.
    fn judge(
        &mut self,
        certificates: &[Certificate],
        staples: &[At<Vec<u8>>],
        world: &mut World,
        place: impl Fn(&Certificate) -> Option<Place>,
    ) {
        let Some((leaf, others)) = certificates.split_first() else { return };
        let mut responses = Vec::new();
        for staple in staples {
            self.staples.push(staple.value.clone());
            match OcspResponse::parse(staple) {
                Ok(response) => responses.push(response),
                Err(error) => world.checks.fail(
                    Rule::StapleUnusable,
                    &staple.at,
                    format!("The stapled OCSP response cannot be read: {error}."),
                ),
            }
        }
        let purpose = if self.sender == Side::Server { Purpose::TlsServer } else { Purpose::TlsClient };
        let question =
            Question { purpose, host: self.host.as_ref(), ocsp: &responses, ..Question::new(leaf, others, self.at) };
        let judgement = world.secrets.trust.judge(question);
        for (rule, certificate, message) in self.findings(&judgement, world.secrets.trust.has_added()) {
            let staple = staples.first().filter(|_| matches!(rule, Rule::CertificateRevoked | Rule::StapleUnusable));
            if let Some(place) = staple.map(|staple| Place::from(&staple.at)).or_else(|| place(certificate)) {
                world.checks.fail(rule, place, message);
            }
        }
        (self.is_trusted, self.summary) = (judgement.is_valid(), judgement.summary());
    }

    fn findings<'a>(&self, judgement: &Judgement<'a>, has_own_roots: bool) -> Vec<(Rule, &'a Certificate, String)> {
        let mut findings = Vec::new();
        for link in &judgement.best().links {
            for (predicate, ruling) in link.checks.iter().filter(|(_, ruling)| ruling.outcome != PathOutcome::Passed) {
                let rule = rule_for(predicate.id, ruling.outcome);
                // Clients' certificates come from private authorities, which only the user can name.
                let is_expected = rule == Rule::CertificateUntrusted && self.sender == Side::Client && !has_own_roots;
                if is_expected || (link.member.source == MemberSource::Mozilla && !ruling.blocks()) {
                    continue;
                }
                let mut message = format!("In the {}'s chain, {}", self.sender, link.sentence(ruling));
                if rule == Rule::CertificateValidity {
                    message += &format!(" The capture is from {}.", format_time(self.at));
                }
                findings.push((rule, link.member.certificate, message));
            }
        }
        findings
    }
}

impl Session {
    /// Returns the sender's own certificate, if it can be read.
    pub(super) fn judge_chain(&mut self, sender: Side, list: &Certificates, world: &mut World) -> Option<Certificate> {
        let entries = &list.entries[..list.entries.len().min(CHAIN_CERTIFICATES)];
        if self.viewpoint.is_some() {
            return self.authenticate(sender, entries, world);
        }
        let mut certificates = Vec::new();
        for (index, entry) in entries.iter().enumerate() {
            match Certificate::parse(&entry.der) {
                Ok(certificate) => certificates.push(certificate),
                Err(error) => {
                    let why = format!("Certificate {} of the {sender}'s chain cannot be read: {error}.", index + 1);
                    world.checks.fail(Rule::CertificateUnreadable, &entry.der.at, why);
                    // The others say nothing without the sender's own.
                    certificates.first()?;
                }
            }
        }
        let staple_of =
            |entry: &crate::message::CertificateEntry| match &entry.extensions.find(ext::STATUS_REQUEST)?.body {
                Body::Bytes(staple) => Some(staple.clone()),
                _ => None,
            };
        let staples: Vec<_> = entries.iter().filter_map(staple_of).collect();
        let mut chain = Chain {
            sender,
            certificates: entries.iter().map(|entry| entry.der.value.clone()).collect(),
            staples: Vec::new(),
            host: if sender == Side::Server { self.requested_host(world) } else { None },
            at: world.now,
            is_trusted: false,
            summary: String::new(),
        };
        chain.judge(&certificates, &staples, world, |certificate| {
            let own = entries.iter().find(|entry| entry.der.value == certificate.der()).map(|entry| &entry.der.at);
            Some(own.unwrap_or(&list.entries.at).into())
        });
        self.chains.truncate(REMEMBERED_CHAINS - 1);
        self.chains.push(chain);
        certificates.into_iter().next()
    }

    fn requested_host(&self, world: &mut World) -> Option<Host> {
        let name = printable(self.shake.offer()?.server_name()?);
        let why = || format!("The client asked for \"{name}\", which is not a host name that a certificate can match.");
        Host::parse(&name).inspect_err(|_| world.checks.note(Rule::CertificateName, why())).ok()
    }

    /// Before TLS 1.3 the staple is a message of its own, after the chain.
    pub(super) fn on_certificate_status(&mut self, staples: &[At<Vec<u8>>], world: &mut World) {
        let is_known = !matches!(self.shake.credentials.server, super::negotiation::Credential::Unseen);
        let Some(chain) = self.chains.last_mut().filter(|chain| is_known && chain.sender == Side::Server) else {
            return;
        };
        let certificates: Vec<_> = chain.certificates.iter().filter_map(|der| Certificate::parse(der).ok()).collect();
        chain.judge(&certificates, staples, world, |_| None);
    }

    pub fn presented_chains(&self) -> Vec<PresentedChain> {
        let in_hex = |all: &[Vec<u8>]| all.iter().map(|der| hex(der)).collect();
        let present = |chain: &Chain| PresentedChain {
            side: chain.sender,
            certificates: in_hex(&chain.certificates),
            staples: in_hex(&chain.staples),
            host: chain.host.as_ref().map(Host::to_string),
            at: chain.at,
            is_trusted: chain.is_trusted,
            summary: chain.summary.clone(),
        };
        self.chains.iter().map(present).collect()
    }
}
