//! GHASH (NIST SP 800-38D) with one table lookup for each byte, since WebAssembly has no carry-less product.
//!
//! A vector holds a field element in GCM's own byte order, in which multiplying by x^8 moves each byte up by one.
//! A group of blocks is multiplied by falling powers of H at once, and so shares its shifts and its reduction.
//! A capture may have thousands of keys in use, so there is one set of tables, which is refilled when the key changes.

use std::cell::RefCell;
use std::sync::OnceLock;

use crate::simd::U32x4;

type Block = [u8; 16];
/// A multiplier times each bit of a first byte, from the lowest bit, which is x^7, to the highest, which is 1.
type Basis = [U32x4; 8];
/// A multiplier times each value of a first byte.
type Table = [U32x4; 256];

const GROUP: usize = 8;
/// The shortest text that repays the tables of a group.
const GROUPED_LEN: usize = 1024;

/// From H^GROUP down to H. They stand at a fixed address, which saves an addition in each lookup.
struct Tables {
    of_powers: [Table; GROUP],
    /// Whose tables they are, and how many of the last ones are filled.
    key: Block,
    filled: usize,
}

thread_local! {
    static TABLES: RefCell<Tables> =
        const { RefCell::new(Tables { of_powers: [[U32x4::ZERO; 256]; GROUP], key: [0; 16], filled: 0 }) };
}

fn basis_of(multiplier: U32x4) -> Basis {
    let mut power = u128::from_be_bytes(multiplier.to_le_bytes());
    let mut basis = [multiplier; 8];
    for entry in basis[..7].iter_mut().rev() {
        power = (power >> 1) ^ if power & 1 == 0 { 0 } else { 0xe1 << 120 };
        *entry = U32x4::from_le_bytes(&power.to_be_bytes());
    }
    basis
}

#[inline(never)]
fn fill(table: &mut Table, basis: &Basis) {
    let sums = |bits: &[U32x4]| {
        let mut sums = [U32x4::ZERO; 16];
        (1..16usize)
            .for_each(|value| sums[value] = sums[value & (value - 1)].xor(bits[value.trailing_zeros() as usize]));
        sums
    };
    let (lows, highs) = (sums(&basis[..4]), sums(&basis[4..]));
    for (row, high) in table.as_chunks_mut::<16>().0.iter_mut().zip(highs) {
        row.iter_mut().zip(lows).for_each(|(entry, low)| *entry = high.xor(low));
    }
}

/// Multiplies by x^128, which is x^7 + x^2 + x + 1. The last byte must be zero, so that nothing overflows again.
#[inline(always)]
fn reduced(overflow: U32x4) -> U32x4 {
    let moved = overflow.push_byte(U32x4::ZERO);
    let times_x_to = |bits: u32| {
        let kept = 0x0101_0101 * (0xff >> bits);
        overflow.shr(bits).and(U32x4::splat(kept)).xor(moved.shl(8 - bits).and(U32x4::splat(!kept)))
    };
    overflow.xor(times_x_to(1)).xor(times_x_to(2).xor(times_x_to(7)))
}

/// Adds `sum` to the first block, and sums the products of each block with its power of H.
// The loop over the bytes stays rolled up: given it all at once, V8 makes every load first and spills the results.
#[inline(never)]
fn absorb<const N: usize>(sum: U32x4, blocks: &[Block; N]) -> U32x4 {
    TABLES.with_borrow(|tables| {
        let tables = &tables.of_powers[GROUP - N..];
        let first = U32x4::from_le_bytes(&blocks[0]).xor(sum).to_le_bytes();
        let mut columns = [U32x4::ZERO; 16];
        for byte in 0..std::hint::black_box(16usize).min(16) {
            let mut column = tables[0][usize::from(first[byte])];
            for block in 1..N {
                column = column.xor(tables[block][usize::from(blocks[block][byte])]);
            }
            columns[byte] = column;
        }
        let (low, high) = columns.iter().rfold((U32x4::ZERO, U32x4::ZERO), |(low, high), column| {
            (low.push_byte(U32x4::ZERO).xor(*column), high.push_byte(low))
        });
        low.xor(reduced(high))
    })
}

fn absorb_padded(sum: U32x4, bytes: &[u8]) -> U32x4 {
    let (blocks, tail) = bytes.as_chunks::<16>();
    let sum = blocks.iter().fold(sum, |sum, block| absorb(sum, std::array::from_ref(block)));
    let mut last = [0; 16];
    last[..tail.len()].copy_from_slice(tail);
    if tail.is_empty() { sum } else { absorb(sum, &[last]) }
}

pub(super) struct Ghash {
    key: Block,
    basis: Basis,
    /// From H^GROUP down to H^2, once a text has needed them.
    powers: OnceLock<Box<[Basis; GROUP - 1]>>,
}

impl Ghash {
    pub fn new(key: &Block) -> Self {
        Self { key: *key, basis: basis_of(U32x4::from_le_bytes(key)), powers: OnceLock::new() }
    }

    pub fn digest(&self, aad: &[u8], ciphertext: &[u8]) -> Block {
        let is_grouped = self.prepare(ciphertext.len() >= GROUPED_LEN);
        let groups = if is_grouped { ciphertext.as_chunks::<16>().0.as_chunks::<GROUP>().0 } else { &[] };
        let sum = groups.iter().fold(absorb_padded(U32x4::ZERO, aad), absorb);
        let bits = |bytes: &[u8]| 8 * bytes.len() as u128;
        let lengths = (bits(aad) << 64 | bits(ciphertext)).to_be_bytes();
        absorb(absorb_padded(sum, &ciphertext[size_of_val(groups)..]), &[lengths]).to_le_bytes()
    }

    /// Makes the tables this key's. Returns whether those of a whole group are filled.
    fn prepare(&self, wants_group: bool) -> bool {
        let filled = TABLES.with_borrow_mut(|tables| {
            if tables.key != self.key || tables.filled == 0 {
                fill(&mut tables.of_powers[GROUP - 1], &self.basis);
                (tables.key, tables.filled) = (self.key, 1);
            }
            tables.filled
        });
        if wants_group && filled < GROUP {
            let powers = self.powers.get_or_init(|| {
                let (mut powers, mut power) = ([self.basis; GROUP - 1], U32x4::from_le_bytes(&self.key));
                for basis in powers.iter_mut().rev() {
                    power = absorb(power, &[[0; 16]]);
                    *basis = basis_of(power);
                }
                Box::new(powers)
            });
            TABLES.with_borrow_mut(|tables| {
                tables.of_powers.iter_mut().zip(powers.iter()).for_each(|(table, basis)| fill(table, basis));
                tables.filled = GROUP;
            });
        }
        wants_group || filled == GROUP
    }
}
