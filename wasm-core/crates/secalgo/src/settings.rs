//! Configuration, after the paper's Table 1, and the whitelists that it is checked against.

use crate::{Refusal, Value};
use crypto::HashAlg;
use wire::text::shortened;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Aes,
    Blowfish,
    TripleDes,
    Salsa20,
    ChaCha20,
    Hmac,
    Hkdf,
    Rsa,
    Dsa,
    Ecdsa,
    Ed25519,
    Dh,
    X25519,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Gcm,
    Cbc,
    Ctr,
    Cfb,
    Eax,
    Ccm,
    Siv,
    Ocb,
}

/// Each in the order of its enum.
const SHARED: [(&str, Algorithm); 7] = [
    ("AES", Algorithm::Aes),
    ("Blowfish", Algorithm::Blowfish),
    ("3DES", Algorithm::TripleDes),
    ("Salsa20", Algorithm::Salsa20),
    ("ChaCha20", Algorithm::ChaCha20),
    ("HMAC", Algorithm::Hmac),
    ("HKDF", Algorithm::Hkdf),
];
const PUBLIC: [(&str, Algorithm); 6] = [
    ("RSA", Algorithm::Rsa),
    ("DSA", Algorithm::Dsa),
    ("ECDSA", Algorithm::Ecdsa),
    ("Ed25519", Algorithm::Ed25519),
    ("DH", Algorithm::Dh),
    ("X25519", Algorithm::X25519),
];
const MODES: [(&str, Mode); 8] = [
    ("GCM", Mode::Gcm),
    ("CBC", Mode::Cbc),
    ("CTR", Mode::Ctr),
    ("CFB", Mode::Cfb),
    ("EAX", Mode::Eax),
    ("CCM", Mode::Ccm),
    ("SIV", Mode::Siv),
    ("OCB", Mode::Ocb),
];
const HASHES: [(&str, HashAlg); 4] = [
    ("SHA224", HashAlg::Sha224),
    ("SHA256", HashAlg::Sha256),
    ("SHA384", HashAlg::Sha384),
    ("SHA512", HashAlg::Sha512),
];
const SIGN_MODES: [(&str, bool); 2] = [("detached", false), ("combined", true)];
const ITEMS: &str = "key_type, key_type_shared, key_type_public, key_size_shared, key_size_public, block_cipher_mode, \
    sign_hash, sign_mode and backend_library";

pub fn either(choices: impl IntoIterator<Item = impl ToString>) -> String {
    let mut choices: Vec<_> = choices.into_iter().map(|choice| choice.to_string()).collect();
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}

/// A name from a whitelist. One that is known to be unsafe is told why.
fn pick<T: Copy>(item: &str, value: &Value, allowed: &[(&str, T)]) -> Result<T, Refusal> {
    let given = if let Value::Text(text) = value { &text[..] } else { value.kind() };
    if let Some(&(_, found)) = allowed.iter().find(|(name, _)| *name == given) {
        return Ok(found);
    }
    let given = shortened(given.to_owned(), 40);
    Err(match &given.to_uppercase().replace(['-', '_'], "")[..] {
        name if name.ends_with("ECB") => Refusal::ecb(),
        "DES" | "RC2" | "ARC2" | "RC4" | "ARC4" => Refusal::obsolete_cipher(&given),
        "MD2" | "MD4" | "MD5" | "SHA1" | "SHA" => Refusal::obsolete_hash(&given),
        _ => Refusal::usage(format!("{item} is {}, and not {given}.", either(allowed.iter().map(|choice| choice.0)))),
    })
}

pub fn read_size(item: &str, value: &Value) -> Result<u32, Refusal> {
    match *value {
        Value::Number(bits) if f64::from(bits as u32) == bits => Ok(bits as u32),
        _ => Err(Refusal::usage(format!("{item} is a whole number of bits."))),
    }
}

pub fn read_hash(value: &Value) -> Result<HashAlg, Refusal> {
    pick("sign_hash", value, &HASHES)
}

pub fn hash_name(hash: HashAlg) -> &'static str {
    HASHES.iter().find(|known| known.1 == hash).map_or(hash.name(), |known| known.0)
}

/// Whether it is combined.
pub fn read_sign_mode(value: &Value) -> Result<bool, Refusal> {
    pick("sign_mode", value, &SIGN_MODES)
}

pub fn sign_mode_name(is_combined: bool) -> &'static str {
    SIGN_MODES[usize::from(is_combined)].0
}

impl Algorithm {
    pub fn read(value: &Value) -> Result<Self, Refusal> {
        let named = SHARED.iter().chain(&PUBLIC).find(|(name, _)| matches!(value, Value::Text(text) if text == name));
        named.map_or_else(|| pick("A key's type", value, &[&SHARED[..], &PUBLIC].concat()), |found| Ok(found.1))
    }

    pub fn name(self) -> &'static str {
        SHARED.iter().chain(&PUBLIC).nth(self as usize).map_or("", |known| known.0)
    }

    pub fn is_shared(self) -> bool {
        (self as usize) < SHARED.len()
    }

    /// In bits. The first is the default.
    pub fn sizes(self) -> &'static [u32] {
        match self {
            Self::Aes => &[256, 128, 192],
            Self::Blowfish => &[256, 128, 192, 448],
            Self::TripleDes => &[168],
            Self::Hmac | Self::Hkdf => &[256, 128, 192, 384, 512],
            Self::Rsa | Self::Dh => &[2048, 3072, 4096],
            Self::Dsa => &[2048, 3072],
            Self::Ecdsa => &[256, 384, 521],
            Self::Salsa20 | Self::ChaCha20 | Self::Ed25519 | Self::X25519 => &[256],
        }
    }

    /// The first is the default. The authenticated modes need a block of 128 bits.
    pub fn modes(self) -> &'static [Mode] {
        use Mode::*;
        match self {
            Self::Aes => &[Gcm, Cbc, Ctr, Cfb, Eax, Ccm, Siv, Ocb],
            Self::Blowfish | Self::TripleDes => &[Cbc, Ctr, Cfb],
            _ => &[],
        }
    }
}

impl Mode {
    pub fn read(value: &Value) -> Result<Self, Refusal> {
        pick("block_cipher_mode", value, &MODES)
    }

    pub fn name(self) -> &'static str {
        MODES[self as usize].0
    }
}

/// What one scope sets. What no scope sets has a default, which may depend on the algorithm.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub is_public: Option<bool>,
    pub shared_type: Option<Algorithm>,
    pub public_type: Option<Algorithm>,
    pub shared_size: Option<u32>,
    pub public_size: Option<u32>,
    pub mode: Option<Mode>,
    pub hash: Option<HashAlg>,
    pub is_combined: Option<bool>,
    pub uses_webcrypto: Option<bool>,
}

impl Settings {
    pub fn read(value: &Value) -> Result<Self, Refusal> {
        let Value::Record(members) = value else {
            return Err(Refusal::usage(format!("Settings are an object, but this is {}.", value.kind())));
        };
        Self::of_members(members.iter())
    }

    pub(crate) fn of_members<'v>(members: impl Iterator<Item = &'v (String, Value)>) -> Result<Self, Refusal> {
        let mut settings = Self::default();
        for (item, value) in members {
            match &item[..] {
                "key_type" => settings.is_public = Some(pick(item, value, &[("shared", false), ("public", true)])?),
                "key_type_shared" => settings.shared_type = Some(pick(item, value, &SHARED)?),
                "key_type_public" => settings.public_type = Some(pick(item, value, &PUBLIC)?),
                "key_size_shared" => settings.shared_size = Some(read_size(item, value)?),
                "key_size_public" => settings.public_size = Some(read_size(item, value)?),
                "block_cipher_mode" => settings.mode = Some(Mode::read(value)?),
                "sign_hash" => settings.hash = Some(read_hash(value)?),
                "sign_mode" => settings.is_combined = Some(read_sign_mode(value)?),
                "backend_library" => {
                    settings.uses_webcrypto = Some(pick(item, value, &[("wasm", false), ("webcrypto", true)])?);
                }
                "iv" | "IV" | "nonce" | "counter" => return Err(Refusal::chosen_iv()),
                "padding" => return Err(Refusal::chosen_padding()),
                "key" | "key_material" | "seed" => return Err(Refusal::constant_key(value.kind())),
                _ => {
                    let item = shortened(item.clone(), 40);
                    return Err(Refusal::usage(format!("There is no setting called {item}. There are {ITEMS}.")));
                }
            }
        }
        Ok(settings)
    }

    /// These, where they say anything, and otherwise `outer`.
    pub fn within(self, outer: Self) -> Self {
        Self {
            is_public: self.is_public.or(outer.is_public),
            shared_type: self.shared_type.or(outer.shared_type),
            public_type: self.public_type.or(outer.public_type),
            shared_size: self.shared_size.or(outer.shared_size),
            public_size: self.public_size.or(outer.public_size),
            mode: self.mode.or(outer.mode),
            hash: self.hash.or(outer.hash),
            is_combined: self.is_combined.or(outer.is_combined),
            uses_webcrypto: self.uses_webcrypto.or(outer.uses_webcrypto),
        }
    }

    /// For `keygen`'s first argument.
    pub(crate) fn algorithm(&self, wanted: &Value) -> Result<Algorithm, Refusal> {
        let is_public = match wanted {
            Value::Null => self.is_public.unwrap_or(false),
            Value::Text(word) if word == "shared" || word == "public" => word == "public",
            Value::Bytes(_) => return Err(Refusal::constant_key(wanted.kind())),
            _ => return Algorithm::read(wanted),
        };
        Ok(if is_public {
            self.public_type.unwrap_or(Algorithm::Rsa)
        } else {
            self.shared_type.unwrap_or(Algorithm::Aes)
        })
    }
}
