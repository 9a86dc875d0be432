//! What the app and the command ask for: capture analysis, which joins the capture decoder to the TLS oracle, the
//! work on certificates, and endpoints on a simulated link or on the host's sockets.

mod analysis;
pub mod certificates;
mod files;
pub mod live;
pub mod sockets;
pub mod starttls;
mod view;

pub use analysis::{Analysis, Inspection, Offload, Options, Pass};
pub use files::{Vault, identify};
pub use view::*;

/// Judges a capture that is wholly in memory, without the host's help.
pub fn analyse(capture: &[u8], vault: &mut Vault, options: Options) -> Result<Analysis, capture::CaptureError> {
    loop {
        let mut analysis = Analysis::new(Options { offload: false, ..options });
        analysis.push(capture, vault)?;
        analysis.end(vault)?;
        if analysis.conclude(vault) == Pass::Final {
            return Ok(analysis);
        }
    }
}
