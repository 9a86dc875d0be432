//! Checks on key shares and key exchange messages, and premaster secrets from RSA keys.

use super::negotiation::Credential;
use super::{Session, World, policy};
use crate::checks::Checks;
use crate::codes::{curve_of, extension as ext, group, is_grease, key_share_sizes, point_format};
use crate::message::{ClientKeyExchange, Extensions, KeyShare, Params, ServerKeyExchange};
use crate::rules::Rule;
use crate::schedule::legacy::MASTER_SECRET_LEN;
use crate::secrets::{Label, unpadded};
use crypto::PublicKey;
use crypto::without_leading_zeros;
use wire::At;
use wire::Side::{self, Client, Server};

pub(super) fn check_share(sender: Side, share: &KeyShare, checks: &mut Checks) {
    let Some((clients, servers)) = key_share_sizes(share.group.value) else { return };
    let (size, name) = (if sender == Client { clients } else { servers }, || group::name(share.group.value));
    if share.key.len() != size {
        let why = format!("The {sender}'s {} share has {} bytes instead of {size}.", name(), share.key.len());
        return checks.fail(Rule::KeyShareValue, &share.key.at, why);
    }
    let is_valid = match curve_of(share.group.value) {
        Some(curve) => share.key[0] == 4 && crypto::point_is_on_curve(curve, &share.key),
        None => !matches!(without_leading_zeros(&share.key), [] | [1]),
    };
    checks.require(Rule::KeyShareValue, is_valid, &share.key.at, || {
        format!("The {sender}'s share is not a valid {} value.", name())
    });
}

/// Up to TLS 1.2, points on the NIST curves may also be compressed.
fn check_point(sender: Side, code: u16, point: &At<Vec<u8>>, peers: Option<&Extensions>, checks: &mut Checks) {
    let formats = peers.and_then(|extensions| extensions.codes(ext::EC_POINT_FORMATS));
    if let Some(formats) = formats.filter(|_| curve_of(code).is_some() && matches!(point[0], 2 | 3)) {
        checks.require(Rule::PointFormats, formats.contains(&point_format::COMPRESSED_PRIME.into()), &point.at, || {
            format!("The {sender}'s point is compressed, which the {} does not support.", sender.peer())
        });
    }
    match curve_of(code) {
        Some(curve) if matches!(point[0], 2..=4) => {
            checks.require(Rule::KeyShareValue, crypto::point_is_on_curve(curve, point), &point.at, || {
                format!("The {sender}'s point is not on {}.", group::name(code))
            });
        }
        _ if curve_of(code).is_some() || matches!(code, group::X25519 | group::X448) => {
            check_share(sender, &KeyShare { group: At { value: code, at: 0..0 }, key: point.clone() }, checks);
        }
        _ => {}
    }
}

impl Session {
    pub(super) fn on_server_key_exchange(&mut self, exchange: &ServerKeyExchange, bytes: &[u8], checks: &mut Checks) {
        match &exchange.params {
            Params::Ecdh { group: code, point } => {
                if let Some(offered) =
                    self.shake.offer().and_then(|offer| offer.extensions.codes(ext::SUPPORTED_GROUPS))
                {
                    checks.require(
                        Rule::GroupNotOffered,
                        offered.contains(code) && !is_grease(code.value),
                        &code.at,
                        || format!("The server uses {}, which the client did not offer.", group::name(code.value)),
                    );
                }
                check_point(Server, code.value, point, self.shake.offer().map(|offer| &offer.extensions), checks);
                policy::judge_curve(code, checks);
                self.agreed.group = self.agreed.group.or((self.renegotiations == 0).then_some(code.value));
            }
            Params::Dh { prime, public, .. } => {
                policy::judge_prime(prime, checks);
                policy::judge_dh_value(Server, prime, public, checks);
            }
            Params::Unread if self.shake.suite.is_none_or(|suite| !suite.is_anonymous()) => {
                checks.skip(Rule::KeyExchangeSignature, "this kind of key exchange is not taken apart");
            }
            Params::Rsa { .. } | Params::Plain | Params::Unread => {}
        }
        self.shake.server_params = Some(exchange.params.clone());
        let Some(signature) = &exchange.signature else { return };
        let (Some(client), Some(server)) = (&self.shake.client_hello, &self.shake.server_hello) else {
            return checks.skip(Rule::KeyExchangeSignature, "it covers the client's random, which was not seen");
        };
        let signed = [&client.random[..], &server.random, &bytes[exchange.signed.clone()]].concat();
        let doubt = self.shake.offer_in_doubt.then_some("the hellos were not all seen");
        self.check_signature(Rule::KeyExchangeSignature, Server, signature, &signed, doubt, checks);
    }

    pub(super) fn on_client_key_exchange(&mut self, exchange: &ClientKeyExchange, world: &mut World) {
        match (exchange, &self.shake.server_params) {
            (ClientKeyExchange::Point(point), Some(Params::Ecdh { group, .. })) => {
                check_point(Client, group.value, point, self.shake.answers().next(), world.checks)
            }
            (ClientKeyExchange::DhPublic(public), Some(Params::Dh { prime, .. })) => {
                policy::judge_dh_value(Client, prime, public, world.checks)
            }
            (ClientKeyExchange::EncryptedPremaster(sealed), _) => self.recover_premaster(sealed, world),
            _ => {}
        }
    }

    /// The modulus that the premaster secret is encrypted to, if it was seen.
    pub(super) fn transport_modulus(&self) -> Option<&[u8]> {
        match (&self.shake.server_params, &self.shake.credentials.server) {
            (Some(Params::Rsa { modulus }), _) | (_, Credential::Key(PublicKey::Rsa { modulus, .. })) => {
                Some(without_leading_zeros(modulus))
            }
            _ => None,
        }
    }

    fn recover_premaster(&mut self, sealed: &At<Vec<u8>>, world: &mut World) {
        let modulus = self.transport_modulus();
        let fitting =
            world.secrets.rsa_keys().iter().filter(|key| modulus.is_none_or(|modulus| modulus == key.modulus()));
        let decrypted =
            fitting.filter_map(|key| key.decrypt_pkcs1(sealed)).find(|secret| secret.len() == MASTER_SECRET_LEN);
        match (&decrypted, self.shake.offer()) {
            (Some(secret), Some(offer)) => {
                world.checks.require(
                    Rule::PremasterVersion,
                    secret[..2] == offer.version.0.to_be_bytes(),
                    &sealed.at,
                    || {
                        format!(
                            "The client's premaster secret starts with {:02x}{:02x}, but its hello offered {}.",
                            secret[0], secret[1], offer.version.value
                        )
                    },
                );
            }
            _ => world.checks.unobservable(Rule::PremasterVersion, "it needs the server's private key"),
        }
        let logged = world.secrets.logged(Label::RsaPremaster, sealed.get(..8).unwrap_or_default());
        let logged = logged
            .iter()
            .filter_map(|secret| unpadded(secret, MASTER_SECRET_LEN))
            .map(|secret| (secret.to_vec(), "the key log"));
        self.shake.premasters = decrypted
            .map(|secret| (secret, "ClientKeyExchange, decrypted with the RSA key"))
            .into_iter()
            .chain(logged)
            .collect();
    }
}
