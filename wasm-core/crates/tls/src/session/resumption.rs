//! Resumption: telling an abbreviated handshake from a full one up to TLS 1.2, and tying a connection to its parent.

use super::order::{Await, Flow, Order};
use super::{Session, World};
use crate::checks::{Checks, Earlier};
use crate::codes::{extension as ext, handshake};
use crate::message::{Extensions, Ticket};
use crate::rules::Rule;
use crate::secrets::{Parent, TicketTerms, session_key};
use wire::Side;

const SERVER_HELLO: Earlier = Earlier::Handshake(Side::Server, handshake::SERVER_HELLO);

impl Session {
    pub fn offered_ticket(&self) -> Option<&[u8]> {
        let ticket = self.shake.client_hello.as_ref()?.extensions.bytes(ext::SESSION_TICKET)?;
        (!ticket.is_empty()).then_some(&ticket[..])
    }

    /// An echoed session id means resumption. With a ticket, or an unseen offer, the server's next message decides.
    pub(super) fn choose_legacy_flow(&mut self, world: &mut World) {
        let id = self.shake.server_hello.as_ref().map(|hello| &hello.session_id.value);
        let is_echoed = self
            .shake
            .client_hello
            .as_ref()
            .is_some_and(|offer| !offer.session_id.is_empty() && Some(&offer.session_id.value) == id);
        self.order = Order::new(Flow::Full);
        if is_echoed {
            self.resume(world);
        } else if self.shake.offer().is_some() && self.offered_ticket().is_none() {
            self.shake.resumed = Some(false);
        }
    }

    pub(super) fn settle_resumption(&mut self, sender: Side, message: Option<Await>, world: &mut World) {
        if sender != Side::Server
            || !matches!(self.order.flow, Flow::Full | Flow::Abbreviated)
            || self.order.has_begun(sender)
        {
            return;
        }
        let is_abbreviated = matches!(message, Some(Await::NewSessionTicket | Await::ChangeCipherSpec));
        let is_full = matches!(message, Some(Await::Certificate | Await::ServerKeyExchange | Await::ServerHelloDone));
        match self.shake.resumed {
            // After a gap, these may just as well be the end of a full handshake.
            None if is_abbreviated && !self.is_hidden(Side::Server) => {
                if let (Some(offer), Some(hello)) = (self.shake.offer(), &self.shake.server_hello) {
                    world.checks.about(SERVER_HELLO, |checks| {
                        checks.require(Rule::SessionIdEcho, offer.session_id.is_empty(), &hello.session_id.at, || {
                            "The server resumes from a ticket without echoing the client's session id.".to_owned()
                        });
                    });
                }
                self.resume(world);
            }
            None => self.shake.resumed = Some(false),
            Some(true) if is_full => {
                let why =
                    "The server echoed the client's session id, which means resumption, but runs a full handshake.";
                world.checks.note(Rule::MessageUnexpected, why);
                (self.shake.resumed, self.shake.parent, self.order) = (Some(false), None, Order::new(Flow::Full));
                self.agreed.resumed &= self.renegotiations > 0;
            }
            Some(_) => {}
        }
    }

    fn resume(&mut self, world: &mut World) {
        self.shake.resumed = Some(true);
        self.agreed.resumed |= self.renegotiations == 0;
        self.order = Order::new(Flow::Abbreviated);
        let id = self.shake.client_hello.as_ref().map(|hello| &hello.session_id[..]).filter(|id| !id.is_empty());
        let keys: Vec<_> = self.offered_ticket().into_iter().chain(id).map(session_key).collect();
        self.shake.parent = keys.iter().find_map(|key| world.secrets.session(key)).cloned();
        if self.shake.parent.is_none() {
            self.lessons.sought.extend(keys);
        }
    }

    /// Runs once the server's Finished has proved that this is a resumption, and of which session.
    pub(super) fn check_resumed_session(&self, checks: &mut Checks) {
        let Some(hello) = self.shake.server_hello.as_ref().filter(|_| self.shake.resumed == Some(true)) else { return };
        checks.about(SERVER_HELLO, |checks| {
            let name = hello.extensions.find(ext::SERVER_NAME);
            let why = "The server answers server_name while resuming a session.";
            checks.forbid(
                Rule::ResumptionServerName,
                &hello.extensions.at,
                name.map(|name| (&name.at, why.to_owned())),
            );
            let parent = self.shake.parent.as_ref().filter(|parent| Some(&parent.master) == self.shake.master.as_ref());
            let (Some(parent), Some(suite)) = (parent, &hello.suite) else {
                return checks.unobservable(
                    Rule::ResumptionParameters,
                    "the session's first handshake could not be read in this capture",
                );
            };
            let change = match () {
                _ if parent.suite != suite.value => Some((&suite.at, "cipher suite")),
                _ if parent.compression != hello.compression.value => {
                    Some((&hello.compression.at, "compression method"))
                }
                _ => None,
            };
            let change = change.map(|(at, what)| (at, format!("The server resumes the session with another {what}.")));
            checks.forbid(Rule::ResumptionParameters, &suite.at, change);
            let is_extended = hello.extensions.has(ext::EXTENDED_MASTER_SECRET);
            checks.require(
                Rule::ResumptionExtendedSecret,
                is_extended == parent.extended_master_secret,
                &hello.extensions.at,
                || {
                    let (then, now) = if is_extended { ("without", "with") } else { ("with", "without") };
                    format!("The session was made {then} the extended master secret, and the server resumes it {now}.")
                },
            );
        });
    }

    fn terms(&self, answers: &Extensions) -> Option<TicketTerms> {
        Some(TicketTerms {
            suite: self.shake.suite?.code,
            protocol: answers.find(ext::ALPN).map(|alpn| alpn.raw.clone()),
        })
    }

    pub(super) fn remember_ticket(&mut self, ticket: &Ticket) {
        // A shorter one might be issued twice.
        const UNIQUE_LEN: usize = 16;
        let is_telling = ticket.extensions.has(ext::EARLY_DATA) && ticket.ticket.len() >= UNIQUE_LEN;
        let terms =
            self.shake.encrypted_extensions.as_ref().filter(|_| is_telling).and_then(|answers| self.terms(answers));
        self.lessons.tickets.extend(terms.map(|terms| (session_key(&ticket.ticket), terms)));
    }

    pub(super) fn check_early_data_terms(&mut self, answers: &Extensions, world: &mut World) {
        let offer = self.shake.offer().and_then(|offer| offer.extensions.psk_offer()?.identities.first());
        let (Some(early), Some(offer), Some(now)) = (answers.find(ext::EARLY_DATA), offer, self.terms(answers)) else {
            return;
        };
        let key = session_key(&offer.name);
        let Some(then) = world.secrets.ticket(&key) else { return self.lessons.sought.push(key) };
        world.checks.require(Rule::EarlyDataAcceptance, *then == now, &early.at, || {
            let what = if then.suite == now.suite { "application protocol" } else { "cipher suite" };
            format!("The server accepts early data with another {what} than its ticket was issued for.")
        });
    }

    /// One connection that was captured twice, as on both sides of a proxy, has one server random and is no replay.
    pub(super) fn check_early_data_fresh(&mut self, answers: &Extensions, world: &mut World) {
        let (Some(early), Some(offer), Some(hello)) =
            (answers.find(ext::EARLY_DATA), self.shake.offer(), &self.shake.server_hello)
        else {
            return;
        };
        let Some(binder) = offer.extensions.psk_offer().and_then(|psks| psks.binders.first()) else { return };
        // The binder covers the whole hello.
        let key = session_key(binder);
        match world.secrets.early_acceptance(&key) {
            Some(first) if *first != hello.random.value => {
                let why = "The server accepts early data that was accepted, with the same ClientHello, in another connection.";
                world.checks.fail(Rule::EarlyDataReplayed, &early.at, why.to_owned());
            }
            _ => self.lessons.early_acceptances.push((key, hello.random.value.clone())),
        }
    }

    pub(super) fn remember_session(&mut self) {
        let (Some(master), Some(hello), Some(suite)) = (&self.shake.master, &self.shake.server_hello, self.shake.suite)
        else {
            return;
        };
        let parent = Parent {
            master: master.clone(),
            suite: suite.code,
            compression: hello.compression.value,
            extended_master_secret: hello.extensions.has(ext::EXTENDED_MASTER_SECRET),
        };
        let id = (self.shake.resumed != Some(true)).then_some(&hello.session_id.value);
        let ticket = self.shake.ticket.as_ref().filter(|ticket| Some(&ticket[..]) != self.offered_ticket());
        let names: Vec<_> =
            id.into_iter().chain(ticket).filter(|name| !name.is_empty()).map(|name| session_key(name)).collect();
        self.lessons.issued.extend(names.into_iter().map(|name| (name, parent.clone())));
    }
}
