//! The vector operations as arrays. This file defines what each one means.

use std::array::from_fn;

#[derive(Clone, Copy)]
pub(crate) struct U32x4([u32; 4]);

impl U32x4 {
    pub const ZERO: Self = Self([0; 4]);

    pub fn new(words: [u32; 4]) -> Self {
        Self(words)
    }

    pub fn words(self) -> [u32; 4] {
        self.0
    }

    pub fn from_le_bytes(bytes: &[u8; 16]) -> Self {
        Self(from_fn(|lane| u32::from_le_bytes(bytes.as_chunks().0[lane])))
    }

    pub fn to_le_bytes(self) -> [u8; 16] {
        from_fn(|index| self.0[index / 4].to_le_bytes()[index % 4])
    }

    pub fn add(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
    }

    pub fn xor(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] ^ other.0[lane]))
    }

    pub fn or(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] | other.0[lane]))
    }

    pub fn and(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] & other.0[lane]))
    }

    pub fn shl(self, bits: u32) -> Self {
        Self(self.0.map(|word| word << bits))
    }

    pub fn shr(self, bits: u32) -> Self {
        Self(self.0.map(|word| word >> bits))
    }

    pub fn rotate_left<const BITS: u32>(self) -> Self {
        Self(self.0.map(|word| word.rotate_left(BITS)))
    }

    pub fn interleave_words(self, other: Self) -> (Self, Self) {
        let (a, b) = (self.0, other.0);
        (Self([a[0], b[0], a[1], b[1]]), Self([a[2], b[2], a[3], b[3]]))
    }

    pub fn interleave_pairs(self, other: Self) -> (Self, Self) {
        let (a, b) = (self.0, other.0);
        (Self([a[0], a[1], b[0], b[1]]), Self([a[2], a[3], b[2], b[3]]))
    }

    /// Moves each byte up by one. The first becomes the last byte of `below`.
    pub fn push_byte(self, below: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] << 8 | if lane == 0 { below.0[3] } else { self.0[lane - 1] } >> 24))
    }

    /// The four full products, with those of lanes 2 and 3 added to those of lanes 0 and 1.
    pub fn multiply_and_fold(self, other: Self) -> U64x2 {
        let product = |lane: usize| u64::from(self.0[lane]) * u64::from(other.0[lane]);
        U64x2([product(0) + product(2), product(1) + product(3)])
    }
}

/// Sums here are checked in debug builds, so tests would show a Poly1305 limb that overflows.
#[derive(Clone, Copy)]
pub(crate) struct U64x2([u64; 2]);

impl U64x2 {
    pub fn add(self, other: Self) -> Self {
        Self(from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    pub fn mask(self, mask: u64) -> Self {
        Self(self.0.map(|lane| lane & mask))
    }

    pub fn shl(self, bits: u32) -> Self {
        Self(self.0.map(|lane| lane << bits))
    }

    pub fn shr(self, bits: u32) -> Self {
        Self(self.0.map(|lane| lane >> bits))
    }

    /// Both lanes, which must fit 32 bits, followed by two zeros.
    pub fn narrow(self) -> U32x4 {
        debug_assert!((self.0[0] | self.0[1]) >> 32 == 0);
        U32x4([self.0[0] as u32, self.0[1] as u32, 0, 0])
    }
}
