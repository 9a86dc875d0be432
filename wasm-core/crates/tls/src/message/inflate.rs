//! Certificate decompression, RFC 8879.

use crate::codes::certificate_compression::{BROTLI, ZLIB, ZSTD};
use crate::limits;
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
    let read = |reader: &mut dyn Read| {
        let mut bytes = Vec::new();
        reader.take(length as u64 + 1).read_to_end(&mut bytes).ok().map(|_| bytes)
    };
    let bytes = match algorithm {
        ZLIB => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(data, length + 1).ok(),
        BROTLI => read(&mut brotli_decompressor::Decompressor::new(data, 4096)),
        ZSTD => ruzstd::decoding::StreamingDecoder::new(data).ok().and_then(|mut decoder| read(&mut decoder)),
        _ => return Err(Failure::UnknownAlgorithm),
    };
    bytes
        .filter(|bytes| bytes.len() == length)
        .ok_or_else(|| Failure::Corrupt(format!("does not inflate to {length} bytes")))
}
