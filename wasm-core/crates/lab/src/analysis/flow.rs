//! One TCP connection: held back until its protocol is known, then fed to that oracle.

use super::judge::Judge;
use super::locate::{self, Decision, Head, Hints, Plan, Protocol};
use capture::{Ending, FlowInfo, Origin};
use tls::{GapCause, Moment};
use wire::{Side, Sides};

/// How much is held while one direction is still silent or unclear.
const MOST_HELD: usize = 1 << 20;
/// What an event costs in memory beyond its bytes.
const EVENT_OVERHEAD: usize = 64;

/// Where a piece of a stream can be read again.
#[derive(Clone)]
pub enum Source {
    File {
        offset: u64,
        length: u32,
    },
    /// Bytes that stand nowhere in the file as one piece, or that are still being held.
    Held(Box<[u8]>),
}

#[derive(Clone)]
pub enum Happening {
    Data(Source),
    Gap(u64, GapCause),
    Conflict,
}

#[derive(Clone)]
pub struct Event {
    pub from: u8,
    pub at: Moment,
    pub what: Happening,
}

/// All that is needed to judge a connection again.
#[derive(Clone)]
pub struct Log {
    pub plan: Plan,
    pub first: Moment,
    pub events: Vec<Event>,
    pub endings: [Ending; 2],
}

impl Log {
    fn side(&self, end: u8) -> Side {
        if usize::from(end) == self.plan.client { Side::Client } else { Side::Server }
    }

    fn by_side<T: Copy>(&self, ends: [T; 2]) -> Sides<T> {
        Sides { client: ends[self.plan.client], server: ends[1 - self.plan.client] }
    }

    pub fn oracle(&self, options: tls::Options) -> Judge {
        match self.plan.protocol {
            Protocol::Tls(starts) => Judge::Tls(Box::new(tls::Oracle::new(self.by_side(starts), self.first, options))),
            Protocol::HttpCrypt { server, saw_start } => {
                let options = httpcrypt::Options { digest: options.digest, record: options.record };
                Judge::HttpCrypt(Box::new(httpcrypt::Oracle::new(server.to_string(), saw_start, self.first, options)))
            }
        }
    }

    /// `bytes` are those of a data event.
    pub fn apply(&self, oracle: &mut Judge, event: &Event, bytes: &[u8]) {
        let side = self.side(event.from);
        match event.what {
            Happening::Data(_) => oracle.data(side, bytes, event.at),
            Happening::Gap(length, cause) => oracle.gap(side, length, cause, event.at),
            Happening::Conflict => oracle.conflict(side, event.at.frame),
        }
    }

    pub fn end(&self, oracle: &mut Judge) {
        let ending = |end: Ending| tls::Ending {
            saw_start: end.saw_start,
            is_complete: end.fin || end.fully_acked,
            closed: end.fin || end.reset,
        };
        oracle.end(self.by_side(self.endings.map(ending)));
    }
}

#[derive(Default)]
struct Held {
    heads: [Head; 2],
    events: Vec<(Event, Vec<u8>)>,
    weight: usize,
    /// Looking again only when the weight has grown by a quarter keeps the search linear.
    next_look: usize,
}

enum State {
    Undecided(Box<Held>),
    Judged(Judge, Log),
    Other,
}

pub struct Flow {
    pub info: FlowInfo,
    state: State,
    options: tls::Options,
    keeps_log: bool,
    latest_ns: i64,
}

impl Flow {
    pub fn new(info: FlowInfo, options: tls::Options, keeps_log: bool) -> Self {
        Self { latest_ns: info.first_time_ns, info, state: State::Undecided(Box::default()), options, keeps_log }
    }

    pub fn data(&mut self, from: usize, bytes: &[u8], origin: Origin) {
        self.latest_ns = origin.time_ns;
        let source = match origin.file_offset {
            None if self.keeps_log && !matches!(self.state, State::Other) => Source::Held(bytes.into()),
            offset => Source::File { offset: offset.unwrap_or_default(), length: bytes.len() as u32 },
        };
        self.add(from, origin.frame, Happening::Data(source), bytes);
    }

    pub fn add(&mut self, from: usize, frame: u64, what: Happening, bytes: &[u8]) {
        let event = Event { from: from as u8, at: Moment { frame, time_ns: self.latest_ns }, what };
        match &mut self.state {
            State::Judged(oracle, log) => {
                log.apply(oracle, &event, bytes);
                log.events.extend(self.keeps_log.then_some(event));
            }
            State::Undecided(held) => {
                match event.what {
                    Happening::Data(_) => held.heads[from].add(bytes, frame),
                    Happening::Gap(..) => held.heads[from].add_gap(),
                    Happening::Conflict => {}
                }
                held.events.push((event, bytes.to_vec()));
                held.weight += bytes.len() + EVENT_OVERHEAD * usize::from(bytes.is_empty());
                if held.weight >= held.next_look {
                    held.next_look = held.weight + held.weight / 4;
                    let is_final = held.weight > MOST_HELD;
                    self.decide([self.info.initiator.is_some(); 2], is_final);
                }
            }
            State::Other => {}
        }
    }

    /// The bytes held back for want of a decision.
    pub fn held(&self) -> usize {
        if let State::Undecided(held) = &self.state { held.weight } else { 0 }
    }

    /// Decides on what there is, to free its memory.
    pub fn decide_now(&mut self) {
        self.decide([self.info.initiator.is_some(); 2], true);
    }

    fn decide(&mut self, saw_start: [bool; 2], is_final: bool) {
        let State::Undecided(held) = &mut self.state else { return };
        let hints = Hints { endpoints: self.info.endpoints, initiator: self.info.initiator, saw_start };
        self.state = match locate::decide(&held.heads, &hints, is_final) {
            Decision::Undecided => return,
            Decision::Other => State::Other,
            Decision::Judge(plan) => {
                let first = Moment { frame: self.info.first_frame, time_ns: self.info.first_time_ns };
                let mut log = Log { plan, first, events: Vec::new(), endings: Default::default() };
                let mut oracle = log.oracle(self.options);
                for (event, bytes) in std::mem::take(&mut held.events) {
                    log.apply(&mut oracle, &event, &bytes);
                    log.events.extend(self.keeps_log.then_some(event));
                }
                State::Judged(oracle, log)
            }
        };
    }

    pub fn close(&mut self, endings: [Ending; 2]) {
        self.decide(endings.map(|ending| ending.saw_start), true);
        if let State::Judged(oracle, log) = &mut self.state {
            log.endings = endings;
            log.end(oracle);
        }
    }

    pub fn oracle(&mut self) -> Option<&mut Judge> {
        if let State::Judged(oracle, _) = &mut self.state { Some(oracle) } else { None }
    }

    pub fn into_judged(self) -> Option<(FlowInfo, Judge, Log)> {
        if let State::Judged(oracle, log) = self.state { Some((self.info, oracle, log)) } else { None }
    }
}
