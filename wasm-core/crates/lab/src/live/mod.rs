//! The live lab: a scenario is run on real endpoints, written as a capture, and read back by the oracle.

mod abridge;
mod attacks;
mod authority;
mod captions;
mod catalogue;
mod export;
mod history;
mod network;
mod pinata;
mod portrait;
mod reading;
mod redact;
mod scenario;
mod setup;
mod simulation;
mod tampering;
mod view;

pub use attacks::{Attack, Cause, Play};
pub use catalogue::{LiveCatalogue, catalogue};
pub use pinata::{Disguise, Pinata, PinataMove};
pub use scenario::*;
pub use setup::SetupFault;
pub use tampering::{Change, RecordAddress, Tampering};
pub use view::*;

use export::Export;
use network::Network;
use reading::Reading;
use setup::Setup;
use std::cell::OnceCell;
use wire::StepDetail;
use x509::Certificate;

/// What stands in the way of running a scenario.
pub fn check(scenario: &Scenario) -> Vec<SetupFault> {
    Setup::new(scenario).err().unwrap_or_default()
}

/// All that happened.
struct Story {
    network: Network,
    refusals: Vec<Refusal>,
    obstacles: Obstacles,
    renegotiation_suites: Vec<&'static str>,
    attack: Option<AttackResult>,
}

pub struct Run {
    scenario: Scenario,
    story: Story,
    root: Certificate,
    export: Export,
    /// For each viewpoint, once it is asked for.
    readings: [OnceCell<Reading>; 3],
}

impl Run {
    /// The same scenario and seed always give the same bytes. The error is a sentence.
    pub fn new(scenario: Scenario, seed: u32) -> Result<Self, String> {
        let setup = if scenario.pinata.is_some() { pinata::setup(seed) } else { Setup::new(&scenario) };
        let setup = setup.map_err(|faults| {
            let sentences =
                faults.iter().map(|fault| format!("The {} cannot be set up. {}", fault.side, fault.message));
            sentences.collect::<Vec<_>>().join(" ")
        })?;
        let story = match (&scenario.attack, &scenario.pinata) {
            (_, Some(pinata)) => pinata::play(pinata, &scenario, &setup, seed),
            (Some(attack), _) => attacks::play(attack.play, &scenario, &setup, seed),
            (None, None) => simulation::play(&scenario, &setup, seed),
        };
        let export = export::export(&story.network);
        Ok(Self { scenario, story, root: setup.authority.root, export, readings: Default::default() })
    }

    pub fn pcapng(&self) -> &[u8] {
        &self.export.pcapng
    }

    pub fn keylog(&self) -> &str {
        self.keylog_of(self.allowed(Viewpoint::Endpoints))
    }

    pub fn root_pem(&self) -> String {
        self.root.to_pem()
    }

    /// Nobody looks inside the Piñata.
    fn allowed(&self, viewpoint: Viewpoint) -> Viewpoint {
        if self.scenario.pinata.is_some() && viewpoint == Viewpoint::Endpoints {
            Viewpoint::Attacker
        } else {
            viewpoint
        }
    }

    fn keylog_of(&self, viewpoint: Viewpoint) -> &str {
        match viewpoint {
            Viewpoint::Endpoints => &self.story.network.keylog,
            Viewpoint::Attacker => &self.story.network.attackers_keylog,
            Viewpoint::Eavesdropper => "",
        }
    }

    fn reading(&self, viewpoint: Viewpoint) -> &Reading {
        let read = || Reading::new(&self.story.network, &self.export, self.keylog_of(viewpoint), &self.root);
        self.readings[viewpoint as usize].get_or_init(read)
    }

    pub fn detail(&self, viewpoint: Viewpoint, index: usize) -> Option<StepDetail> {
        let network = &self.story.network;
        let crossing =
            (0..network.crossings.len()).filter(|&crossing| !network.crossings[crossing].is_routine).nth(index)?;
        let mut detail = self.reading(self.allowed(viewpoint)).detail(network, &self.export, crossing);
        detail.step.index = index;
        Some(detail)
    }
}
