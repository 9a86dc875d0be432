//! Says why a connection's records cannot be read, and what would help.

use super::Session;
use crate::codes::extension as ext;
use crate::message::Params;
use crate::report::Hindrance;
use crate::secrets::{Label, Secrets};
use crate::suite::{KeyExchange, Suite};
use wire::Reason;

const GET_A_LOG: &str = "Set SSLKEYLOGFILE for the client or the server while capturing, and add that file.";

impl Session {
    pub fn why_unfollowed(&self) -> Hindrance {
        let message = match self.version.filter(|version| !version.is_followed()) {
            Some(version) => format!("The version, {version}, is not one that can be judged or decrypted."),
            None => "The server's hello does not lead to a handshake that can be followed.".to_owned(),
        };
        Hindrance::new(Reason::Unsupported, message)
    }

    pub fn why_no_scheme(&self) -> Hindrance {
        match (&self.shake.client_hello, self.shake.server_hello.as_ref().and_then(|hello| hello.suite.as_ref())) {
            (Some(_), Some(suite)) => {
                Hindrance::new(Reason::Unsupported, format!("{} cannot be decrypted.", Suite::name_of(suite.value)))
            }
            (None, None) => Hindrance::new(
                Reason::NoHandshake,
                "The handshake is not in the capture. Start capturing before the connection opens.",
            ),
            (hello, _) => {
                let name = if hello.is_some() { "ServerHello" } else { "ClientHello" };
                Hindrance::new(
                    Reason::CaptureGap,
                    format!(
                        "The {name} is not in the capture, and the keys depend on it. Capture both directions in full."
                    ),
                )
            }
        }
    }

    pub(super) fn why_no_secret(&self, label: Label, secrets: &Secrets) -> Hindrance {
        let random = self.shake.client_hello.as_ref().map_or(&[][..], |hello| &hello.random);
        let has_temporary_key = matches!(self.shake.server_params, Some(Params::Rsa { .. }));
        let exchange = self.shake.key_exchange();
        let is_ephemeral = match self.is_tls13() {
            true => self.shake.agreed(ext::KEY_SHARE),
            false => {
                has_temporary_key
                    || matches!(
                        exchange,
                        KeyExchange::Dhe
                            | KeyExchange::Ecdhe
                            | KeyExchange::DhePsk
                            | KeyExchange::EcdhePsk
                            | KeyExchange::Srp
                    )
            }
        };
        let name = label.name();
        let (reason, message) = match () {
            _ if secrets.is_empty() && exchange == KeyExchange::Rsa => (
                Reason::NoSecrets,
                format!(
                    "No secrets were given. The server's RSA private key would open this connection, and so would a key log. {GET_A_LOG}"
                ),
            ),
            _ if secrets.is_empty() => (Reason::NoSecrets, format!("No secrets were given. {GET_A_LOG}")),
            _ if !secrets.logged(label, random).is_empty() => (
                Reason::WrongSecret,
                format!("The key log's {name} has the wrong length for this cipher suite. It may be cut short."),
            ),
            _ if secrets.logs_traffic_of(random) => (
                Reason::NoMatchingSecret,
                format!("The key log has this connection, but not its {name}. Use a log with every label."),
            ),
            _ if secrets.has_keylog() && self.renegotiations > 0 => (
                Reason::NoMatchingSecret,
                format!("The key log has no {name} for the renegotiation, which has a secret of its own."),
            ),
            _ if secrets.has_keylog() => {
                let ech = if self.shake.ech_may_be_accepted {
                    ", or the server accepted an encrypted ClientHello, whose random cannot be seen"
                } else {
                    ""
                };
                (
                    Reason::NoMatchingSecret,
                    format!("The key log has no {name} for this connection. It may be from another run{ech}."),
                )
            }
            _ if is_ephemeral => (
                Reason::ForwardSecrecy,
                format!(
                    "This connection has forward secrecy: its keys come from an ephemeral exchange, so no long-term key can open it. {GET_A_LOG}"
                ),
            ),
            _ if self.shake.resumed == Some(true) => (
                Reason::NoMatchingSecret,
                format!(
                    "This connection resumes a session whose full handshake could not be read in this capture. {GET_A_LOG}"
                ),
            ),
            _ if self.shake.missed.client
                && self.shake.transcript.after_client_key_exchange.is_none()
                && exchange == KeyExchange::Rsa =>
            {
                (
                    Reason::CaptureGap,
                    format!("The ClientKeyExchange is not in the capture, so a private key cannot help. {GET_A_LOG}"),
                )
            }
            _ if exchange == KeyExchange::Rsa
                && secrets.rsa_keys().iter().any(|key| Some(key.modulus()) == self.transport_modulus()) =>
            {
                (
                    Reason::WrongSecret,
                    "The private key fits the certificate, but the ClientKeyExchange does not decrypt under it."
                        .to_owned(),
                )
            }
            _ if exchange == KeyExchange::Rsa => (
                Reason::NoMatchingSecret,
                "No private key that was given belongs to the server's certificate.".to_owned(),
            ),
            _ => (
                Reason::NoMatchingSecret,
                format!("None of the given secrets applies to this key exchange. {GET_A_LOG}"),
            ),
        };
        Hindrance::new(reason, message)
    }
}
