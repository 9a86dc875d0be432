//! TCP reassembly: the table of connections, when each is closed, and the memory that they share.
//!
//! The streams do not depend on segmentation, order or duplication as long as the bounds in [`limits`] hold.

mod connection;
mod held;
mod matching;
mod outlet;
mod sequence;
mod stream;

use crate::packet::Segment;
use crate::{Events, FlowId, Origin, limits};
use connection::Connection;
use matching::Owner;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::net::SocketAddr;
use wire::text::count;

/// A connection that is whole from SYN to FIN waits this many frames for its last ACKs and duplicates.
const LINGER_FRAMES: u64 = 1024;
/// One that was reset, or has holes, may still get data. It also waits for one of these two.
const STRAGGLER_WAIT_NS: i64 = 10_000_000_000;
const STRAGGLER_WAIT_FRAMES: u64 = 65_536;

type Pair = (SocketAddr, SocketAddr);

fn pair([a, b]: [SocketAddr; 2]) -> Pair {
    (a.min(b), a.max(b))
}

#[derive(Default)]
pub(crate) struct Reassembler {
    /// Open and closed connections. Ordered maps keep the order of events reproducible.
    connections: BTreeMap<FlowId, Box<Connection>>,
    /// The connections on each pair, oldest first.
    pairs: BTreeMap<Pair, Vec<FlowId>>,
    /// Connections that have ended, by the frame at which to look at them again.
    closing: BinaryHeap<Reverse<(u64, FlowId)>>,
    closed: VecDeque<FlowId>,
    /// The latest segment's connection, while it is alone on its pair. Most segments follow one of their own.
    sole_latest: Option<FlowId>,
    next_id: FlowId,
    live: usize,
    held_cost: usize,
    history_cost: usize,
    unopened: u64,
    cut_short: u64,
    out_of_room: u64,
}

impl Reassembler {
    /// Returns the segment's connection.
    pub fn accept(&mut self, segment: &Segment<'_>, events: &mut dyn Events) -> Option<FlowId> {
        let now = segment.payload.origin;
        let owner = self.latest_if_owner(segment).or_else(|| self.find_or_add(segment, events));
        if let Some(id) = owner {
            let mut has_ended = false;
            self.update(id, |connection| {
                connection.accept(segment, events);
                has_ended = connection.has_ended();
            });
            if has_ended {
                self.schedule_if_ended(id, now.frame);
            }
        }
        self.close_due(now, events);
        self.keep_within_limits(events);
        owner
    }

    pub fn finish(&mut self, events: &mut dyn Events) {
        for id in Vec::from_iter(self.connections.keys().copied()) {
            self.close(id, events);
        }
    }

    pub fn unopened_flows(&self) -> u64 {
        self.unopened
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let out_of_room = (self.out_of_room > 0).then(|| {
            format!(
                "stopped waiting for missing bytes in {}: the limit is {} MiB behind a hole, and {} MiB in all",
                count(self.out_of_room, "TCP connection"),
                limits::STREAM_HELD_BYTES >> 20,
                limits::TOTAL_HELD_BYTES >> 20
            )
        });
        let cut_short = (self.cut_short > 0).then(|| {
            format!(
                "stopped following {} early: the limit is {} at once, and {} on one address and port pair",
                count(self.cut_short, "idle TCP connection"),
                limits::LIVE_CONNECTIONS,
                limits::CONNECTIONS_PER_PAIR
            )
        });
        cut_short.into_iter().chain(out_of_room)
    }

    fn latest_if_owner(&self, segment: &Segment<'_>) -> Option<FlowId> {
        let connection = self.connections.get(&self.sole_latest?)?;
        let [a, b] = &connection.flow.info.endpoints;
        let is_on_pair = (segment.from == *a && segment.to == *b) || (segment.from == *b && segment.to == *a);
        self.sole_latest.filter(|_| is_on_pair && matches!(matching::owner(&[connection], segment), Owner::Existing(_)))
    }

    fn find_or_add(&mut self, segment: &Segment<'_>, events: &mut dyn Events) -> Option<FlowId> {
        self.sole_latest = None;
        let key = pair([segment.from, segment.to]);
        let ids = self.pairs.get(&key).into_iter().flatten();
        let known: Vec<&Connection> = ids.filter_map(|id| self.connections.get(id).map(Box::as_ref)).collect();
        let predecessor = match matching::owner(&known, segment) {
            Owner::Existing(index) => {
                let id = Some(known[index].flow.id);
                self.sole_latest = id.filter(|_| known.len() == 1);
                return id;
            }
            Owner::Nobody => return None,
            Owner::New => None,
            Owner::Successor(index, syn) => Some((known[index], syn)),
        };
        let id = self.next_id;
        let mut connection = Box::new(Connection::new(id, segment));
        let displaced = match predecessor {
            Some((old, syn)) => {
                connection.inherit_handshake(old, syn);
                Some(old)
            }
            None if known.len() < limits::CONNECTIONS_PER_PAIR => None,
            None => known.iter().copied().min_by_key(|old| (!old.is_closed, !old.has_ended(), old.last_frame)),
        };
        let is_cut_short = predecessor.is_none() && displaced.is_some_and(is_in_use);
        let displaced = displaced.map(|old| old.flow.id);
        let same_network = known.iter().filter(|old| old.networks.contains(&Some(segment.network)));
        let superseded: Vec<FlowId> = same_network.map(|old| old.flow.id).collect();

        self.cut_short += u64::from(is_cut_short);
        if let Some(old) = displaced {
            self.close(old, events);
            self.forget(old);
        }
        if segment.has(crate::write::SYN) {
            for old in superseded {
                self.update(old, |connection| connection.is_superseded = true);
                self.schedule_if_ended(old, segment.payload.origin.frame);
            }
        }
        self.next_id += 1;
        self.live += 1;
        self.connections.insert(id, connection);
        self.pairs.entry(key).or_default().push(id);
        Some(id)
    }

    /// Changes a connection, and keeps the totals right.
    fn update(&mut self, id: FlowId, change: impl FnOnce(&mut Connection)) {
        let Some(connection) = self.connections.get_mut(&id) else { return };
        self.held_cost -= connection.held_cost();
        self.history_cost -= connection.history_cost();
        change(connection);
        self.held_cost += connection.held_cost();
        self.history_cost += connection.history_cost();
    }

    fn schedule_if_ended(&mut self, id: FlowId, frame: u64) {
        if let Some(connection) = self.connections.get_mut(&id)
            && connection.has_ended()
            && !std::mem::replace(&mut connection.is_scheduled, true)
        {
            self.closing.push(Reverse((frame + LINGER_FRAMES, id)));
        }
    }

    fn close_due(&mut self, now: Origin, events: &mut dyn Events) {
        while let Some(&Reverse((due, id))) = self.closing.peek()
            && due <= now.frame
        {
            self.closing.pop();
            let Some(connection) = self.connections.get_mut(&id).filter(|known| !known.is_closed) else { continue };
            let idle_frames = now.frame - connection.last_frame;
            let has_waited = idle_frames >= STRAGGLER_WAIT_FRAMES
                || now.time_ns.saturating_sub(connection.last_time_ns) >= STRAGGLER_WAIT_NS;
            if !connection.has_ended() {
                // Its other direction has turned up since.
                connection.is_scheduled = false;
            } else if idle_frames >= LINGER_FRAMES && (connection.is_complete() || has_waited) {
                self.close(id, events);
            } else {
                self.closing.push(Reverse((now.frame + idle_frames.max(LINGER_FRAMES), id)));
            }
        }
    }

    fn close(&mut self, id: FlowId, events: &mut dyn Events) {
        if self.connections.get(&id).is_none_or(|connection| connection.is_closed) {
            return;
        }
        let (mut was_opened, mut ran_out_of_room) = (false, false);
        self.update(id, |connection| {
            connection.close(events);
            (was_opened, ran_out_of_room) = (connection.flow.is_open, connection.ran_out_of_room);
        });
        self.out_of_room += u64::from(ran_out_of_room);
        self.live -= 1;
        self.unopened += u64::from(!was_opened);
        self.closed.push_back(id);
        if self.closed.len() > limits::CLOSED_CONNECTIONS
            && let Some(oldest) = self.closed.pop_front()
        {
            self.forget(oldest);
        }
    }

    fn forget(&mut self, id: FlowId) {
        let Some(connection) = self.connections.remove(&id) else { return };
        let key = pair(connection.flow.info.endpoints);
        if let Some(ids) = self.pairs.get_mut(&key) {
            ids.retain(|&known| known != id);
            if ids.is_empty() {
                self.pairs.remove(&key);
            }
        }
    }

    /// Each sweep frees a good share of its budget, so sweeps are rare.
    fn keep_within_limits(&mut self, events: &mut dyn Events) {
        if self.history_cost > limits::TOTAL_HISTORY_BYTES {
            let mut idlest = self.idlest(|connection| connection.history_cost() > 0);
            while self.history_cost > limits::TOTAL_HISTORY_BYTES / 2
                && let Some(id) = idlest.next()
            {
                self.update(id, |connection| connection.streams.iter_mut().for_each(stream::Stream::forget_history));
            }
        }
        if self.held_cost > limits::TOTAL_HELD_BYTES {
            let mut idlest = self.idlest(|connection| connection.held_cost() > 0);
            while self.held_cost > limits::TOTAL_HELD_BYTES / 4 * 3
                && let Some(id) = idlest.next()
            {
                self.update(id, |connection| {
                    connection.flush(events);
                    connection.ran_out_of_room = true;
                });
            }
        }
        if self.live > limits::LIVE_CONNECTIONS {
            // A SYN flood or a scan must not cost the connections that carry data.
            let unused = self.idlest(|connection| !connection.is_closed && !is_in_use(connection));
            for id in unused.chain(self.idlest(is_in_use)).take(limits::LIVE_CONNECTIONS / 4) {
                self.cut_short += u64::from(self.connections.get(&id).is_some_and(|connection| is_in_use(connection)));
                self.close(id, events);
            }
        }
    }

    fn idlest(&self, is_wanted: fn(&Connection) -> bool) -> impl Iterator<Item = FlowId> + use<> {
        let wanted = self.connections.values().filter(|connection| is_wanted(connection));
        let mut order: Vec<_> = wanted.map(|connection| (connection.last_frame, connection.flow.id)).collect();
        order.sort_unstable();
        order.into_iter().map(|(_, id)| id)
    }
}

fn is_in_use(connection: &Connection) -> bool {
    !connection.is_closed && !connection.has_ended() && connection.streams.iter().any(stream::Stream::has_content)
}
