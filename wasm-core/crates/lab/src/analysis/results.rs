//! The judged connections, and the lists and totals made from them.

use super::Analysis;
use super::flow::Log;
use super::judge::Judge;
use crate::files::Vault;
use crate::view::{Connection, Overview, Page, Query, VerdictCounts};
use capture::{FlowId, FlowInfo};
use wire::{DecryptionState, Reason, Report, Side, Verdict};

pub struct Judged {
    pub connection: Connection,
    pub log: Option<Log>,
}

#[derive(Default)]
pub struct Results {
    judged: Vec<Judged>,
    is_sorted: bool,
    /// The latest search and what it matched, since a scrolling list asks for many pages of it.
    matches: Option<(String, Option<Verdict>, Vec<usize>)>,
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

fn searchable(connection: &Connection) -> String {
    let report = &connection.report;
    let named =
        [&report.sni, &report.version, &report.cipher_suite_name, &report.alpn, &report.group].into_iter().flatten();
    let rules = report.findings.iter().map(|finding| finding.rule);
    let words: Vec<&str> =
        [&connection.client, &connection.server].into_iter().chain(named).map(String::as_str).chain(rules).collect();
    format!("{} {:?}", words.join(" "), report.verdict).to_lowercase()
}

impl Results {
    /// None if the connection was of no protocol of ours after all.
    pub fn add(&mut self, id: FlowId, finished: Option<(FlowInfo, Judge, Log)>, keeps_log: bool) -> Option<()> {
        let (info, oracle, mut log) = finished?;
        log.events.shrink_to_fit();
        let connection = Connection {
            id,
            protocol: oracle.protocol(),
            client: info.endpoints[log.plan.client].to_string(),
            server: info.endpoints[1 - log.plan.client].to_string(),
            first_frame: info.first_frame,
            start_time: info.first_time_ns as f64 / 1e9,
            report: oracle.finish()?.0,
        };
        self.judged.push(Judged { connection, log: keeps_log.then_some(log) });
        (self.is_sorted, self.matches) = (false, None);
        Some(())
    }

    fn matched(&self) -> usize {
        self.judged.iter().filter(|judged| is_matched(&judged.connection.report)).count()
    }

    pub fn conclude(&mut self, has_keylog: bool) {
        let tally = format!("{} of {} connections match", self.matched(), self.judged.len());
        self.tally = has_keylog.then_some(tally);
    }

    pub fn find(&self, id: FlowId) -> Option<&Judged> {
        self.judged.iter().find(|judged| judged.connection.id == id)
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

    fn page(&mut self, query: &Query) -> Page {
        if !std::mem::replace(&mut self.is_sorted, true) {
            self.judged.sort_by_key(|judged| judged.connection.first_frame);
        }
        let cached =
            self.matches.take().filter(|(search, verdict, _)| (search, verdict) == (&query.search, &query.verdict));
        let matches = cached.map(|(.., matches)| matches).unwrap_or_else(|| {
            let search = query.search.to_lowercase();
            let is_match = |connection: &Connection| {
                let has_words = || {
                    search.trim().is_empty() || {
                        let text = searchable(connection);
                        search.split_whitespace().all(|word| text.contains(word))
                    }
                };
                query.verdict.is_none_or(|verdict| verdict == connection.report.verdict) && has_words()
            };
            (0..self.judged.len()).filter(|&index| is_match(&self.judged[index].connection)).collect()
        });
        let shown = matches.iter().skip(query.offset).take(query.limit);
        let page = Page {
            total: matches.len(),
            connections: shown.map(|&index| self.present(self.judged[index].connection.clone())).collect(),
        };
        self.matches = Some((query.search.clone(), query.verdict, matches));
        page
    }
}

impl Analysis {
    pub fn connection_count(&self) -> usize {
        self.flows.results.judged.len()
    }

    /// Connections in order of their first frame.
    pub fn page(&mut self, query: &Query) -> Page {
        self.flows.results.page(query)
    }

    pub fn overview(&self, vault: &Vault) -> Overview {
        let results = &self.flows.results;
        let reports = || results.judged.iter().map(|judged| &judged.connection.report);
        let with = |verdict| reports().filter(|report| report.verdict == verdict).count();
        let matched = results.matched();
        let mut of_tls = results.judged.iter().map(|judged| &judged.connection).filter(|one| one.protocol == "tls");
        let is_foreign_log = matched == 0 && of_tls.any(|one| has_reason(&one.report, Reason::NoMatchingSecret));
        let foreign_log = results
            .tally
            .iter()
            .filter(|_| is_foreign_log)
            .map(|tally| format!("{tally} the key log: it may be from another run"));
        Overview {
            frames: self.frames,
            connections: results.judged.len(),
            verdicts: VerdictCounts {
                conforms: with(Verdict::Conforms),
                violates: with(Verdict::Violates),
                inconclusive: with(Verdict::Inconclusive),
            },
            matched,
            has_secrets: !vault.secrets.is_empty() || !vault.keyring.is_empty(),
            skipped: self.flows.skipped,
            warnings: vault.warnings.iter().chain(&self.flows.warnings).cloned().chain(foreign_log).collect(),
        }
    }
}
