//! The values by which a connection can be tied to others: those that should be fresh, and the names of sessions.

use super::Session;
use crate::codes::{Version, extension as ext, is_grease};
use crate::fingerprint::Offer;
use crate::message::{ClientKeyExchange, Extensions, Handshake, Params, ServerHello};
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use wire::{At, Side};

/// A shorter value may come twice by chance.
const SHORTEST: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Random(Side),
    KeyShare(Side),
    /// A session id or a ticket that the server gave out.
    Issued,
    /// One that the client came back with.
    Resumed,
}

/// A value in the message that was just stepped.
pub struct Sighting {
    pub kind: MarkKind,
    pub digest: u64,
    pub at: Range<usize>,
}

fn sighting(kind: MarkKind, value: &[u8], at: Range<usize>) -> Option<Sighting> {
    let mut hasher = DefaultHasher::new();
    hasher.write(value);
    (value.len() >= SHORTEST).then(|| Sighting { kind, digest: hasher.finish(), at })
}

impl Session {
    pub fn take_sightings(&mut self) -> Vec<Sighting> {
        std::mem::take(&mut self.sightings)
    }

    /// What the first ClientHello offered.
    pub fn take_offer(&mut self) -> Option<Offer> {
        self.first_offer.take()
    }

    /// An endpoint has no other connections to compare with.
    pub(super) fn sight(&mut self, sender: Side, message: &Handshake) {
        if self.viewpoint.is_some() {
            return;
        }
        match (sender, message) {
            (Side::Client, Handshake::ClientHello(hello)) => {
                if self.renegotiations == 0 {
                    self.first_offer.get_or_insert_with(|| Offer::of(hello));
                }
                self.sight_fresh(MarkKind::Random(sender), &hello.random);
                self.sight_shares(sender, &hello.extensions);
            }
            (Side::Server, Handshake::ServerHello(hello)) if !hello.is_retry() => {
                self.sight_fresh(MarkKind::Random(sender), &hello.random);
                self.sight_shares(sender, &hello.extensions);
                self.sight_session(hello);
            }
            (Side::Server, Handshake::ServerKeyExchange(exchange)) => {
                if let Params::Dh { public: value, .. } | Params::Ecdh { point: value, .. } = &exchange.params {
                    self.sight_fresh(MarkKind::KeyShare(sender), value);
                }
            }
            (_, Handshake::ClientKeyExchange(ClientKeyExchange::Point(value) | ClientKeyExchange::DhPublic(value))) => {
                self.sight_fresh(MarkKind::KeyShare(sender), value);
            }
            (Side::Server, Handshake::NewSessionTicket(ticket)) => {
                self.sightings.extend(sighting(MarkKind::Issued, &ticket.ticket, 0..0));
            }
            _ => {}
        }
    }

    fn sight_fresh(&mut self, kind: MarkKind, value: &At<Vec<u8>>) {
        self.sightings.extend(sighting(kind, value, value.at.clone()));
    }

    fn sight_shares(&mut self, sender: Side, extensions: &Extensions) {
        for share in extensions.key_shares().unwrap_or_default().iter().filter(|share| !is_grease(share.group.value)) {
            self.sight_fresh(MarkKind::KeyShare(sender), &share.key);
        }
    }

    /// Up to TLS 1.2 only later messages show whether an offer was taken up.
    fn sight_session(&mut self, hello: &ServerHello) {
        let offer = self.shake.client_hello.as_ref();
        let (id, is_tls13) = (&hello.session_id[..], hello.version().value >= Version::TLS13);
        let is_echo = offer.is_some_and(|offer| offer.session_id[..] == *id);
        let chosen_psk = hello
            .extensions
            .number(ext::PRE_SHARED_KEY)
            .and_then(|index| Some(&offer?.extensions.psk_offer()?.identities.get(index.value as usize)?.name[..]));
        let resumed = if is_tls13 { [chosen_psk, None] } else { [self.offered_ticket(), is_echo.then_some(id)] };
        let resumed = resumed.into_iter().flatten().filter(|_| self.renegotiations == 0);
        // Without the client's hello, a new id looks like an echoed one.
        let issued = (!is_tls13 && offer.is_some() && !is_echo).then_some((MarkKind::Issued, id));
        let names = resumed.map(|name| (MarkKind::Resumed, name)).chain(issued);
        let sightings: Vec<_> = names.filter_map(|(kind, name)| sighting(kind, name, 0..0)).collect();
        self.sightings.extend(sightings);
    }
}
