//! Hands large AES-GCM records to the host, whose WebCrypto is many times faster than AES in WASM.

use super::framer::Item;
use super::opener::Opener;
use super::{Oracle, direction::Direction};
use crate::record::AeadInput;
use crate::suite::Cipher;
use crypto::AeadAlg;
use wire::Side;

/// Below this size, a call to the host costs more than it saves.
const SMALLEST_JOB: usize = 1024;

pub enum Answer {
    Unasked,
    /// Asked for, under the keys and sequence number of this position.
    Asked((u32, u64)),
    Given((u32, u64), Vec<u8>),
    /// The host gave no plaintext, so the core does the work itself.
    Declined,
}

/// One AES-GCM decryption with a 16-byte tag.
pub struct Job<'a> {
    pub key: &'a [u8],
    pub nonce: [u8; 12],
    pub aad: Vec<u8>,
    pub sealed: &'a [u8],
}

fn takes_jobs(opener: &Opener) -> bool {
    opener.position().is_some()
        && opener.proven().is_some_and(|protection| protection.keys.scheme.bulk.cipher == Cipher::Aead(AeadAlg::AesGcm))
}

impl Direction {
    pub(super) fn awaits_host(&self) -> bool {
        match self.framer.front() {
            Some(Item::Record(chunk, Answer::Unasked | Answer::Asked(_))) => {
                chunk.bytes.len() >= SMALLEST_JOB && chunk.offset == self.record_end && takes_jobs(&self.opener)
            }
            _ => false,
        }
    }
}

impl Oracle {
    /// Lists the queued records that the host should decrypt. It guesses that the keys stay as they are; records
    /// past a change of keys fail there, and are then opened in the core.
    pub fn jobs<'a>(&'a mut self, mut add: impl FnMut(Job<'a>)) {
        for direction in [&mut self.directions.client, &mut self.directions.server] {
            if !self.offload || !takes_jobs(&direction.opener) {
                continue;
            }
            let (Some((generation, first)), Some(protection)) =
                (direction.opener.position(), direction.opener.proven())
            else {
                continue;
            };
            for (sequence, item) in (first..).zip(direction.framer.queue()) {
                let Item::Record(chunk, answer) = item else { break };
                if chunk.bytes.len() < SMALLEST_JOB || !matches!(answer, Answer::Unasked) {
                    continue;
                }
                *answer = Answer::Declined;
                if let Some(AeadInput { nonce, aad, start }) = protection.aead_input(sequence, &chunk.bytes) {
                    *answer = Answer::Asked((generation, sequence));
                    add(Job { key: &protection.keys.traffic.key, nonce, aad, sealed: &chunk.bytes[start..] });
                }
            }
        }
    }

    /// Takes one answer for each job, in the order in which they were listed: the plaintext, or None.
    pub fn answer(&mut self, answers: &mut impl Iterator<Item = Option<Vec<u8>>>) {
        for side in Side::BOTH {
            for item in self.directions[side].framer.queue() {
                if let Item::Record(_, answer) = item
                    && let Answer::Asked(position) = *answer
                {
                    *answer = answers.next().flatten().map_or(Answer::Declined, |plain| Answer::Given(position, plain));
                }
            }
        }
    }
}
