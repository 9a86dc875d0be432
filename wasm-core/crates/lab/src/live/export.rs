//! A run as a capture, with a frame for each record, and the oracle's reading of that capture.

use super::setup::START_SECONDS;
use super::simulation::Simulation;
use crate::{Options, Trace, Vault};
use capture::write::{ACK, FIN, PSH, PcapNg, SYN, Segment};
use std::net::SocketAddr;
use tls::Recording;
use wire::{Side, Sides};

const FIRST_CLIENT_PORT: u16 = 49152;

pub struct Export {
    pub pcapng: Vec<u8>,
    /// The frame of each record.
    pub frames: Vec<u64>,
}

/// Each frame has the time at which it was sent.
pub fn export(run: &Simulation) -> Export {
    let (mut file, mut frames, mut count) = (PcapNg::default(), Vec::new(), 0);
    for (index, link) in run.links.iter().enumerate() {
        let client = SocketAddr::from(([192, 0, 2, 1], FIRST_CLIENT_PORT + index as u16));
        let addresses = Sides { client, server: SocketAddr::from(([192, 0, 2, 2], 443)) };
        let mut next: Sides<u32> = Sides::default();
        let mut write = |side: Side, time_ms: i64, flags: u8, acknowledged: Option<usize>, payload: &[u8]| {
            // The SYN takes up one number.
            let ack = acknowledged.map_or(next[side.peer()], |bytes| 1 + bytes as u32);
            let segment =
                Segment { from: addresses[side], to: addresses[side.peer()], seq: next[side], ack, flags, payload };
            file.segment((START_SECONDS * 1000 + time_ms) as u64 * 1000, &segment);
            next[side] += payload.len() as u32 + u32::from(flags & (SYN | FIN) != 0);
            count += 1;
            count
        };
        let (mut now, latency) = (link.opened_ms as i64, run.latency_ms as i64);
        write(Side::Client, now - 2 * latency, SYN, None, &[]);
        write(Side::Server, now - latency, SYN | ACK, None, &[]);
        write(Side::Client, now, ACK, None, &[]);
        for record in run.crossings.iter().filter(|record| record.connection == index) {
            frames.push(write(record.from, record.sent_ms as i64, PSH | ACK, Some(record.acknowledged), &record.bytes));
            now = record.arrived_ms as i64;
        }
        for side in Side::BOTH.into_iter().filter(|&side| link.endpoints[side].has_closed()) {
            write(side, now, FIN | ACK, None, &[]);
        }
    }
    Export { pcapng: file.into_bytes(), frames }
}

/// Judges each connection just as Inspect would, given these secrets.
pub fn inspect(pcapng: &[u8], vault: &mut Vault, connections: usize) -> Option<Vec<(Trace, Recording)>> {
    let mut analysis = crate::analyse(pcapng, vault, Options { rereadable: true, ..Options::default() }).ok()?;
    let listed = analysis.page(&crate::Query { limit: connections, ..Default::default() }).connections;
    let traces = listed.iter().map(|connection| {
        let mut inspection = analysis.inspect(connection.id, vault)?;
        inspection.supply(0, pcapng, vault);
        analysis.trace(inspection)
    });
    traces.collect::<Option<Vec<_>>>().filter(|traces| traces.len() == connections)
}
