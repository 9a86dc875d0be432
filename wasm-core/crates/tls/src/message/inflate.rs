//! Certificate decompression, RFC 8879.

use crate::codes::certificate_compression::{BROTLI, ZLIB, ZSTD};
use crate::limits;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::io::Read;

pub enum Failure {
    Corrupt(String),
    UnknownAlgorithm,
    TooLarge,
}

pub type Inflated<T> = Result<T, Failure>;

pub fn inflate(algorithm: u16, data: &[u8], length: usize) -> Inflated<Vec<u8>> {
    // A message that is small on the wire must not cost much more than one that is sent whole.
    if length > limits::HANDSHAKE_MESSAGE || length > data.len().saturating_mul(limits::CERTIFICATE_INFLATION) + 65_536
    {
        return Err(Failure::TooLarge);
    }
    let bytes = match algorithm {
        ZLIB => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(data, length + 1).ok(),
        BROTLI => brotli(data, length + 1),
        ZSTD => zstd(data, length + 1),
        _ => return Err(Failure::UnknownAlgorithm),
    };
    bytes
        .filter(|bytes| bytes.len() == length)
        .ok_or_else(|| Failure::Corrupt(format!("does not inflate to {length} bytes")))
}

// Both decoders would fill their whole window before giving out a byte, and the stream says how large that is.

/// The first `most` bytes.
pub fn brotli(data: &[u8], most: usize) -> Option<Vec<u8>> {
    /// The low seven bits that announce a window of up to 1 GiB, which RFC 7932 does not have.
    const LARGE_WINDOW: u8 = 0x11;
    let (&first, rest) = data.split_first().filter(|(first, _)| *first & 0x7f != LARGE_WINDOW)?;
    // Bits 1 to 3 give a window of 2^(17 + n). Any window that holds all the output decodes it alike.
    let enough = ((most + 16).ilog2().max(17) + 1 - 17) as u8;
    let first = [if first & 1 == 1 { first & 0xf1 | (first >> 1 & 7).min(enough) << 1 } else { first }];
    let mut bytes = Vec::new();
    brotli_decompressor::Decompressor::new(first.chain(rest), 4096).take(most as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// None also if there are more than about `most` bytes.
pub fn zstd(mut data: &[u8], most: usize) -> Option<Vec<u8>> {
    let mut decoder = FrameDecoder::new();
    decoder.init(&mut data).ok()?;
    let is_whole = decoder.decode_blocks(&mut data, BlockDecodingStrategy::UptoBytes(most)).ok()?;
    is_whole.then(|| decoder.collect())?
}
