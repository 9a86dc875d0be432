//! The TLS 1.3 key schedule, RFC 8446 section 7.

use super::TrafficKeys;
use crate::suite::{Bulk, Cipher};
use crypto::{HashAlg, Hmac};
use wire::Writer;

pub fn expand_label(hash: HashAlg, secret: &[u8], label: &str, context: &[u8], length: usize) -> Vec<u8> {
    expand_keyed(&Hmac::new(hash, secret), label, context, length)
}

fn expand_keyed(secret: &Hmac, label: &str, context: &[u8], length: usize) -> Vec<u8> {
    const PREFIX: &[u8] = b"tls13 ";
    let info = Writer::new().uint(2, length as u64).uint(1, (PREFIX.len() + label.len()) as u64);
    secret.expand(&info.bytes(PREFIX).bytes(label.as_bytes()).opaque(1, context).finish(), length)
}

pub fn derive_secret(hash: HashAlg, secret: &[u8], label: &str, transcript: &[u8]) -> Vec<u8> {
    expand_label(hash, secret, label, &hash.digest(&[transcript]), hash.size())
}

pub fn early_secret(hash: HashAlg, psk: &[u8]) -> Vec<u8> {
    hash.hkdf_extract(&vec![0; hash.size()], psk)
}

/// The next secret of the chain (early, handshake, master), mixing in a shared secret if there is one.
pub fn next_secret(hash: HashAlg, previous: &[u8], shared: Option<&[u8]>) -> Vec<u8> {
    hash.hkdf_extract(&derive_secret(hash, previous, "derived", &[]), shared.unwrap_or(&vec![0; hash.size()]))
}

pub fn updated_secret(hash: HashAlg, secret: &[u8]) -> Vec<u8> {
    expand_label(hash, secret, "traffic upd", &[], hash.size())
}

pub fn finished_key(hash: HashAlg, secret: &[u8]) -> Vec<u8> {
    expand_label(hash, secret, "finished", &[], hash.size())
}

pub fn verify_data(hash: HashAlg, secret: &[u8], transcript_hash: &[u8]) -> Vec<u8> {
    hash.hmac(&finished_key(hash, secret), &[transcript_hash])
}

pub(crate) fn traffic_keys(hash: HashAlg, bulk: Bulk, secret: &[u8]) -> TrafficKeys {
    let iv_len = if bulk.cipher == Cipher::IntegrityOnly { hash.size() } else { 12 };
    let secret = Hmac::new(hash, secret);
    TrafficKeys {
        key: expand_keyed(&secret, "key", &[], bulk.key_len),
        iv: expand_keyed(&secret, "iv", &[], iv_len),
        mac_key: Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Suite;
    use wire::text::{from_hex, hex};

    /// Values from RFC 8448 section 3.
    #[test]
    fn matches_the_published_handshake() {
        let hash = HashAlg::Sha256;
        let early = early_secret(hash, &[0; 32]);
        assert_eq!(hex(&early), "33ad0a1c607ec03b09e6cd9893680ce210adf300aa1f2660e1b22e10f170f92a");
        let shared = from_hex(b"8bd4054fb55b9d63fdfbacf9f04b9f0d35e6d63f537563efd46272900f89492d").unwrap();
        let handshake = next_secret(hash, &early, Some(&shared));
        assert_eq!(hex(&handshake), "1dc826e93606aa6fdc0aadc12f741b01046aa6b99f691ed221a9f0ca043fbeac");
        let master = next_secret(hash, &handshake, None);
        assert_eq!(hex(&master), "18df06843d13a08bf2a449844c5f8a478001bc4d4c627984d5a41da8d0402919");

        let server = from_hex(b"b67b7d690cc16c4e75e54213cb2d37b4e9c912bcded9105d42befd59d391ad38").unwrap();
        let keys = traffic_keys(hash, Suite::find(0x1301).unwrap().bulk.unwrap(), &server);
        assert_eq!(hex(&keys.key), "3fce516009c21727d0f2e4e86ee403bc");
        assert_eq!(hex(&keys.iv), "5d313eb2671276ee13000b30");
        assert_eq!(
            hex(&finished_key(hash, &server)),
            "008d3b66f816ea559f96b537e885c31fc068bf492c652f01f288a1d8cdc19fc8"
        );
    }
}
