//! What the endpoints did in a run: its handshakes, and the values of their key schedules.

use super::simulation::{Occurrence, Simulation};
use super::view::{LiveHandshake, LiveKey};
use tls::codes::Version;
use tls::endpoint::{Abort, EndpointEvent, Terms};
use wire::text::hex;
use wire::{Side, Sides};

/// The name of the message that an occurrence took through the chart.
fn message_of(occurrence: &Occurrence) -> &str {
    occurrence.passage.passed.as_deref().and_then(|node| node.rsplit('/').next()).unwrap_or_default()
}

/// The latest handshake that had begun at a step.
pub fn handshake_at(handshakes: &[LiveHandshake], step: usize) -> usize {
    handshakes.iter().rposition(|handshake| handshake.first_step <= step).unwrap_or_default()
}

pub fn handshakes(run: &Simulation) -> Vec<LiveHandshake> {
    let mut all: Vec<LiveHandshake> = Vec::new();
    for sent in run.occurrences.iter().filter(|occurrence| occurrence.side == occurrence.passage.sender) {
        let (step, connection) = (sent.crossing, run.crossings[sent.crossing].connection);
        let is_retried = |last: &LiveHandshake| {
            last.connection == connection && last.hello_steps.server.is_some() && last.finished_steps.server.is_none()
        };
        if message_of(sent) == "ClientHello" && !all.last().is_some_and(is_retried) {
            let previous = all
                .iter()
                .rposition(|earlier| earlier.connection == connection && earlier.finished_steps.server.is_some());
            all.push(LiveHandshake { connection, previous, first_step: step, ..LiveHandshake::default() });
        }
        let Some(current) = all.last_mut() else { continue };
        match message_of(sent) {
            "ClientHello" | "ServerHello" => current.hello_steps[sent.side] = Some(step),
            "ChangeCipherSpec" => current.change_cipher_spec_steps[sent.side] = Some(step),
            "Finished" => current.finished_steps[sent.side] = Some(step),
            _ => {}
        }
    }
    for notice in &run.notices {
        let index = handshake_at(&all, notice.crossings.saturating_sub(1));
        let Some(handshake) = all.get_mut(index) else { continue };
        match &notice.event {
            EndpointEvent::Established { terms } => {
                handshake.established_ms[notice.side] = Some(notice.time_ms);
                match notice.side {
                    Side::Client => handshake.terms = Some(terms.clone()),
                    Side::Server => handshake.client_identity = terms.peer.clone(),
                }
            }
            EndpointEvent::RenegotiationDeclined { by: Side::Server } => handshake.is_declined = true,
            _ => {}
        }
    }
    // A TLS 1.3 client is done before the server has judged its certificate.
    all.iter_mut()
        .filter(|handshake| handshake.established_ms.server.is_none())
        .for_each(|handshake| handshake.terms = None);
    all
}

/// Leaves of a handshake's values only those that crossed the wire in the clear.
pub fn hide_the_encrypted(handshake: &mut LiveHandshake) {
    handshake.terms.take_if(|terms| terms.is_renegotiation);
    let is_hidden = |terms: &Terms| terms.version == Version::TLS13.to_string() || terms.resumption.is_some();
    if handshake.terms.as_ref().is_none_or(is_hidden) {
        handshake.client_identity = None;
    }
    if let Some(terms) = &mut handshake.terms {
        terms.finished = Sides::default();
        if is_hidden(terms) {
            (terms.peer, terms.alpn, terms.early_data) = (None, None, None);
        }
    }
}

pub fn abort(run: &Simulation, connection: usize) -> Option<Abort> {
    run.notices.iter().find_map(|notice| {
        let EndpointEvent::Failed { abort } = &notice.event else { return None };
        (run.crossings.get(notice.crossings.checked_sub(1)?)?.connection == connection).then(|| abort.clone())
    })
}

/// `is_known` says whether a value, of a step, may be shown.
pub fn keys(run: &Simulation, handshakes: &[LiveHandshake], is_known: impl Fn(&[u8], usize) -> bool) -> Vec<LiveKey> {
    let mut keys: Vec<LiveKey> = Vec::new();
    let mut values: Vec<&[u8]> = Vec::new();
    for occurrence in run.occurrences.iter().filter(|occurrence| occurrence.side == Side::Client) {
        let (step, handshake) = (occurrence.crossing, handshake_at(handshakes, occurrence.crossing));
        for derived in &occurrence.passage.derived {
            let latest = |name: &String| keys.iter().rposition(|key| key.handshake == handshake && key.name == *name);
            if latest(&derived.name).is_some_and(|index| values[index] == derived.value) {
                continue;
            }
            let inputs = derived.inputs.iter().filter_map(latest).collect();
            let hex = is_known(&derived.value, step).then(|| hex(&derived.value));
            let (role, name, formula) = (derived.role, derived.name.clone(), derived.formula.clone());
            keys.push(LiveKey { handshake, step, role, name, hex, formula, inputs });
            values.push(&derived.value);
        }
    }
    keys
}
