//! DEFLATE record compression, RFC 3749. One zlib stream runs through all of an epoch's records.

use super::MAX_PLAINTEXT;
use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZError, MZFlush, MZStatus};

/// Holds nothing once the stream is broken.
pub struct Inflater(Option<Box<InflateState>>);

impl Inflater {
    pub fn new() -> Self {
        Self(Some(InflateState::new_boxed(DataFormat::Zlib)))
    }

    pub fn is_sound(&self) -> bool {
        self.0.is_some()
    }

    /// Records refer back to earlier ones, so after a loss they could inflate to wrong bytes.
    pub fn abandon(&mut self) {
        self.0 = None;
    }

    /// None if the data is corrupt, or inflates past the record size limit.
    pub fn inflate(&mut self, mut input: &[u8]) -> Option<Vec<u8>> {
        let mut state = self.0.take()?;
        let mut output = vec![0; MAX_PLAINTEXT + 1];
        let mut written = 0;
        loop {
            let result = inflate(&mut state, input, &mut output[written..], MZFlush::Sync);
            input = &input[result.bytes_consumed..];
            written += result.bytes_written;
            let stalled = result.bytes_consumed + result.bytes_written == 0;
            match result.status {
                _ if written > MAX_PLAINTEXT => return None,
                Ok(MZStatus::Ok | MZStatus::StreamEnd) | Err(MZError::Buf) if !stalled => {}
                Ok(MZStatus::Ok | MZStatus::StreamEnd) | Err(MZError::Buf) if input.is_empty() => break,
                _ => return None,
            }
        }
        self.0 = Some(state);
        output.truncate(written);
        Some(output)
    }
}
