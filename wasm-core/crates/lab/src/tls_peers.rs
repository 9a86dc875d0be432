//! A TLS client and server that carry one HTTP exchange, for setting beside HTTPCrypt.

use crate::live::{START_SECONDS, Scenario, Setup};
use crypto::Generator;
use tls::endpoint::{Endpoint, Store, Surroundings};
use wire::{Side, Sides};

/// No handshake of ours takes so many.
const MOST_ROUND_TRIPS: usize = 8;

pub trait Watcher {
    /// Returns whether the flight arrives.
    fn flight(&mut self, from: Side, bytes: &[u8]) -> bool;

    /// Called before and after each piece of the server's work.
    fn server_turn(&mut self) {}
}

pub struct TlsPeers {
    setup: Setup,
    stores: Sides<Store>,
    generator: Generator,
    pub keylog: String,
}

impl TlsPeers {
    /// With the scenario's two configurations. The error is a sentence.
    pub fn new(scenario: &Scenario, seed: &[u8]) -> Result<Self, String> {
        let setup =
            Setup::new(scenario).map_err(|faults| faults.into_iter().map(|fault| fault.message).collect::<String>())?;
        Ok(Self { setup, stores: Sides::default(), generator: Generator::new(seed), keylog: String::new() })
    }

    pub fn root(&self) -> &x509::Certificate {
        &self.setup.authority.root
    }

    /// On a new connection, which resumes if it can. Returns after how many round trips the client had the response.
    pub fn exchange(&mut self, request: &[u8], response: &[u8], watcher: &mut impl Watcher) -> Option<usize> {
        let Self { setup, stores, generator, keylog } = self;
        let now_ms = START_SECONDS * 1000;
        let mut client = Endpoint::connect(
            &setup.client,
            request,
            false,
            &mut Surroundings { now_ms, generator, store: &mut stores.client },
        );
        let mut server = Endpoint::accept(&setup.server, false);
        let (mut heard, mut answered_after) = (Sides::<usize>::default(), None);
        for round_trip in 1..=MOST_ROUND_TRIPS {
            let flight = client.take_output();
            if flight.is_empty() || !watcher.flight(Side::Client, &flight) {
                break;
            }
            watcher.server_turn();
            let around = &mut Surroundings { now_ms, generator, store: &mut stores.server };
            server.receive(&flight, around);
            let fresh = server.take_data().len();
            heard.server += fresh;
            let is_refused = fresh > 0 && heard.server == request.len() && server.send(response, around).is_err();
            let flight = server.take_output();
            watcher.server_turn();
            if is_refused || flight.is_empty() || !watcher.flight(Side::Server, &flight) {
                break;
            }
            client.receive(&flight, &mut Surroundings { now_ms, generator, store: &mut stores.client });
            heard.client += client.take_data().len();
            answered_after = answered_after.or((heard.client == response.len()).then_some(round_trip));
        }
        *keylog = client.take_keylog();
        answered_after
    }
}
