//! The judged connections, and the lists and totals made from them.

use super::Analysis;
use super::flow::Judging;
use super::log::{Log, Terms};
use crate::files::Vault;
use crate::view::{Connection, Overview, Page, Query, Skipped, VerdictCounts};
use capture::{FlowId, FlowInfo};
use std::collections::{BTreeMap, HashSet};
use std::net::SocketAddr;
use std::rc::Rc;
use wire::{AppData, DecryptionState, Reason, Report, Side, Sides, Verdict};

/// A connection's report is mostly that of many others, so what differs is kept apart and the rest is shared.
pub struct Judged {
    id: FlowId,
    protocol: &'static str,
    endpoints: Sides<SocketAddr>,
    /// With no data, and no frames in its findings.
    common: Rc<Report>,
    frames: Box<[u64]>,
    app_data: Sides<Option<AppData>>,
    checks_passed: u64,
    pub terms: Terms,
    pub log: Option<Rc<Log>>,
}

impl Judged {
    pub fn connection(&self) -> Connection {
        let mut report = Report {
            app_data: self.app_data.clone(),
            checks_passed: self.checks_passed,
            ..Report::clone(&self.common)
        };
        report.findings.iter_mut().zip(&self.frames).for_each(|(finding, &frame)| finding.frame = frame);
        Connection {
            id: self.id,
            protocol: self.protocol,
            client: self.endpoints.client.to_string(),
            server: self.endpoints.server.to_string(),
            first_frame: self.terms.first.frame,
            start_time: self.terms.first.time_ns as f64 / 1e9,
            report,
        }
    }

    fn searchable(&self) -> String {
        let (report, Sides { client, server }) = (&self.common, self.endpoints);
        let named = [&report.sni, &report.version, &report.cipher_suite_name, &report.alpn, &report.group]
            .into_iter()
            .flatten();
        let words: Vec<&str> =
            named.map(String::as_str).chain(report.findings.iter().map(|finding| finding.rule)).collect();
        format!("{client} {server} {} {:?}", words.join(" "), report.verdict).to_lowercase()
    }
}

/// The first frame and id of each connection that a search found, in order.
type Matches = Vec<(u64, FlowId)>;

#[derive(Default)]
pub struct Results {
    judged: BTreeMap<FlowId, Box<Judged>>,
    common: HashSet<Rc<Report>>,
    /// The latest search and what it matched, since a scrolling list asks for many pages of it.
    matches: Option<(String, Option<Verdict>, Matches)>,
    /// "0 of 12 connections match", once that is known.
    tally: Option<String>,
}

fn has_reason(report: &Report, reason: Reason) -> bool {
    Side::BOTH.iter().any(|&side| report.decryption[side].reason == Some(reason))
}

fn is_matched(report: &Report) -> bool {
    Side::BOTH.iter().any(|&side| report.decryption[side].state != DecryptionState::None)
        || has_reason(report, Reason::WrongSecret)
}

impl Results {
    /// None if the connection was of no protocol of ours after all.
    pub fn pack(&mut self, id: FlowId, info: FlowInfo, judging: Judging) -> Option<Judged> {
        let Judging { mut oracle, terms, log, .. } = judging;
        let log = log.map(|mut log| {
            log.stretches = oracle.tls().map(tls::Oracle::take_stretches).unwrap_or_default();
            Side::BOTH.into_iter().for_each(|side| log.tapes[side].shrink());
            Rc::from(log)
        });
        let (protocol, mut report) = (oracle.protocol(), oracle.finish()?.0);
        let frames = report.findings.iter_mut().map(|finding| std::mem::take(&mut finding.frame)).collect();
        let (app_data, checks_passed) =
            (std::mem::take(&mut report.app_data), std::mem::take(&mut report.checks_passed));
        let common = self.common.get(&report).cloned().unwrap_or_else(|| {
            report.findings.shrink_to_fit();
            report.not_checked.shrink_to_fit();
            let common = Rc::new(report);
            self.common.insert(Rc::clone(&common));
            common
        });
        let endpoints = terms.by_side(info.endpoints);
        Some(Judged { id, protocol, endpoints, common, frames, app_data, checks_passed, terms, log })
    }

    /// It takes the place of any earlier verdict on the connection.
    pub fn add(&mut self, judged: Judged) {
        self.judged.insert(judged.id, Box::new(judged));
        self.matches = None;
    }

    fn reports(&self) -> impl Iterator<Item = &Report> {
        self.judged.values().map(|judged| &*judged.common)
    }

    fn matched(&self) -> usize {
        self.reports().filter(|report| is_matched(report)).count()
    }

    pub fn conclude(&mut self, has_keylog: bool) {
        let tally = format!("{} of {} connections match", self.matched(), self.judged.len());
        (self.tally, self.common) = (has_keylog.then_some(tally), HashSet::new());
    }

    pub fn find(&self, id: FlowId) -> Option<&Judged> {
        self.judged.get(&id).map(Box::as_ref)
    }

    /// Adds what only the whole capture can say to a connection that no secret matched.
    pub fn present(&self, mut connection: Connection) -> Connection {
        if let Some(tally) = self.tally.as_ref().filter(|_| !is_matched(&connection.report)) {
            for side in Side::BOTH {
                let decryption = &mut connection.report.decryption[side];
                let message =
                    decryption.message.as_mut().filter(|_| decryption.reason == Some(Reason::NoMatchingSecret));
                message.into_iter().for_each(|message| message.push_str(&format!(" {tally}.")));
            }
        }
        connection
    }

    fn search(&self, query: &Query) -> Matches {
        let search = query.search.to_lowercase();
        let has_words = |judged: &Judged| {
            search.trim().is_empty() || {
                let text = judged.searchable();
                search.split_whitespace().all(|word| text.contains(word))
            }
        };
        let with_verdict =
            self.judged.values().filter(|one| query.verdict.is_none_or(|wanted| wanted == one.common.verdict));
        let mut matches: Vec<_> = with_verdict
            .filter(|judged| has_words(judged))
            .map(|judged| (judged.terms.first.frame, judged.id))
            .collect();
        matches.sort_unstable();
        matches
    }

    fn page(&mut self, query: &Query) -> Page {
        let cached =
            self.matches.take().filter(|(search, verdict, _)| (search, verdict) == (&query.search, &query.verdict));
        let matches = cached.map_or_else(|| self.search(query), |(.., matches)| matches);
        let shown = matches.iter().skip(query.offset).take(query.limit);
        let connections = shown.map(|(_, id)| self.present(self.judged[id].connection())).collect();
        let page = Page { total: matches.len(), connections };
        self.matches = Some((query.search.clone(), query.verdict, matches));
        page
    }
}

impl Analysis {
    pub fn connection_count(&self) -> usize {
        self.progress.results.judged.len()
    }

    /// Connections in order of their first frame.
    pub fn page(&mut self, query: &Query) -> Page {
        self.progress.results.page(query)
    }

    pub fn overview(&self, vault: &Vault) -> Overview {
        let (results, summary) = (&self.progress.results, &self.summary);
        let with = |verdict| results.reports().filter(|report| report.verdict == verdict).count();
        let matched = results.matched();
        let mut of_tls = results.judged.values().filter(|judged| judged.protocol == "tls");
        let is_foreign_log = matched == 0 && of_tls.any(|one| has_reason(&one.common, Reason::NoMatchingSecret));
        let foreign_log = results
            .tally
            .iter()
            .filter(|_| is_foreign_log)
            .map(|tally| format!("{tally} the key log: it may be from another run"));
        let warnings = vault.warnings.iter().chain(&self.progress.secret_warnings).chain(&summary.warnings);
        Overview {
            frames: summary.frames,
            connections: results.judged.len(),
            verdicts: VerdictCounts {
                conforms: with(Verdict::Conforms),
                violates: with(Verdict::Violates),
                inconclusive: with(Verdict::Inconclusive),
            },
            matched,
            has_secrets: !vault.secrets.is_empty() || !vault.keyring.is_empty(),
            skipped: Skipped {
                quic: summary.quic_flows,
                dtls: summary.dtls_flows,
                other: summary.other_flows + self.progress.other_flows,
            },
            warnings: warnings.cloned().chain(foreign_log).collect(),
        }
    }
}
