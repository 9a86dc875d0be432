//! What the app and the command ask for: capture analysis, which joins the capture decoder to the oracles, the
//! work on certificates, cost estimates, and endpoints on a simulated link or on the host's sockets.

mod analysis;
pub mod certificates;
pub mod comparison;
pub mod cost;
pub mod crypt_sockets;
mod files;
pub mod live;
mod peers;
pub mod sockets;
pub mod starttls;
mod view;

pub use analysis::{
    Analysis, Batch, BatchSolver, Errand, Focus, Haul, Inspection, Options, Pass, Reading, Recording, limits,
};
pub use files::{KeylogFile, Vault, identify};
pub use view::*;

/// The whole catalogue.
pub fn rules() -> Vec<wire::RuleInfo> {
    tls::Rule::ALL.iter().map(|rule| rule.info()).chain(httpcrypt::Rule::ALL.iter().map(|rule| rule.info())).collect()
}

/// Judges a capture that is wholly in memory, without the host's help.
pub fn analyse(capture: &[u8], vault: &mut Vault, options: Options) -> Result<Analysis, capture::CaptureError> {
    let mut analysis = Analysis::new(Options { hands_out_signatures: false, hands_out_records: false, ..options });
    loop {
        analysis.push(capture, vault)?;
        analysis.end(vault)?;
        if analysis.conclude(vault) == Pass::Final {
            return Ok(analysis);
        }
    }
}
