//! ChaCha20 (RFC 8439 section 2.4), four blocks at a time: each vector holds the same state word of four blocks.

use crate::simd::U32x4;

pub(crate) const BLOCK_LEN: usize = 64;
pub(crate) const BATCH_LEN: usize = 4 * BLOCK_LEN;
const COUNTER: usize = 12;

pub(crate) struct ChaCha20 {
    state: [U32x4; 16],
}

impl ChaCha20 {
    /// Starts at block 0.
    pub fn new(key: &[u8; 32], nonce: &[u8; 12]) -> Self {
        let mut bytes = [0; BLOCK_LEN];
        bytes[..16].copy_from_slice(b"expand 32-byte k");
        bytes[16..48].copy_from_slice(key);
        bytes[52..].copy_from_slice(nonce);
        let mut state: [U32x4; 16] =
            std::array::from_fn(|word| U32x4::splat(u32::from_le_bytes(bytes.as_chunks().0[word])));
        state[COUNTER] = U32x4::new([0, 1, 2, 3]);
        Self { state }
    }

    pub fn next_batch(&mut self) -> [u8; BATCH_LEN] {
        let mut key_stream = [0; BATCH_LEN];
        self.apply_batch(&mut key_stream);
        key_stream
    }

    /// Encrypts or decrypts the rest of the message.
    pub fn finish(mut self, data: &mut [u8]) {
        let (batches, tail) = data.as_chunks_mut::<BATCH_LEN>();
        batches.iter_mut().for_each(|batch| self.apply_batch(batch));
        if !tail.is_empty() {
            crate::cbc::xor(tail, &self.next_batch());
        }
    }

    // Kept out of line: engines optimise a WASM function only once it is called again, never in mid-loop.
    #[inline(never)]
    fn apply_batch(&mut self, data: &mut [u8; BATCH_LEN]) {
        let mut x = self.state;
        for _ in 0..10 {
            quarter_round(&mut x, [0, 4, 8, 12]);
            quarter_round(&mut x, [1, 5, 9, 13]);
            quarter_round(&mut x, [2, 6, 10, 14]);
            quarter_round(&mut x, [3, 7, 11, 15]);
            quarter_round(&mut x, [0, 5, 10, 15]);
            quarter_round(&mut x, [1, 6, 11, 12]);
            quarter_round(&mut x, [2, 7, 8, 13]);
            quarter_round(&mut x, [3, 4, 9, 14]);
        }
        let rows = data.as_chunks_mut::<16>().0;
        for row in 0..4 {
            let word = |column: usize| x[4 * row + column].add(self.state[4 * row + column]);
            let blocks = U32x4::transpose([word(0), word(1), word(2), word(3)]);
            for (block, key_stream) in blocks.into_iter().enumerate() {
                let bytes = &mut rows[4 * block + row];
                *bytes = U32x4::from_le_bytes(bytes).xor(key_stream).to_le_bytes();
            }
        }
        self.state[COUNTER] = self.state[COUNTER].add(U32x4::splat(4));
    }
}

#[inline(always)]
fn quarter_round(x: &mut [U32x4; 16], [a, b, c, d]: [usize; 4]) {
    x[a] = x[a].add(x[b]);
    x[d] = x[d].xor(x[a]).rotate_left::<16>();
    x[c] = x[c].add(x[d]);
    x[b] = x[b].xor(x[c]).rotate_left::<12>();
    x[a] = x[a].add(x[b]);
    x[d] = x[d].xor(x[a]).rotate_left::<8>();
    x[c] = x[c].add(x[d]);
    x[b] = x[b].xor(x[c]).rotate_left::<7>();
}
