//! Two real endpoints on a simulated link, with a virtual clock. Computing takes no time, and the link loses nothing.

use super::scenario::{Deed, Scenario};
use super::setup::{START_SECONDS, Setup};
use crypto::Generator;
use std::collections::VecDeque;
use tls::endpoint::{Endpoint, EndpointEvent, Passage, Store, Surroundings, suite_named};
use wire::{Side, Sides};

/// How long the applications wait, once the link is quiet, before their next action.
const PAUSE_MS: u64 = 100;

/// One record on the link.
pub struct Crossing {
    pub connection: usize,
    pub from: Side,
    pub bytes: Vec<u8>,
    pub sent_ms: u64,
    pub arrived_ms: u64,
    /// How many of the peer's bytes its sender had received.
    pub acknowledged: usize,
    /// The action that it is the first result of. One that waits for a handshake has no such record.
    pub action: Option<usize>,
}

/// One endpoint sending or taking in one record.
pub struct Occurrence {
    pub side: Side,
    pub crossing: usize,
    pub time_ms: u64,
    pub passage: Passage,
}

pub struct Notice {
    pub side: Side,
    pub time_ms: u64,
    /// How many records had been sent by then.
    pub crossings: usize,
    pub event: EndpointEvent,
}

pub struct Link {
    pub endpoints: Sides<Endpoint>,
    pub opened_ms: u64,
    wire_bytes_in: Sides<usize>,
    data_out: Sides<usize>,
    data_in: Sides<usize>,
    /// What each application answers once it has received so many bytes.
    replies: Sides<VecDeque<(usize, String)>>,
}

struct Host {
    generator: Generator,
    store: Store,
}

pub struct Simulation {
    pub setup: Setup,
    pub latency_ms: u64,
    hosts: Sides<Host>,
    now_ms: u64,
    delivered: usize,

    /// The last one is the current.
    pub links: Vec<Link>,
    pub crossings: Vec<Crossing>,
    pub occurrences: Vec<Occurrence>,
    pub notices: Vec<Notice>,
    pub refusals: Vec<(usize, String)>,
    pub keylog: String,
}

impl Host {
    fn around(&mut self, now_ms: u64) -> Surroundings<'_> {
        Surroundings {
            now_ms: START_SECONDS * 1000 + now_ms as i64,
            generator: &mut self.generator,
            store: &mut self.store,
        }
    }
}

impl Simulation {
    pub fn run(scenario: &Scenario, setup: Setup, seed: u32) -> Self {
        let host =
            |side| Host { generator: Generator::new(format!("{side} {seed}").as_bytes()), store: Store::default() };
        let mut this = Self {
            setup,
            latency_ms: scenario.latency_ms.into(),
            hosts: Sides::from_fn(host),
            now_ms: 0,
            delivered: 0,

            links: Vec::new(),
            crossings: Vec::new(),
            occurrences: Vec::new(),
            notices: Vec::new(),
            refusals: Vec::new(),
            keylog: String::new(),
        };
        this.connect("", None);
        for (index, action) in scenario.actions.iter().enumerate() {
            if !action.together {
                this.drain();
                this.now_ms += PAUSE_MS;
            }
            if matches!(action.deed, Deed::Resume { .. }) {
                this.hang_up();
            }
            let first = this.crossings.len();
            if let Err(why) = this.perform(&action.deed) {
                this.refusals.push((index, why));
            }
            this.crossings.get_mut(first).into_iter().for_each(|crossing| crossing.action = Some(index));
        }
        this.drain();
        this
    }

    pub fn link(&self) -> &Link {
        &self.links[self.links.len() - 1]
    }

    fn link_mut(&mut self) -> &mut Link {
        let current = self.links.len() - 1;
        &mut self.links[current]
    }

    pub fn has_session(&self) -> bool {
        self.hosts.client.store.latest.is_some()
    }

    fn connect(&mut self, early_data: &str, reply: Option<&String>) {
        let client = Endpoint::connect(
            &self.setup.client,
            early_data.as_bytes(),
            true,
            &mut self.hosts.client.around(self.now_ms),
        );
        self.links.push(Link {
            endpoints: Sides { client, server: Endpoint::accept(&self.setup.server, true) },
            opened_ms: self.now_ms,
            wire_bytes_in: Sides::default(),
            data_out: Sides::default(),
            data_in: Sides::default(),
            replies: Sides::default(),
        });
        self.expect_reply(Side::Client, early_data, reply);
        self.collect(Side::Client, None);
    }

    fn expect_reply(&mut self, side: Side, text: &str, reply: Option<&String>) {
        let link = self.link_mut();
        link.data_out[side] += text.len();
        let after = link.data_out[side];
        link.replies[side.peer()].extend(reply.filter(|_| !text.is_empty()).map(|reply| (after, reply.clone())));
    }

    /// Calls one endpoint, and puts what it sends on the link.
    fn call<T>(
        &mut self,
        side: Side,
        arriving: Option<usize>,
        work: impl FnOnce(&mut Endpoint, &mut Surroundings) -> T,
    ) -> T {
        let current = self.links.len() - 1;
        let result = work(&mut self.links[current].endpoints[side], &mut self.hosts[side].around(self.now_ms));
        self.collect(side, arriving);
        result
    }

    fn collect(&mut self, side: Side, arriving: Option<usize>) {
        let (connection, now_ms) = (self.links.len() - 1, self.now_ms);
        let link = &mut self.links[connection];
        let (endpoint, acknowledged) = (&mut link.endpoints[side], link.wire_bytes_in[side]);
        let mut output = endpoint.take_output();
        for passage in endpoint.take_passages() {
            let crossing = arriving.filter(|_| passage.sender != side).unwrap_or(self.crossings.len());
            if passage.sender == side {
                let bytes = output.drain(..passage.length).collect();
                let (arrived_ms, action) = (now_ms + self.latency_ms, None);
                self.crossings.push(Crossing {
                    connection,
                    from: side,
                    bytes,
                    sent_ms: now_ms,
                    arrived_ms,
                    acknowledged,
                    action,
                });
            }
            self.occurrences.push(Occurrence { side, crossing, time_ms: now_ms, passage });
        }
        for line in endpoint.take_keylog().split_inclusive('\n') {
            if !self.keylog.contains(line) {
                self.keylog += line;
            }
        }
        link.data_in[side] += endpoint.take_data().len();
        let crossings = self.crossings.len();
        self.notices.extend(endpoint.take_events().into_iter().map(|event| Notice {
            side,
            time_ms: now_ms,
            crossings,
            event,
        }));
    }

    /// The applications answer what they are meant to, and close when their peer does.
    fn drain(&mut self) {
        while let Some(crossing) = self.crossings.get(self.delivered) {
            let (side, bytes, noticed) = (crossing.from.peer(), crossing.bytes.clone(), self.notices.len());
            self.now_ms = crossing.arrived_ms;
            self.link_mut().wire_bytes_in[side] += bytes.len();
            self.call(side, Some(self.delivered), |endpoint, around| endpoint.receive(&bytes, around));
            self.delivered += 1;
            while self.link().replies[side].front().is_some_and(|(after, _)| self.link().data_in[side] >= *after) {
                let (_, reply) = self.link_mut().replies[side].pop_front().unwrap_or_default();
                // An application that has closed has nothing more to say.
                drop(self.send(side, &reply, None));
            }
            if self.notices[noticed..].iter().any(|notice| notice.event == EndpointEvent::PeerClosed) {
                drop(self.call(side, None, Endpoint::close));
            }
        }
    }

    fn send(&mut self, side: Side, text: &str, reply: Option<&String>) -> Result<(), String> {
        self.call(side, None, |endpoint, around| endpoint.send(text.as_bytes(), around))?;
        self.expect_reply(side, text, reply);
        Ok(())
    }

    fn perform(&mut self, deed: &Deed) -> Result<(), String> {
        match deed {
            Deed::Send { text, .. } if text.is_empty() => Err("There is no text to send.".to_owned()),
            Deed::Send { side, text, reply } => self.send(*side, text, reply.as_ref()),
            Deed::Renegotiate { side, suite, client_certificate } => {
                self.renegotiate(*side, suite.as_deref(), *client_certificate)
            }
            Deed::UpdateKeys { side, ask_peer } => {
                self.call(*side, None, |endpoint, around| endpoint.update_keys(*ask_peer, around))
            }
            Deed::Close { side } => self.call(*side, None, Endpoint::close),
            Deed::Resume { early_data, reply } => {
                self.connect(early_data.as_deref().unwrap_or_default(), reply.as_ref());
                Ok(())
            }
        }
    }

    /// Ends the current connection, if it has not ended, and lets the TCP handshake of the next go by.
    fn hang_up(&mut self) {
        drop(self.call(Side::Client, None, Endpoint::close));
        self.drain();
        self.now_ms += PAUSE_MS + 2 * self.latency_ms;
    }

    fn renegotiate(&mut self, side: Side, suite: Option<&str>, demands_certificate: bool) -> Result<(), String> {
        let suite = suite.map(suite_named).transpose()?;
        self.call(side, None, |endpoint, around| endpoint.renegotiate(suite, around))?;
        if demands_certificate { self.link_mut().endpoints.server.demand_certificate() } else { Ok(()) }
    }
}
