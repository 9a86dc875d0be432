//! Counts the flows that are not TCP, so that QUIC and DTLS are never dropped in silence.

use crate::limits;
use crate::packet::{Datagram, UDP};
use std::collections::BTreeMap;
use std::net::SocketAddr;

/// In rising order of evidence: a flow has the highest kind of any of its packets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Kind {
    Other,
    /// A short header on the HTTPS port, which is all that a capture begun in mid-connection shows.
    LikelyQuic,
    Dtls,
    Quic,
}

#[derive(Default)]
pub(crate) struct DatagramFlows {
    kinds: BTreeMap<(u8, SocketAddr, SocketAddr), Kind>,
    pub quic: u64,
    pub dtls: u64,
    pub other: u64,
}

impl DatagramFlows {
    pub fn count(&mut self, datagram: &Datagram<'_>) {
        let Datagram { protocol, from, to, .. } = *datagram;
        let key = (protocol, from.min(to), from.max(to));
        let kind = classify(datagram);
        match self.kinds.get(&key) {
            Some(&known) if known >= kind => return,
            Some(&known) => *self.tally(known) -= 1,
            None if self.kinds.len() == limits::DATAGRAM_FLOWS => self.kinds.clear(),
            None => {}
        }
        self.kinds.insert(key, kind);
        *self.tally(kind) += 1;
    }

    fn tally(&mut self, kind: Kind) -> &mut u64 {
        match kind {
            Kind::Other => &mut self.other,
            Kind::Dtls => &mut self.dtls,
            Kind::Quic | Kind::LikelyQuic => &mut self.quic,
        }
    }
}

fn classify(datagram: &Datagram<'_>) -> Kind {
    let on_https_port = datagram.from.port() == 443 || datagram.to.port() == 443;
    match *datagram.payload {
        _ if datagram.protocol != UDP => Kind::Other,
        // A content type, a version, and an epoch below 256.
        [20..=26, 0xfe, 0xff | 0xfd, 0, _, _, _, _, _, _, _, _, _, ..] => Kind::Dtls,
        // OpenSSL's and Cisco's version from before the RFC.
        [20..=23, 1, 0, 0, 0 | 1, 0, 0, _, _, _, _, _, _, ..] if !is_name_service(datagram) => Kind::Dtls,
        [0x80..=0xff, a, b, c, d, 0..=20, ..] if is_quic_version([a, b, c, d]) && !is_name_service(datagram) => {
            Kind::Quic
        }
        // Google's first QUIC: flags, a connection id, and a version such as Q035.
        [_, _, _, _, _, _, _, _, _, b'Q', b'0', b'0'..=b'9', b'0'..=b'9', ..] => Kind::Quic,
        [0x40..=0x7f, ..] if on_https_port => Kind::LikelyQuic,
        _ => Kind::Other,
    }
}

/// Versions 1 and 2, the IETF drafts, and those of Facebook and Google.
fn is_quic_version(version: [u8; 4]) -> bool {
    matches!(
        version,
        [0, 0, 0, 1]
            | [0x6b, 0x33, 0x43, 0xcf]
            | [0xff, 0, 0, 1..=34]
            | [0xfa, 0xce, 0xb0, _]
            | [b'Q' | b'T', b'0', b'0'..=b'9', b'0'..=b'9']
    )
}

/// A DNS header, with its random id and small counts, can pass for other headers.
fn is_name_service(datagram: &Datagram<'_>) -> bool {
    [datagram.from, datagram.to].iter().any(|end| matches!(end.port(), 53 | 137 | 5353 | 5355))
}
