//! A run as a capture, with a frame for each record and a TCP connection for each leg.

use super::authority::START_SECONDS;
use super::network::Network;
use super::view::Actor;
use capture::write::{ACK, FIN, PSH, PcapNg, SYN, Segment};
use std::net::SocketAddr;
use tls::endpoint::Endpoint;
use wire::{Side, Sides};

const FIRST_CLIENT_PORT: u16 = 49152;

pub struct Export {
    pub pcapng: Vec<u8>,
    /// The frame of each record.
    pub frames: Vec<u64>,
}

pub fn addresses(network: &Network, leg: usize) -> Sides<SocketAddr> {
    Sides::from_fn(|side| {
        let host = match network.legs[leg].actors[side] {
            Actor::Client => 1,
            Actor::Server => 2,
            Actor::Attacker => 66,
        };
        SocketAddr::from(([192, 0, 2, host], if side == Side::Client { FIRST_CLIENT_PORT + leg as u16 } else { 443 }))
    })
}

/// Each frame has the time at which it was sent.
pub fn export(network: &Network) -> Export {
    let mut segments = Vec::new();
    for (index, leg) in network.legs.iter().enumerate() {
        let (addresses, mut next) = (addresses(network, index), Sides::<u32>::default());
        let mut add = |side: Side, time_ms: i64, flags: u8, crossing: Option<usize>| {
            let record = crossing.map(|crossing| &network.crossings[crossing]);
            // The SYN takes up one number.
            let (ack, payload) =
                record.map_or((next[side.peer()], &[][..]), |record| (1 + record.acknowledged as u32, &record.bytes));
            segments.push((
                time_ms,
                crossing,
                Segment { from: addresses[side], to: addresses[side.peer()], seq: next[side], ack, flags, payload },
            ));
            next[side] += payload.len() as u32 + u32::from(flags & (SYN | FIN) != 0);
        };
        let (mut now, latency) = (leg.opened_ms as i64, leg.latency_ms as i64);
        add(Side::Client, now - 2 * latency, SYN, None);
        add(Side::Server, now - latency, SYN | ACK, None);
        add(Side::Client, now, ACK, None);
        for (crossing, record) in network.crossings.iter().enumerate().filter(|(_, record)| record.leg == index) {
            add(record.from, record.sent_ms as i64, PSH | ACK, Some(crossing));
            now = record.arrived_ms as i64;
        }
        for side in
            Side::BOTH.into_iter().filter(|&side| leg.endpoints[side].as_ref().is_some_and(Endpoint::has_closed))
        {
            add(side, now, FIN | ACK, None);
        }
    }
    segments.sort_by_key(|(time_ms, ..)| *time_ms);
    let (mut file, mut frames) = (PcapNg::default(), vec![0; network.crossings.len()]);
    for (frame, (time_ms, crossing, segment)) in (1..).zip(&segments) {
        file.segment((START_SECONDS * 1000 + time_ms) as u64 * 1000, segment);
        crossing.iter().for_each(|&crossing| frames[crossing] = frame);
    }
    Export { pcapng: file.into_bytes(), frames }
}
