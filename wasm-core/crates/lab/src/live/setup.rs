//! From a scenario to two configurations, with certificates from the lab's own authority.
//!
//! Every key here is fixed and public, so that a link replays the same bytes.

use super::scenario::{CertificateState, LabKey, LabTrust, Scenario};
use asn1::Asn1;
use crypto::{Curve, Generator, KeyKind, PrivateKey};
use serde::Serialize;
use std::rc::Rc;
use tls::endpoint::{ClientConfig, ConfigError, Identity, ServerConfig, ServerCredentials};
use wire::Side;
use wire::text::hex;
use x509::issue::{Issuer, Role, Subject, alternative_name};
use x509::syntax::{GeneralName, Name, PublicKeyInfo};
use x509::{Authenticator, Certificate, Fingerprint, Trust};

/// The virtual clock starts at 2026-01-01T00:00:00Z.
pub const START_SECONDS: i64 = 1_767_225_600;
const YEAR: i64 = 365 * 24 * 60 * 60;
const VALID: (i64, i64) = (START_SECONDS - YEAR, START_SECONDS + 20 * YEAR);
const EXPIRED: (i64, i64) = (START_SECONDS - 2 * YEAR, START_SECONDS - YEAR);
const MOST_NAMES: usize = 16;

/// Why one side's configuration cannot be built.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SetupFault {
    pub side: Side,
    /// A key of that side's settings, or "certificates".
    pub field: &'static str,
    pub message: String,
}

pub struct Setup {
    pub client: Rc<ClientConfig>,
    pub server: Rc<ServerConfig>,
    pub root: Certificate,
}

fn key_for(owner: &str, kind: LabKey) -> Result<PrivateKey, String> {
    let kind = match kind {
        // Finding primes would take seconds.
        LabKey::Rsa => {
            let pem = if owner == "server" { include_str!("server-rsa.pem") } else { include_str!("client-rsa.pem") };
            return x509::load_signing_key(pem.as_bytes(), None).map_err(|error| error.to_string());
        }
        LabKey::EcdsaP256 => KeyKind::Ecdsa(Curve::P256),
        LabKey::EcdsaP384 => KeyKind::Ecdsa(Curve::P384),
        LabKey::Ed25519 => KeyKind::Ed25519,
    };
    PrivateKey::generate(kind, &mut Generator::new(format!("lab {owner} key").as_bytes()))
        .ok_or("no key can be made".to_owned())
}

fn issue(
    issuer: Issuer,
    key: &PrivateKey,
    name: &str,
    hosts: &[GeneralName],
    role: Role,
    period: (i64, i64),
) -> Result<Certificate, String> {
    let subject =
        Subject { name: Name::from_text(name)?, alternative_names: hosts.to_vec(), key_info: PublicKeyInfo::of(key) };
    // Different certificates get different serial numbers.
    let seed =
        [subject.key_info.to_der(), hosts.iter().flat_map(Asn1::to_der).collect(), period.1.to_be_bytes().to_vec()]
            .concat();
    issuer.issue(&subject, role, period, &mut Generator::new(&seed))
}

struct Authority {
    key: PrivateKey,
    root: Certificate,
}

impl Authority {
    fn new() -> Result<Self, String> {
        let key = key_for("root", LabKey::EcdsaP256)?;
        let issuer = Issuer { certificate: None, key: &key };
        Ok(Self { root: issue(issuer, &key, "CN=Handshake Lab Root", &[], Role::Authority(None), VALID)?, key })
    }

    fn issuer(&self) -> Issuer<'_> {
        Issuer { certificate: Some(&self.root), key: &self.key }
    }

    fn authenticator(&self) -> Authenticator {
        let mut trust = Trust::nobody();
        trust.add(self.root.clone());
        Authenticator::Path(trust)
    }

    fn server_identities(&self, scenario: &Scenario) -> Result<Vec<Identity>, String> {
        let wanted = &scenario.certificates;
        if !(1..=MOST_NAMES).contains(&wanted.names.len()) || wanted.names.iter().any(|name| name.len() > 255) {
            return Err(format!("it needs 1 to {MOST_NAMES} names of at most 255 bytes"));
        }
        if (1..wanted.server.len()).any(|index| wanted.server[..index].contains(&wanted.server[index])) {
            return Err("a kind of key is listed twice".to_owned());
        }
        let hosts = wanted.names.iter().map(|name| alternative_name(name)).collect::<Result<Vec<_>, _>>()?;
        let make = |&kind: &LabKey| {
            let key = key_for("server", kind)?;
            let (issuer, period) = match wanted.state {
                CertificateState::Valid => (self.issuer(), VALID),
                CertificateState::Expired => (self.issuer(), EXPIRED),
                CertificateState::SelfSigned => (Issuer { certificate: None, key: &key }, VALID),
            };
            Identity::new(vec![issue(issuer, &key, "CN=Lab Server", &hosts, Role::Server, period)?], key)
        };
        wanted.server.iter().map(make).collect()
    }

    fn client_identity(&self, kind: LabKey) -> Result<Identity, String> {
        let key = key_for("client", kind)?;
        Identity::new(vec![issue(self.issuer(), &key, "CN=Lab Client", &[], Role::Client, VALID)?], key)
    }
}

impl Setup {
    /// On failure, the first fault of each side that has one.
    pub fn new(scenario: &Scenario) -> Result<Self, Vec<SetupFault>> {
        let unmade =
            |why| ConfigError { field: "certificates", message: format!("The certificate cannot be made: {why}.") };
        let fault = |side, ConfigError { field, message }| SetupFault { side, field, message };
        let authority = Authority::new().map_err(|why| vec![fault(Side::Server, unmade(why))])?;
        let identities = authority.server_identities(scenario);
        let authenticator = match scenario.certificates.trust {
            LabTrust::LabRoot => authority.authenticator(),
            LabTrust::Mozilla => Authenticator::Path(Trust::default()),
            LabTrust::Fingerprint => {
                let pin = |identity: &Identity| Fingerprint::parse(&hex(identity.leaf().fingerprint())).ok();
                Authenticator::Fingerprint(identities.iter().flatten().filter_map(pin).collect())
            }
        };
        let own = scenario.certificates.client.map(|kind| authority.client_identity(kind)).transpose();
        let client = own.map_err(unmade).and_then(|own| ClientConfig::new(scenario.client.clone(), authenticator, own));
        let server = identities.map_err(unmade).and_then(|identities| {
            let credentials =
                ServerCredentials { identities, authenticator: Some(authority.authenticator()), own_field: None };
            ServerConfig::new(scenario.server.clone(), credentials)
        });
        match (client, server) {
            (Ok(client), Ok(server)) => Ok(Self { client, server, root: authority.root }),
            (client, server) => {
                let errors = Side::BOTH.into_iter().zip([client.err(), server.err()]);
                Err(errors.filter_map(|(side, error)| Some(fault(side, error?))).collect())
            }
        }
    }
}
