//! Everything that may open a connection: key logs, RSA keys, pre-shared keys, and sessions seen earlier. The roots
//! that the user trusts travel with them.

mod keylog;

pub(crate) use keylog::Label;
pub use keylog::{KeylogSummary, looks_like_keylog};

use crate::limits;
use crypto::{HashAlg, RsaPrivateKey};
use std::collections::{HashMap, HashSet};

/// A session that a later connection may resume.
#[derive(Clone, Debug)]
pub(crate) struct Parent {
    pub master: Vec<u8>,
    pub suite: u16,
    pub compression: u8,
    pub extended_master_secret: bool,
}

/// What the connection that issued a TLS 1.3 ticket had agreed on. Early data under the ticket is bound to it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TicketTerms {
    pub suite: u16,
    /// The server's ALPN extension.
    pub protocol: Option<Vec<u8>>,
}

/// The digest of a session id or a ticket.
pub(crate) type SessionKey = Vec<u8>;

pub(crate) fn session_key(id_or_ticket: &[u8]) -> SessionKey {
    HashAlg::Sha256.digest(&[id_or_ticket])
}

#[derive(Default)]
pub struct Secrets {
    pub trust: x509::Trust,
    logged: HashMap<(Label, Vec<u8>), Vec<Vec<u8>>>,
    has_keylog: bool,
    rsa_keys: Vec<RsaPrivateKey>,
    psks: Vec<Vec<u8>>,
    sessions: HashMap<SessionKey, Parent>,
    tickets: HashMap<SessionKey, TicketTerms>,
    /// For each hello whose early data was accepted, the random of the first server that did so.
    early_acceptances: HashMap<SessionKey, Vec<u8>>,
    /// Sessions that a connection resumed before they were known.
    sought: HashSet<SessionKey>,
}

impl Secrets {
    pub fn add_keylog(&mut self, text: &[u8]) -> KeylogSummary {
        let mut new = 0;
        let summary = keylog::parse(text, |label, id, secret| {
            let known = self.logged.entry((label, id)).or_default();
            if !known.contains(&secret) && known.len() < limits::CANDIDATE_SECRETS {
                known.push(secret);
                new += 1;
            }
        });
        self.has_keylog |= summary.entries > 0;
        KeylogSummary { new, ..summary }
    }

    pub fn add_rsa_key(&mut self, key: RsaPrivateKey) {
        self.rsa_keys.push(key);
    }

    pub fn add_psk(&mut self, psk: Vec<u8>) {
        self.psks.push(psk);
    }

    pub fn is_empty(&self) -> bool {
        !self.has_keylog && self.rsa_keys.is_empty() && self.psks.is_empty()
    }

    /// Whether some connection was judged before the session that it resumed, so that another pass would do better.
    pub fn take_late_sessions(&mut self) -> bool {
        std::mem::take(&mut self.sought).iter().any(|key| self.knows(key))
    }

    pub(crate) fn has_keylog(&self) -> bool {
        self.has_keylog
    }

    pub(crate) fn logged(&self, label: Label, id: &[u8]) -> &[Vec<u8>] {
        self.logged.get(&(label, id.to_vec())).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn rsa_keys(&self) -> &[RsaPrivateKey] {
        &self.rsa_keys
    }

    pub(crate) fn psks(&self) -> &[Vec<u8>] {
        &self.psks
    }

    pub(crate) fn session(&self, key: &SessionKey) -> Option<&Parent> {
        self.sessions.get(key)
    }

    pub(crate) fn ticket(&self, key: &SessionKey) -> Option<&TicketTerms> {
        self.tickets.get(key)
    }

    pub(crate) fn early_acceptance(&self, key: &SessionKey) -> Option<&Vec<u8>> {
        self.early_acceptances.get(key)
    }

    fn knows(&self, key: &SessionKey) -> bool {
        self.sessions.contains_key(key) || self.tickets.contains_key(key)
    }

    pub(crate) fn learn(&mut self, lessons: Lessons) {
        let unknown: Vec<_> = lessons.sought.into_iter().filter(|key| !self.knows(key)).collect();
        self.sought.extend(unknown);
        self.tickets.extend(lessons.tickets);
        self.sessions.extend(lessons.issued);
        for (key, random) in lessons.early_acceptances {
            self.early_acceptances.entry(key).or_insert(random);
        }
    }
}

/// What one connection can tell the others.
#[derive(Default)]
pub(crate) struct Lessons {
    pub issued: Vec<(SessionKey, Parent)>,
    pub tickets: Vec<(SessionKey, TicketTerms)>,
    pub early_acceptances: Vec<(SessionKey, Vec<u8>)>,
    pub sought: Vec<SessionKey>,
}

/// A secret of the wanted size, without the zeros that some tools pad it with.
pub(crate) fn unpadded(secret: &[u8], size: usize) -> Option<&[u8]> {
    let surplus = secret.len().checked_sub(size)?;
    let is_zero = |bytes: &[u8]| bytes.iter().all(|&byte| byte == 0);
    match () {
        _ if is_zero(&secret[size..]) => Some(&secret[..size]),
        _ if is_zero(&secret[..surplus]) => Some(&secret[surplus..]),
        _ => None,
    }
}
