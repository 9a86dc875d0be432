//! The live lab: a scenario is run on real endpoints, written as a capture, and read back by the oracle.

mod captions;
mod catalogue;
mod export;
mod history;
mod scenario;
mod setup;
mod simulation;
mod view;

pub use catalogue::{LiveCatalogue, catalogue};
pub use scenario::*;
pub use setup::SetupFault;
pub use view::*;

use crate::{Trace, Vault};
use captions::Scene;
use export::Export;
use setup::Setup;
use simulation::Simulation;
use tls::Recording;
use wire::{Finding, Side, Step, StepDetail, StepKind};

/// A shorter value might stand on the wire by chance.
const SHORTEST_SOUGHT: usize = 8;
const HIDDEN_STATE: &str = "hidden";

/// What stands in the way of running a scenario.
pub fn check(scenario: &Scenario) -> Vec<SetupFault> {
    Setup::new(scenario).err().unwrap_or_default()
}

/// The oracle's reading of a run from one viewpoint.
struct Reading {
    traces: Vec<(Trace, Recording)>,
    /// For each record, the step of its connection's trace.
    steps: Vec<Step>,
}

pub struct Run {
    scenario: Scenario,
    simulation: Simulation,
    export: Export,
    with_secrets: Reading,
    without_secrets: Reading,
}

impl Run {
    /// The same scenario and seed always give the same bytes. The error is a sentence.
    pub fn new(scenario: Scenario, seed: u32) -> Result<Self, String> {
        let setup = Setup::new(&scenario).map_err(|faults| {
            let sentences =
                faults.iter().map(|fault| format!("The {} cannot be set up. {}", fault.side, fault.message));
            sentences.collect::<Vec<_>>().join(" ")
        })?;
        let simulation = Simulation::run(&scenario, setup, seed);
        let export = export::export(&simulation);
        let read = |keylog: &str| {
            let mut vault = Vault::default();
            vault.secrets.add_keylog(keylog.as_bytes());
            vault.secrets.trust.add(simulation.setup.root.clone());
            let traces = export::inspect(&export.pcapng, &mut vault, simulation.links.len())?;
            let all: Vec<_> =
                traces.iter().flat_map(|(trace, recording)| recording.steps(0, trace.step_count)).collect();
            let steps = export.frames.iter().map(|&frame| all.iter().find(|step| step.frame == frame).cloned());
            Some(Reading { steps: steps.collect::<Option<_>>()?, traces })
        };
        let (with_secrets, without_secrets) =
            read(&simulation.keylog).zip(read("")).ok_or("The oracle could not follow the run's capture.")?;
        Ok(Self { scenario, simulation, export, with_secrets, without_secrets })
    }

    pub fn pcapng(&self) -> &[u8] {
        &self.export.pcapng
    }

    pub fn keylog(&self) -> &str {
        &self.simulation.keylog
    }

    pub fn root_pem(&self) -> String {
        self.simulation.setup.root.to_pem()
    }

    fn reading(&self, viewpoint: Viewpoint) -> &Reading {
        if viewpoint == Viewpoint::Endpoints { &self.with_secrets } else { &self.without_secrets }
    }

    pub fn detail(&self, viewpoint: Viewpoint, index: usize) -> Option<StepDetail> {
        let (reading, record) = (self.reading(viewpoint), self.simulation.crossings.get(index)?);
        let mut detail = reading.traces[record.connection].1.detail(reading.steps[index].index)?;
        detail.step.index = index;
        Some(detail)
    }

    fn connections(&self, viewpoint: Viewpoint) -> Vec<LiveConnection> {
        let (reading, records) = (self.reading(viewpoint), &self.simulation.crossings);
        let describe = |(connection, (trace, _)): (usize, &(Trace, _))| {
            let own = || (0..records.len()).filter(|&index| records[index].connection == connection);
            let mut judged = trace.connection.clone();
            for Finding { step, .. } in &mut judged.report.findings {
                *step = own().find(|&index| Some(reading.steps[index].index) == *step);
            }
            LiveConnection {
                first_step: own().next().unwrap_or_default(),
                judged,
                abort: history::abort(&self.simulation, connection),
            }
        };
        reading.traces.iter().enumerate().map(describe).collect()
    }

    fn steps(
        &self,
        viewpoint: Viewpoint,
        connections: &[LiveConnection],
        handshakes: &[LiveHandshake],
    ) -> Vec<LiveStep> {
        let (run, sees_all) = (&self.simulation, viewpoint == Viewpoint::Endpoints);
        let describe = |(index, step): (usize, &Step)| {
            let record = &run.crossings[index];
            let is_taken = |seen: &simulation::Occurrence| {
                seen.crossing == index && seen.side != record.from && !seen.passage.is_skipped
            };
            let mut live = LiveStep {
                step: Step { index, ..step.clone() },
                connection: record.connection,
                handshake: history::handshake_at(handshakes, index),
                sent_ms: record.sent_ms,
                arrived_ms: record.arrived_ms,
                wire_bytes: record.bytes.len(),
                caption: String::new(),
                action: record.action,
                is_dropped: !run.occurrences.iter().any(is_taken),
            };
            let connection = &connections[record.connection];
            let authored = record.action.and_then(|action| self.scenario.actions[action].caption.clone());
            live.caption = authored.filter(|_| sees_all).unwrap_or_else(|| {
                let is_tls13 = connection.judged.report.version.as_deref() == Some("TLS 1.3");
                let abort = connection.abort.as_ref();
                captions::caption(&Scene { live: &live, handshake: &handshakes[live.handshake], abort, is_tls13 })
            });
            live
        };
        self.reading(viewpoint).steps.iter().enumerate().map(describe).collect()
    }

    fn moments(&self, viewpoint: Viewpoint) -> Vec<LiveMoment> {
        let (records, steps) = (&self.simulation.crossings, &self.reading(viewpoint).steps);
        let mut hidden_connection = None;
        let describe = |&simulation::Occurrence { side, crossing: step, time_ms, ref passage }| {
            let connection = Some(records[step].connection);
            if viewpoint == Viewpoint::Eavesdropper && steps[step].kind == StepKind::Unreadable {
                hidden_connection = connection;
            }
            let (passed, state, state_in_words) = match hidden_connection == connection {
                true => (None, HIDDEN_STATE.to_owned(), "Hidden by encryption".to_owned()),
                false => (passage.passed.clone(), passage.state.clone(), passage.state_in_words.clone()),
            };
            LiveMoment { time_ms, side, step, passed, state, state_in_words }
        };
        self.simulation.occurrences.iter().map(describe).collect()
    }

    /// Looks in the handshake messages of one step's connection.
    fn crossed_in_the_clear(&self, value: &[u8], step: usize) -> bool {
        let records = &self.simulation.crossings;
        let own = records
            .iter()
            .zip(&self.with_secrets.steps)
            .filter(|(record, _)| record.connection == records[step].connection);
        let mut clear = own.filter(|(_, step)| !step.epoch.encrypted);
        value.len() >= SHORTEST_SOUGHT
            && clear.any(|(record, _)| record.bytes.windows(value.len()).any(|part| part == value))
    }

    fn obstacles(&self) -> Obstacles {
        // Once the link is quiet, both sides are in the same state.
        let endpoint = &self.simulation.link().endpoints[Side::Client];
        let full = (self.scenario.actions.len() >= MOST_ACTIONS)
            .then(|| format!("A scenario has at most {MOST_ACTIONS} actions."));
        let closed = endpoint.has_closed().then(|| "The connection has ended.".to_owned());
        let unwritable = full.clone().or(closed);
        Obstacles {
            renegotiate: unwritable.clone().or(endpoint.check_renegotiable().err()),
            update_keys: unwritable.clone().or(endpoint.check_keys_updatable().err()),
            send: unwritable.clone(),
            close: unwritable,
            resume: full,
        }
    }

    pub fn view(&self, viewpoint: Viewpoint) -> LiveView {
        let run = &self.simulation;
        let (mut connections, mut handshakes) = (self.connections(viewpoint), history::handshakes(run));
        let has_abort = connections.iter().any(|connection| connection.abort.is_some());
        if viewpoint == Viewpoint::Eavesdropper {
            connections.iter_mut().for_each(|connection| connection.abort = None);
            handshakes.iter_mut().for_each(history::hide_the_encrypted);
        }
        let is_known = |value: &[u8], step| viewpoint == Viewpoint::Endpoints || self.crossed_in_the_clear(value, step);
        let version = run.link().endpoints.client.check_renegotiable().ok();
        let suites = run.setup.server.suites_shared_with(&run.setup.client);
        LiveView {
            outcome: if has_abort { RunOutcome::Aborted } else { RunOutcome::Completed },
            steps: self.steps(viewpoint, &connections, &handshakes),
            moments: self.moments(viewpoint),
            findings: connections.iter().flat_map(|connection| connection.judged.report.findings.clone()).collect(),
            keys: history::keys(run, &handshakes, is_known),
            connections,
            handshakes,
            refusals: run
                .refusals
                .iter()
                .map(|(action, why)| Refusal { action: *action, message: why.clone() })
                .collect(),
            obstacles: self.obstacles(),
            renegotiation_suites: suites
                .filter(|suite| version.is_some_and(|version| suite.fits(version)))
                .map(|suite| suite.name)
                .collect(),
            has_session: run.has_session(),
        }
    }
}
