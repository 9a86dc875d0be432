//! Why an operation did not go ahead. The codes that begin with M are the misuses of the paper's Table 9.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Refusal {
    pub code: &'static str,
    pub message: String,
}

#[derive(Debug)]
pub enum Halt {
    Refused(Refusal),
    /// The host must do this with WebCrypto, and then make the same call again with the answer.
    Wants(serde_json::Value),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl Refusal {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new("usage", message)
    }

    /// The same for every cause, so that it cannot serve as a padding oracle.
    pub(crate) fn decryption() -> Self {
        Self::new("decryption", "Decryption failed: the key is wrong, or the ciphertext was changed.")
    }

    pub(crate) fn short_key(name: &str, size: u32, sizes: &str) -> Self {
        let why = "A short key can be found by search or by mathematics, and NIST asks for 112 bits of strength.";
        Self::new("M1K", format!("A key of {size} bits is refused for {name}. {why} Choose {sizes}."))
    }

    pub(crate) fn constant_key(found: &str) -> Self {
        let why = "A key that stands in the source is known to all who can read the program, and never changes.";
        Self::new(
            "M2K",
            format!("A key was expected, but this is {found}. {why} Keys come from keygen, agree and derive."),
        )
    }

    pub(crate) fn ecb() -> Self {
        let why = "It encrypts equal blocks to equal blocks, so the plaintext's pattern shows through.";
        Self::new("M1S", format!("ECB is refused. {why} Use GCM."))
    }

    pub(crate) fn chosen_iv() -> Self {
        let why = "One that repeats or can be predicted reveals plaintext, and in GCM also allows forgery.";
        Self::new("M2S", format!("An IV cannot be chosen. {why} Each encryption draws its own, and sends it along."))
    }

    pub(crate) fn obsolete_cipher(name: &str) -> Self {
        let why = "DES's key can be searched in hours, RC2 falls to related keys, and RC4's output is biased.";
        Self::new("M3S", format!("{name} is obsolete, and refused. {why} Use AES or ChaCha20."))
    }

    pub(crate) fn chosen_padding() -> Self {
        let why =
            "Without padding, equal messages look equal. With PKCS#1 v1.5, error messages let an attacker decrypt.";
        Self::new("M1A", format!("The padding cannot be chosen: RSA always encrypts with OAEP. {why}"))
    }

    pub(crate) fn obsolete_hash(name: &str) -> Self {
        let why = "Two inputs with the same hash can be made, so a signature on one also holds for the other.";
        Self::new("M1H", format!("{name} is obsolete, and refused. {why} Use SHA256."))
    }
}
