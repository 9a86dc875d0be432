//! The one source of randomness. The host seeds it, so any run replays from its seed.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::HashAlg;

pub struct Generator(ChaCha20Rng);

impl Generator {
    /// The output is as secret as the seed, which may have any length.
    pub fn new(seed: &[u8]) -> Self {
        let digest = HashAlg::Sha256.digest(&[seed]);
        Self(ChaCha20Rng::from_seed(std::array::from_fn(|index| digest[index])))
    }

    /// For libraries that draw their own randomness.
    pub fn source(&mut self) -> &mut ChaCha20Rng {
        &mut self.0
    }

    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill_bytes(&mut bytes);
        bytes
    }

    pub fn bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.0.fill_bytes(&mut bytes);
        bytes
    }
}
