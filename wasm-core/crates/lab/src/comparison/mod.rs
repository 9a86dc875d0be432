//! HTTPCrypt beside TLS 1.2 and 1.3: one request on a new connection, measured on our own engines.

mod claims;

pub use claims::{Claim, Standing, claims};

use crate::live::{LabKey, START_SECONDS, Scenario};
use crate::tls_peers::{TlsPeers, Watcher};
use crypto::Generator;
use httpcrypt::discovery::{Carrier, dns};
use httpcrypt::{
    Arrival, Client, ClientSettings, Connection, KeySource, Mode, Next, Profile, Server, ServerKeys, ServerSettings,
    Suite, Surroundings, http,
};
use serde::{Deserialize, Serialize};
use tls::endpoint::VersionName;
use wire::{Side, Silent};

const HOST: &str = "lab.example";
const PAYLOADS: [usize; 5] = [100, 1_000, 10_000, 100_000, 1_000_000];
const LARGEST_PAYLOAD: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub enum Contender {
    #[serde(rename = "HTTPCrypt")]
    HttpCrypt,
    #[serde(rename = "TLS 1.2")]
    Tls12,
    #[serde(rename = "TLS 1.3")]
    Tls13,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Trial {
    pub protocol: Contender,
    /// TLS has the same group and cipher, and an ECDSA P-256 certificate.
    pub suite: Suite,
    /// From the session cache in HTTPCrypt, by ticket in TLS 1.2, and by ticket with 0-RTT in TLS 1.3.
    pub resumed: bool,
    /// Bytes in the response's body.
    pub payload: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Measurement {
    pub trial: Trial,
    /// Until the client has the response, after TCP's handshake.
    pub round_trips: usize,
    /// Both ways, without TCP's headers. The mean, since padding and signatures vary.
    pub wire_bytes: usize,
    /// How many more that is than plain HTTP needs.
    pub overhead_bytes: usize,
    /// What a client that lacks the key first sends to DNS and gets back. Zero for TLS.
    pub lookup_bytes: usize,
    pub server_ms: f64,
    /// On one core that does nothing else.
    pub requests_per_second: f64,
}

/// Every trial of one comparison.
pub fn trials(suite: Suite) -> Vec<Trial> {
    let protocols = [Contender::HttpCrypt, Contender::Tls12, Contender::Tls13];
    let of_payload = move |payload| {
        [false, true]
            .into_iter()
            .flat_map(move |resumed| protocols.map(|protocol| Trial { protocol, suite, resumed, payload }))
    };
    PAYLOADS.into_iter().flat_map(of_payload).collect()
}

struct Meter<'a> {
    clock: &'a dyn Fn() -> f64,
    bytes: usize,
    server_ms: f64,
    started: Option<f64>,
}

impl Watcher for Meter<'_> {
    fn flight(&mut self, _: Side, bytes: &[u8]) -> bool {
        self.bytes += bytes.len();
        true
    }

    fn server_turn(&mut self) {
        match self.started.take() {
            Some(started) => self.server_ms += (self.clock)() - started,
            None => self.started = Some((self.clock)()),
        }
    }
}

struct CryptPeers {
    client: Client,
    server: Server,
    generator: Generator,
    lookup_bytes: usize,
}

impl CryptPeers {
    fn new(trial: Trial) -> Result<Self, String> {
        let mut generator = Generator::new(b"comparison");
        let signer = crypto::PrivateKey::generate(crypto::KeyKind::Ed25519, &mut generator);
        let client = Client::new(ClientSettings {
            signer: signer.as_ref().map(crypto::PrivateKey::public_key),
            reuses_key: trial.resumed,
            mode: Mode::Body,
            ..ClientSettings::new(Profile::Paper, HOST, KeySource::Dns(Carrier::Txt))
        })?;
        let defaults = ServerSettings::new(Profile::Paper, ServerKeys::Rotating(trial.suite));
        let mut server = Server::new(ServerSettings { hosts: vec![HOST.to_owned()], signer, ..defaults })?;
        server.advance(&mut Surroundings { now: START_SECONDS as u64, generator: &mut generator });
        Ok(Self { client, server, generator, lookup_bytes: 0 })
    }

    fn exchange(&mut self, request: &[u8], response: &[u8], meter: &mut Meter) -> Option<usize> {
        let Self { client, server, generator, lookup_bytes } = self;
        let (around, mut connection) =
            (&mut Surroundings { now: START_SECONDS as u64, generator }, Connection::default());
        client.end_session();
        let (mut next, mut round_trips) = (client.request(request.to_vec(), around).ok()?, 0);
        loop {
            next = match next {
                Next::Done(result) => return result.is_ok_and(|got| got == response).then_some(round_trips),
                Next::LookUp(query) => {
                    let answer = dns::response(
                        &dns::Message::read(&query, &mut Silent).ok()?,
                        300,
                        &Carrier::Txt.write(server.published(HOST)?),
                    );
                    *lookup_bytes = query.len() + answer.len();
                    client.resolve(&answer, around)
                }
                Next::Send(parcels) => {
                    let flight = http::join(&parcels);
                    meter.server_turn();
                    let Arrival::Request { reply, .. } = server.receive(&mut connection, &mut &flight[..], around)?
                    else {
                        return None;
                    };
                    let answer = http::join(&server.respond(&mut connection, &reply, response, around).ok()?);
                    meter.server_turn();
                    (meter.bytes, round_trips) = (meter.bytes + flight.len() + answer.len(), round_trips + 1);
                    client.receive(&answer, around)?
                }
            };
        }
    }
}

fn tls_scenario(Trial { protocol, suite, resumed, .. }: Trial) -> Scenario {
    let is_tls13 = protocol == Contender::Tls13;
    let cipher = if suite == Suite::X25519 { "CHACHA20_POLY1305_SHA256" } else { "AES_256_GCM_SHA384" };
    let version = if is_tls13 { VersionName::Tls13 } else { VersionName::Tls12 };
    let mut scenario = Scenario::default();
    let (client, server) = (&mut scenario.client, &mut scenario.server);
    (client.min_version, client.max_version, client.middlebox) = (version, version, false);
    client.suites = Some(vec![format!("TLS_{}{cipher}", if is_tls13 { "" } else { "ECDHE_ECDSA_WITH_" })]);
    // TLS 1.2 must also offer the curve of the certificate.
    let mut groups = vec![suite.group_name().to_owned(), Suite::P256.group_name().to_owned()];
    groups.dedup();
    (client.groups, server.groups) = (Some(groups.clone()), Some(groups));
    (client.tickets, server.tickets, server.early_data, server.session_ids) = (resumed, resumed, resumed, false);
    scenario.certificates.server = vec![LabKey::EcdsaP256];
    scenario
}

/// Repeats the exchange for about `budget_ms` of `clock`, which counts milliseconds. The error is a sentence.
pub fn measure(trial: Trial, budget_ms: f64, clock: &dyn Fn() -> f64) -> Result<Measurement, String> {
    if trial.payload > LARGEST_PAYLOAD {
        return Err("A payload has at most 16 MiB.".to_owned());
    }
    let request = format!("GET /file HTTP/1.1\r\nHost: {HOST}\r\n\r\n").into_bytes();
    let response = [
        format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", trial.payload).into_bytes(),
        vec![b'x'; trial.payload],
    ]
    .concat();
    let (mut crypt, mut tls) = match trial.protocol {
        Contender::HttpCrypt => (Some(CryptPeers::new(trial)?), None),
        _ => (None, Some(TlsPeers::new(&tls_scenario(trial), b"comparison")?)),
    };
    let mut exchange = |meter: &mut Meter| {
        let round_trips = match &mut crypt {
            Some(peers) => peers.exchange(&request, &response, meter),
            None => tls.as_mut().and_then(|peers| peers.exchange(&request, &response, meter)),
        };
        round_trips.ok_or("The exchange failed.")
    };
    let meter = || Meter { clock, bytes: 0, server_ms: 0.0, started: None };
    // This makes the session that the rest may resume.
    exchange(&mut meter())?;
    // A browser's clock is coarser than one exchange, which the mean evens out.
    let (mut meter, mut rounds, end) = (meter(), 1, clock() + budget_ms);
    let round_trips = exchange(&mut meter)?;
    while clock() < end {
        exchange(&mut meter)?;
        rounds += 1;
    }
    let (server_ms, wire_bytes) = ((meter.server_ms / rounds as f64).max(1e-3), meter.bytes / rounds);
    Ok(Measurement {
        trial,
        round_trips,
        wire_bytes,
        overhead_bytes: wire_bytes - request.len() - response.len(),
        lookup_bytes: crypt.map_or(0, |peers| peers.lookup_bytes),
        server_ms,
        requests_per_second: 1000.0 / server_ms,
    })
}
