//! What an AlgorithmIdentifier means for a signature, and checking one.

use asn1::{Any, Asn1, Bits, ObjectId, Rules};
use crypto::{HashAlg, KeyFamily, PublicKey, SignatureAlg, Verification};

use crate::syntax::{AlgorithmIdentifier, InnerAlgorithm, PssParameters};

/// Where two names mean one algorithm, the first is the one to write.
const SIGNATURES: &[(&str, SignatureAlg)] = {
    use {HashAlg::*, SignatureAlg::*};
    &[
        ("md5WithRSAEncryption", RsaPkcs1(Md5)),
        ("md5WithRSA", RsaPkcs1(Md5)),
        ("sha1WithRSAEncryption", RsaPkcs1(Sha1)),
        ("sha1WithRSA", RsaPkcs1(Sha1)),
        ("sha224WithRSAEncryption", RsaPkcs1(Sha224)),
        ("sha256WithRSAEncryption", RsaPkcs1(Sha256)),
        ("sha384WithRSAEncryption", RsaPkcs1(Sha384)),
        ("sha512WithRSAEncryption", RsaPkcs1(Sha512)),
        ("dsa-with-SHA1", Dsa(Sha1)),
        ("dsaWithSHA1-old", Dsa(Sha1)),
        ("dsa-with-SHA224", Dsa(Sha224)),
        ("dsa-with-SHA256", Dsa(Sha256)),
        ("dsa-with-SHA384", Dsa(Sha384)),
        ("dsa-with-SHA512", Dsa(Sha512)),
        ("ecdsa-with-SHA1", Ecdsa(Sha1)),
        ("ecdsa-with-SHA224", Ecdsa(Sha224)),
        ("ecdsa-with-SHA256", Ecdsa(Sha256)),
        ("ecdsa-with-SHA384", Ecdsa(Sha384)),
        ("ecdsa-with-SHA512", Ecdsa(Sha512)),
        ("Ed25519", Ed25519),
    ]
};

/// The hash with this name, alone or in HMAC.
pub(crate) fn hash_named(name: &str) -> Option<HashAlg> {
    Some(match name {
        "md5" | "hmacWithMD5" => HashAlg::Md5,
        "sha1" | "hmacWithSHA1" => HashAlg::Sha1,
        "sha224" | "hmacWithSHA224" => HashAlg::Sha224,
        "sha256" | "hmacWithSHA256" => HashAlg::Sha256,
        "sha384" | "hmacWithSHA384" => HashAlg::Sha384,
        "sha512" | "hmacWithSHA512" => HashAlg::Sha512,
        _ => return None,
    })
}

impl AlgorithmIdentifier {
    pub fn of_signature(alg: SignatureAlg) -> Option<Self> {
        let (name, _) = SIGNATURES.iter().find(|(_, known)| *known == alg)?;
        let parameters = matches!(alg, SignatureAlg::RsaPkcs1(_)).then(|| Any::new(().to_der()));
        Some(Self { id: ObjectId::named(name), parameters })
    }

    /// The hash that it signs with.
    pub fn hash(&self) -> Option<HashAlg> {
        use SignatureAlg::*;
        match self.plain_signature() {
            Some(RsaPkcs1(hash) | RsaPss(hash) | Dsa(hash) | Ecdsa(hash)) => Some(hash),
            _ => Some(self.pss()?.0),
        }
    }

    /// The kind of key that makes such signatures.
    pub(crate) fn key_family(&self) -> Option<KeyFamily> {
        self.plain_signature().map(SignatureAlg::key_family).or(self.pss().map(|_| KeyFamily::Rsa))
    }

    /// RFC 4055 section 3.3: a PSS key may fix the hash and the least salt.
    pub(crate) fn is_within(&self, of_key: &Self) -> bool {
        let is_limited = of_key.id.name() == "RSASSA-PSS" && of_key.parameters.is_some();
        !is_limited || self.pss().zip(of_key.pss()).is_some_and(|(used, fixed)| used.0 == fixed.0 && used.1 >= fixed.1)
    }

    fn plain_signature(&self) -> Option<SignatureAlg> {
        SIGNATURES.iter().find(|(name, _)| *name == self.id.name()).map(|(_, alg)| *alg)
    }

    /// The hash and the salt's length, for RSASSA-PSS whose mask is MGF1 with that same hash.
    fn pss(&self) -> Option<(HashAlg, usize)> {
        let parameters = self.parameters.as_ref().filter(|_| self.id.name() == "RSASSA-PSS")?;
        let PssParameters { hash, mask, salt_length, trailer } = parameters.parse(Rules::Ber).ok()?;
        let hash = hash.map_or(Some(HashAlg::Sha1), |hash| hash_named(hash.id.name()))?;
        let mask_hash = mask.map_or(Some(HashAlg::Sha1), |mask| {
            let inner: InnerAlgorithm = mask.parameters.filter(|_| mask.id.name() == "mgf1")?.parse(Rules::Ber).ok()?;
            hash_named(inner.id.name())
        })?;
        (hash == mask_hash && trailer.unwrap_or(1) == 1).then_some((hash, salt_length.unwrap_or(20).try_into().ok()?))
    }
}

#[derive(Clone, Copy)]
pub struct Signature<'a> {
    pub signed: &'a [u8],
    pub algorithm: &'a AlgorithmIdentifier,
    pub value: &'a Bits,
}

impl Signature<'_> {
    pub fn verify(&self, key: &PublicKey) -> Verification {
        let has_settings = self.algorithm.parameters.as_ref().is_some_and(|parameters| parameters.der != ().to_der());
        match (self.algorithm.plain_signature(), self.algorithm.pss()) {
            _ if self.value.unused_bits != 0 => Verification::Invalid,
            (Some(_), _) if has_settings || matches!(key, PublicKey::Rsa { pss_only: true, .. }) => {
                Verification::Invalid
            }
            (Some(alg), _) => key.verify(alg, self.signed, &self.value.bytes),
            (None, Some((hash, salt_length))) => key.verify_pss(hash, salt_length, self.signed, &self.value.bytes),
            (None, None) => Verification::Unsupported("its algorithm is not supported"),
        }
    }
}
