//! The vector operations as WebAssembly SIMD128 instructions. `portable.rs` defines what each one means.

use core::arch::wasm32::*;

#[derive(Clone, Copy)]
pub(crate) struct U32x4(v128);

impl U32x4 {
    pub const ZERO: Self = Self(u32x4(0, 0, 0, 0));

    #[inline(always)]
    pub fn new([a, b, c, d]: [u32; 4]) -> Self {
        Self(u32x4(a, b, c, d))
    }

    #[inline(always)]
    pub fn words(self) -> [u32; 4] {
        [
            u32x4_extract_lane::<0>(self.0),
            u32x4_extract_lane::<1>(self.0),
            u32x4_extract_lane::<2>(self.0),
            u32x4_extract_lane::<3>(self.0),
        ]
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn from_le_bytes(bytes: &[u8; 16]) -> Self {
        // SAFETY: both types are 16 bytes in which every bit pattern is valid, and WASM is little-endian.
        Self(unsafe { core::mem::transmute::<[u8; 16], v128>(*bytes) })
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn to_le_bytes(self) -> [u8; 16] {
        // SAFETY: as in `from_le_bytes`.
        unsafe { core::mem::transmute::<v128, [u8; 16]>(self.0) }
    }

    #[inline(always)]
    pub fn add(self, other: Self) -> Self {
        Self(u32x4_add(self.0, other.0))
    }

    #[inline(always)]
    pub fn xor(self, other: Self) -> Self {
        Self(v128_xor(self.0, other.0))
    }

    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        Self(v128_or(self.0, other.0))
    }

    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self(v128_and(self.0, other.0))
    }

    #[inline(always)]
    pub fn shl(self, bits: u32) -> Self {
        Self(u32x4_shl(self.0, bits))
    }

    #[inline(always)]
    pub fn shr(self, bits: u32) -> Self {
        Self(u32x4_shr(self.0, bits))
    }

    #[inline(always)]
    pub fn rotate_left<const BITS: u32>(self) -> Self {
        match BITS {
            16 => Self(u16x8_shuffle::<1, 0, 3, 2, 5, 4, 7, 6>(self.0, self.0)),
            _ => self.shl(BITS).or(self.shr(32 - BITS)),
        }
    }

    #[inline(always)]
    pub fn interleave_words(self, other: Self) -> (Self, Self) {
        (Self(u32x4_shuffle::<0, 4, 1, 5>(self.0, other.0)), Self(u32x4_shuffle::<2, 6, 3, 7>(self.0, other.0)))
    }

    #[inline(always)]
    pub fn interleave_pairs(self, other: Self) -> (Self, Self) {
        (Self(u64x2_shuffle::<0, 2>(self.0, other.0)), Self(u64x2_shuffle::<1, 3>(self.0, other.0)))
    }

    #[inline(always)]
    pub fn push_byte(self, below: Self) -> Self {
        Self(u8x16_shuffle::<15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30>(below.0, self.0))
    }

    #[inline(always)]
    pub fn multiply_and_fold(self, other: Self) -> U64x2 {
        U64x2(u64x2_add(u64x2_extmul_low_u32x4(self.0, other.0), u64x2_extmul_high_u32x4(self.0, other.0)))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct U64x2(v128);

impl U64x2 {
    #[inline(always)]
    pub fn add(self, other: Self) -> Self {
        Self(u64x2_add(self.0, other.0))
    }

    #[inline(always)]
    pub fn mask(self, mask: u64) -> Self {
        Self(v128_and(self.0, u64x2_splat(mask)))
    }

    #[inline(always)]
    pub fn shl(self, bits: u32) -> Self {
        Self(u64x2_shl(self.0, bits))
    }

    #[inline(always)]
    pub fn shr(self, bits: u32) -> Self {
        Self(u64x2_shr(self.0, bits))
    }

    #[inline(always)]
    pub fn narrow(self) -> U32x4 {
        // The upper halves are zero, so they supply the two zeros.
        U32x4(u32x4_shuffle::<0, 2, 1, 3>(self.0, self.0))
    }
}
