//! The two vector types that ChaCha20, Poly1305 and GHASH are written over: SIMD128 in WASM, plain arrays elsewhere.
//! The kernels exist once, so native tests cover their logic and only these few operations differ by target.

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
#[path = "portable.rs"]
mod backend;

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[path = "simd128.rs"]
mod backend;

pub(crate) use backend::{U32x4, U64x2};

impl U32x4 {
    #[inline(always)]
    pub fn splat(word: u32) -> Self {
        Self::new([word; 4])
    }

    /// Swaps rows and columns of a 4 by 4 matrix of words.
    #[inline(always)]
    pub fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let (ab_low, ab_high) = a.interleave_words(b);
        let (cd_low, cd_high) = c.interleave_words(d);
        let (first, second) = ab_low.interleave_pairs(cd_low);
        let (third, fourth) = ab_high.interleave_pairs(cd_high);
        [first, second, third, fourth]
    }
}
