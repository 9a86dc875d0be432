//! Mutations that keep an input's structure, so that they get past its lengths and its syntax.

pub mod der;
pub mod handshake;
pub mod json;
pub mod pcap;

use crate::input::{join, parts};

/// Changes one part of an input. None if the part does not have the structure.
pub type Mutator = fn(&[u8], &mut Dice) -> Option<Vec<u8>>;

pub struct Dice(u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        // Knuth's linear congruential generator, whose high bits are the good ones.
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        (!items.is_empty()).then(|| &items[self.below(items.len())])
    }

    /// Keeps a piece of this input for later ones, in the place of any other once there are `most`.
    fn keep<T>(&mut self, spares: &mut Vec<T>, most: usize, spare: T) {
        if spares.len() == most {
            spares.swap_remove(self.below(most));
        }
        spares.push(spare);
    }
}

/// One of libFuzzer's own mutations, which know the dictionary and the operands of recent comparisons.
pub fn blindly(bytes: &[u8]) -> Vec<u8> {
    const GROWTH: usize = 64;
    let mut buffer = [bytes, &[0; GROWTH]].concat();
    let length = libfuzzer_sys::fuzzer_mutate(&mut buffer, bytes.len(), bytes.len() + GROWTH);
    buffer.truncate(length);
    buffer
}

/// Repeats a few bytes many times, which is what deep nesting and long lists look like.
fn stutter(bytes: &[u8], dice: &mut Dice) -> Vec<u8> {
    let (before, after) = bytes.split_at(dice.below(bytes.len() + 1));
    let piece = &after[..after.len().min(1 + dice.below(16))];
    [before, &piece.repeat(1 << dice.below(13)), after].concat()
}

pub fn mutate(input: &[u8], structured: Option<Mutator>, seed: u32) -> Vec<u8> {
    let dice = &mut Dice(seed.into());
    let mut parts: Vec<_> = parts(input).into_iter().map(<[u8]>::to_vec).collect();
    let (one, other) = (dice.below(parts.len()), dice.below(parts.len()));
    match dice.below(64) {
        0 => parts[one] = stutter(&parts[one], dice),
        1..=2 if one > 0 => drop(parts.remove(one)),
        3..=4 if one > 0 => parts.insert(other + 1, parts[one].clone()),
        5..=6 if one != other => parts.swap(one, other),
        7..=16 => return blindly(input),
        17..=30 => parts[one] = blindly(&parts[one]),
        _ => {
            let mutated = structured.and_then(|mutate| mutate(&parts[one], dice));
            parts[one] = mutated.unwrap_or_else(|| blindly(&parts[one]));
        }
    }
    join(parts)
}
