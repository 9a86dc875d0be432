//! Poly1305 (RFC 8439 section 2.5), four blocks at a time.
//!
//! A number modulo 2^130 - 5 is five limbs of 26 bits, and a vector holds the same limb of four numbers. Two running
//! sums, for the even and the odd blocks, advance together as `(sum + block) * r^4 + later block * r^2`, so 64 bytes
//! cost one carry chain. The last batch multiplies by r^4, r^3, r^2 and r instead, after which the sums can be added.

use std::array::from_fn;

use crate::simd::{U32x4, U64x2};

const LIMB_BITS: u32 = 26;
const LIMB_MASK: u32 = (1 << LIMB_BITS) - 1;
/// The bit that follows every 16-byte block, within the top limb.
const BLOCK_END: u32 = 1 << 24;
const BATCH_LEN: usize = 64;

type Number = [u32; 5];
type Numbers = [U32x4; 5];

/// Four multipliers, with their limbs also times 5, which is what 2^130 reduces to.
struct Multipliers {
    limbs: Numbers,
    limbs_times_5: Numbers,
}

impl Multipliers {
    fn new(numbers: [Number; 4]) -> Self {
        let limbs: Numbers = from_fn(|limb| U32x4::new(numbers.map(|number| number[limb])));
        Self { limbs, limbs_times_5: limbs.map(|limb| limb.shl(2).add(limb)) }
    }

    /// Multiplies lane by lane and adds lanes 2 and 3 to lanes 0 and 1. Limbs may have 28 bits and return with 27.
    #[inline(always)]
    fn times(&self, a: Numbers) -> Numbers {
        let (r, s) = (&self.limbs, &self.limbs_times_5);
        let dot = |b: [U32x4; 5]| -> U64x2 {
            let product = |limb: usize| a[limb].multiply_and_fold(b[limb]);
            product(0).add(product(1)).add(product(2)).add(product(3)).add(product(4))
        };
        let low = |limb: U64x2| limb.mask(LIMB_MASK.into());
        let d0 = dot([r[0], s[4], s[3], s[2], s[1]]);
        let d1 = dot([r[1], r[0], s[4], s[3], s[2]]).add(d0.shr(LIMB_BITS));
        let d2 = dot([r[2], r[1], r[0], s[4], s[3]]).add(d1.shr(LIMB_BITS));
        let d3 = dot([r[3], r[2], r[1], r[0], s[4]]).add(d2.shr(LIMB_BITS));
        let d4 = dot([r[4], r[3], r[2], r[1], r[0]]).add(d3.shr(LIMB_BITS));
        let overflow = d4.shr(LIMB_BITS);
        let d0 = low(d0).add(overflow).add(overflow.shl(2));
        let d1 = low(d1).add(d0.shr(LIMB_BITS));
        [low(d0).narrow(), d1.narrow(), low(d2).narrow(), low(d3).narrow(), low(d4).narrow()]
    }
}

pub(crate) struct Poly1305 {
    /// r^4, r^3, r^2 and r.
    powers: [Number; 4],
    sum: Number,
    mask: u128,
}

impl Poly1305 {
    pub fn new(key: &[u8; 32]) -> Self {
        let halves = key.as_chunks::<16>().0;
        let clamped = u128::from_le_bytes(halves[0]) & 0x0fff_fffc_0fff_fffc_0fff_fffc_0fff_ffff;
        let r = limbs_of(clamped);
        let r2 = multiply(r, r);
        let powers = [multiply(r2, r2), multiply(r2, r), r2, r];
        Self { powers, sum: [0; 5], mask: u128::from_le_bytes(halves[1]) }
    }

    /// The tag of the parts one after another, with no padding.
    pub fn tag<'a>(key: &[u8; 32], parts: impl IntoIterator<Item = &'a [u8]>) -> [u8; 16] {
        let mut mac = Self::new(key);
        let (mut block, mut filled) = ([0; 16], 0);
        for mut part in parts {
            if filled > 0 {
                let taken;
                (taken, part) = part.split_at(part.len().min(16 - filled));
                block[filled..filled + taken.len()].copy_from_slice(taken);
                filled += taken.len();
                if filled < 16 {
                    continue;
                }
                mac.update_padded(&block);
            }
            let (blocks, tail) = part.as_chunks::<16>();
            mac.update_padded(blocks.as_flattened());
            block[..tail.len()].copy_from_slice(tail);
            filled = tail.len();
        }
        if filled > 0 {
            // A short block ends with a one after its last byte, in place of BLOCK_END.
            block[filled..].fill(0);
            block[filled] = 1;
            let last = limbs_of(u128::from_le_bytes(block));
            mac.sum = multiply(from_fn(|limb| mac.sum[limb] + last[limb]), mac.powers[3]);
        }
        mac.finish()
    }

    /// Absorbs `data` and the zeros that bring it to a multiple of 16 bytes.
    pub fn update_padded(&mut self, data: &[u8]) {
        if data.is_empty() {
            return;
        }
        let (body, last) = data.split_at(data.len() - data.len() % BATCH_LEN);
        if let Some((closing, leading)) = body.as_chunks::<BATCH_LEN>().0.split_last() {
            let sums = self.absorb_batches(leading);
            self.close(sums, closing);
        }
        if !last.is_empty() {
            self.close(first_lane(self.sum), last);
        }
    }

    #[inline(never)]
    fn absorb_batches(&self, batches: &[[u8; BATCH_LEN]]) -> Numbers {
        let [r4, _, r2, _] = self.powers;
        let multipliers = Multipliers::new([r4, r4, r2, r2]);
        let mut sums = first_lane(self.sum);
        for batch in batches {
            // Left to itself, LLVM widens the multipliers outside the loop and then needs 64-bit vector products,
            // which x86 and ARM lack. That halves the speed.
            sums = std::hint::black_box(&multipliers).times(add_blocks(sums, batch));
        }
        sums
    }

    /// Absorbs one to four blocks and merges the running sums. A lane without a block is multiplied by zero.
    fn close(&mut self, sums: Numbers, bytes: &[u8]) {
        let mut batch = [0; BATCH_LEN];
        batch[..bytes.len()].copy_from_slice(bytes);
        let missing_blocks = 4 - bytes.len().div_ceil(16);
        let powers = from_fn(|lane| self.powers.get(missing_blocks + lane).copied().unwrap_or_default());
        self.sum = sum_of_products(add_blocks(sums, &batch), powers);
    }

    pub fn finish(self) -> [u8; 16] {
        // Split at bit 104, where the top limb starts, because the sum does not fit 128 bits.
        const LOW_BITS: u32 = 4 * LIMB_BITS;
        let low: u128 = (0..4).map(|limb| u128::from(self.sum[limb]) << (LIMB_BITS * limb as u32)).sum();
        let top = u128::from(self.sum[4]);
        // Folding the bits from 130 up leaves less than twice the prime, so one subtraction at most remains.
        let (low, top) = (low & ((1 << LOW_BITS) - 1), top + (low >> LOW_BITS));
        let (low, top) = (low + 5 * (top >> LIMB_BITS), top & u128::from(LIMB_MASK));
        let reaches_prime = (top + ((low + 5) >> LOW_BITS)) >> LIMB_BITS;
        (top << LOW_BITS).wrapping_add(low + 5 * reaches_prime).wrapping_add(self.mask).to_le_bytes()
    }
}

fn limbs_of(number: u128) -> Number {
    from_fn(|limb| (number >> (LIMB_BITS * limb as u32)) as u32 & LIMB_MASK)
}

fn first_lane(number: Number) -> Numbers {
    number.map(|limb| U32x4::new([limb, 0, 0, 0]))
}

fn multiply(a: Number, b: Number) -> Number {
    sum_of_products(first_lane(a), [b; 4])
}

#[inline(never)]
fn sum_of_products(numbers: Numbers, multipliers: [Number; 4]) -> Number {
    Multipliers::new(multipliers).times(numbers).map(|limb| limb.words().iter().sum())
}

#[inline(always)]
fn add_blocks(sums: Numbers, batch: &[u8; BATCH_LEN]) -> Numbers {
    let block = |index: usize| U32x4::from_le_bytes(&batch.as_chunks().0[index]);
    let [w0, w1, w2, w3] = U32x4::transpose([block(0), block(1), block(2), block(3)]);
    let mask = U32x4::splat(LIMB_MASK);
    [
        sums[0].add(w0.and(mask)),
        sums[1].add(w0.shr(26).or(w1.shl(6)).and(mask)),
        sums[2].add(w1.shr(20).or(w2.shl(12)).and(mask)),
        sums[3].add(w2.shr(14).or(w3.shl(18)).and(mask)),
        sums[4].add(w3.shr(8).or(U32x4::splat(BLOCK_END))),
    ]
}

#[cfg(test)]
mod tests {
    use poly1305::universal_hash::{KeyInit, UniversalHash};

    fn assert_agrees_with_the_library(key: [u8; 32], parts: &[&[u8]]) {
        let mut ours = super::Poly1305::new(&key);
        let mut theirs = poly1305::Poly1305::new(&key.into());
        for part in parts {
            ours.update_padded(part);
            theirs.update_padded(part);
        }
        assert_eq!(ours.finish()[..], theirs.finalize()[..], "{key:?} {parts:?}");
    }

    #[test]
    fn the_largest_limbs_do_not_overflow() {
        for len in 0..300 {
            assert_agrees_with_the_library([0xff; 32], &[&vec![0xff; len], &[0xff; 192], &vec![0xff; len]]);
        }
    }

    #[test]
    fn unpadded_tags_agree_however_the_input_is_cut() {
        let counting: Vec<u8> = (0..=255).collect();
        for (key, text) in [([0xff; 32], &[0xff; 256][..]), (std::array::from_fn(|at| 7 * at as u8), &counting)] {
            for len in 0..150 {
                let expected = poly1305::Poly1305::new(&key.into()).compute_unpadded(&text[..len]);
                for cut in 1..40 {
                    assert_eq!(super::Poly1305::tag(&key, text[..len].chunks(cut))[..], expected[..], "{len} {cut}");
                }
                assert_eq!(super::Poly1305::tag(&key, [&[], &text[..len], &[]])[..], expected[..]);
            }
        }
    }

    #[test]
    fn sums_next_to_the_prime_are_fully_reduced() {
        // With r = 1 the sum is that of the blocks, and two blocks of ones make 2^130 - 2.
        for r in 1..=4 {
            let mut key = [0; 32];
            key[0] = r;
            for below in 0..12 {
                let block = (u128::MAX - below).to_le_bytes();
                assert_agrees_with_the_library(key, &[&block]);
                assert_agrees_with_the_library(key, &[&[0xff; 16], &block]);
                assert_agrees_with_the_library(key, &[&[0xff; 48], &block]);
                assert_agrees_with_the_library(key, &[&[0; 32], &block]);
            }
        }
    }
}
