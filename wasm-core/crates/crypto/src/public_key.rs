//! Public keys, and which verifier each signature goes to.

use crate::integer::bit_len;
use crate::{Curve, Generator, HashAlg, dsa, ec, meter, rsa_public};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum KeyFamily {
    Rsa,
    Dsa,
    Ec,
    Ed25519,
    Ed448,
    Dh,
    Unknown,
}

/// Integers are big-endian, without leading zeros.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum PublicKey {
    /// `pss_only` marks an id-RSASSA-PSS key. Verification ignores it: which scheme a key may use is a protocol rule.
    Rsa {
        modulus: Vec<u8>,
        exponent: Vec<u8>,
        pss_only: bool,
    },
    /// `p`, `q` and `g` are empty when the certificate inherits them from its issuer.
    Dsa {
        p: Vec<u8>,
        q: Vec<u8>,
        g: Vec<u8>,
        y: Vec<u8>,
    },
    Ecdsa {
        curve: Curve,
        point: Vec<u8>,
    },
    Ed25519(Vec<u8>),
    /// A key that can be named but not used.
    Other {
        family: KeyFamily,
        name: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum SignatureAlg {
    RsaPkcs1(HashAlg),
    /// With MGF1 over the same hash and a salt as long as the hash, as TLS requires.
    RsaPss(HashAlg),
    Dsa(HashAlg),
    Ecdsa(HashAlg),
    Ed25519,
}

impl SignatureAlg {
    pub const fn key_family(self) -> KeyFamily {
        match self {
            Self::RsaPkcs1(_) | Self::RsaPss(_) => KeyFamily::Rsa,
            Self::Dsa(_) => KeyFamily::Dsa,
            Self::Ecdsa(_) => KeyFamily::Ec,
            Self::Ed25519 => KeyFamily::Ed25519,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verification {
    Valid,
    Invalid,
    /// Nothing is known about the signature. The reason is a clause, such as "the key is on an unsupported curve".
    Unsupported(&'static str),
}

impl Verification {
    pub(crate) fn valid_if(holds: bool) -> Self {
        if holds { Self::Valid } else { Self::Invalid }
    }
}

impl PublicKey {
    pub fn family(&self) -> KeyFamily {
        match self {
            Self::Rsa { .. } => KeyFamily::Rsa,
            Self::Dsa { .. } => KeyFamily::Dsa,
            Self::Ecdsa { .. } => KeyFamily::Ec,
            Self::Ed25519(_) => KeyFamily::Ed25519,
            Self::Other { family, .. } => *family,
        }
    }

    /// The size by which such keys are usually quoted.
    pub fn bits(&self) -> Option<usize> {
        match self {
            Self::Rsa { modulus, .. } => Some(bit_len(modulus)),
            Self::Dsa { p, .. } => Some(bit_len(p)).filter(|&bits| bits > 0),
            Self::Ecdsa { curve, .. } => Some(curve.bits()),
            Self::Ed25519(_) => Some(256),
            Self::Other { .. } => None,
        }
    }

    /// What one verification costs, where a key of any usual size costs 1.
    pub fn verification_cost(&self) -> usize {
        let (modulus, exponent_bits) = match self {
            Self::Rsa { modulus, exponent, .. } => (modulus, bit_len(exponent)),
            Self::Dsa { p, q, .. } => (p, 2 * bit_len(q)),
            _ => return 1,
        };
        ((bit_len(modulus) as u64).saturating_pow(2).saturating_mul(exponent_bits as u64) >> 31).clamp(1, 1 << 20)
            as usize
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Rsa { modulus, pss_only: false, .. } => format!("RSA {}", bit_len(modulus)),
            Self::Rsa { modulus, pss_only: true, .. } => format!("RSA-PSS {}", bit_len(modulus)),
            Self::Dsa { p, .. } if p.is_empty() => "DSA with inherited parameters".to_owned(),
            Self::Dsa { p, .. } => format!("DSA {}", bit_len(p)),
            Self::Ecdsa { curve, .. } => format!("ECDSA {}", curve.name()),
            Self::Ed25519(_) => "Ed25519".to_owned(),
            Self::Other { name, .. } => name.clone(),
        }
    }

    /// As the meter counts it.
    pub fn metered_name(&self) -> String {
        match self {
            Self::Rsa { modulus, .. } => format!("RSA-{}", bit_len(modulus)),
            Self::Ecdsa { curve, .. } => curve.name().to_owned(),
            _ => self.describe(),
        }
    }

    pub fn verify(&self, alg: SignatureAlg, message: &[u8], signature: &[u8]) -> Verification {
        let _whole = meter::count_whole("verify", &|| self.metered_name());
        match (self, alg) {
            (Self::Rsa { modulus, exponent, .. }, SignatureAlg::RsaPkcs1(hash)) => {
                rsa_public::Key::new(modulus, exponent).verify_pkcs1(hash, message, signature)
            }
            (Self::Rsa { modulus, exponent, .. }, SignatureAlg::RsaPss(hash)) => {
                rsa_public::Key::new(modulus, exponent).verify_pss(hash, hash.size(), message, signature)
            }
            (Self::Dsa { p, q, g, y }, SignatureAlg::Dsa(hash)) => {
                dsa::Key { p, q, g, y }.verify(&hash.digest(&[message]), signature)
            }
            (Self::Ecdsa { curve, point }, SignatureAlg::Ecdsa(hash)) => {
                Verification::valid_if(ec::verify(*curve, point, hash, message, signature))
            }
            (Self::Ed25519(key), SignatureAlg::Ed25519) => {
                let key = ring::signature::UnparsedPublicKey::new(&ring::signature::ED25519, key);
                Verification::valid_if(key.verify(message, signature).is_ok())
            }
            (Self::Other { family, .. }, _) if *family == alg.key_family() || *family == KeyFamily::Unknown => {
                unsupported(*family)
            }
            _ => Verification::Invalid,
        }
    }

    /// RSAES-PKCS1-v1_5. `None` for a key that cannot encrypt this.
    pub fn encrypt(&self, message: &[u8], generator: &mut Generator) -> Option<Vec<u8>> {
        let _whole = meter::count_whole("encrypt", &|| self.metered_name());
        let Self::Rsa { modulus, exponent, pss_only: false } = self else { return None };
        rsa_public::Key::new(modulus, exponent).encrypt(message, generator)
    }

    /// PSS as certificates use it, with a salt of any stated length.
    pub fn verify_pss(&self, hash: HashAlg, salt_len: usize, message: &[u8], signature: &[u8]) -> Verification {
        let _whole = meter::count_whole("verify", &|| self.metered_name());
        let Self::Rsa { modulus, exponent, .. } = self else { return Verification::Invalid };
        rsa_public::Key::new(modulus, exponent).verify_pss(hash, salt_len, message, signature)
    }

    /// Verifies as TLS did before 1.2: RSA signs the bare MD5 and SHA-1 digests, DSA and ECDSA a SHA-1 digest.
    pub fn verify_digest(&self, digest: &[u8], signature: &[u8]) -> Verification {
        let _whole = meter::count_whole("verify", &|| self.metered_name());
        match self {
            Self::Rsa { modulus, exponent, .. } => {
                rsa_public::Key::new(modulus, exponent).verify_bare(digest, signature)
            }
            Self::Dsa { p, q, g, y } => dsa::Key { p, q, g, y }.verify_der_or_bare(digest, signature),
            Self::Ecdsa { curve, point } => Verification::valid_if(ec::verify_digest(*curve, point, digest, signature)),
            Self::Ed25519(_) => Verification::Unsupported("Ed25519 signs a whole message, not a digest"),
            Self::Other { family: KeyFamily::Dh, .. } => Verification::Invalid,
            Self::Other { family, .. } => unsupported(*family),
        }
    }
}

fn unsupported(family: KeyFamily) -> Verification {
    Verification::Unsupported(match family {
        KeyFamily::Ec => "the key is on an unsupported curve",
        _ => "the key is of an unsupported type",
    })
}
