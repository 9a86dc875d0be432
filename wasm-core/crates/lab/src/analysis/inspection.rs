//! Judges one connection again from its file offsets, this time recording every step.

use super::flow::{Happening, Log, Source};
use super::judge::{Judge, Recording};
use super::{Analysis, Offload};
use crate::cost::Likeness;
use crate::files::Vault;
use crate::view::{Connection, Trace};
use std::ops::Range;
use tls::Job;
use wire::Side;

/// The most that is read from the file at once.
const LARGEST_READ: u64 = 4 << 20;
/// Reading across less than this of other traffic is cheaper than another read.
const LARGEST_SKIP: u64 = 256 << 10;

/// While `wanted` names a range of the capture, `supply` it. Then `finish`.
pub struct Inspection {
    connection: Connection,
    log: Log,
    applied: usize,
    is_ended: bool,
    oracle: Judge,
}

impl Analysis {
    pub fn inspect(&self, id: u64, vault: &mut Vault) -> Option<Inspection> {
        let judged = self.flows.results.find(id)?;
        let log = judged.log.clone()?;
        let options =
            tls::Options { digest: self.flows.options.digest, offload: self.flows.options.offload, record: true };
        let mut inspection = Inspection {
            connection: judged.connection.clone(),
            oracle: log.oracle(options),
            log,
            applied: 0,
            is_ended: false,
        };
        inspection.supply(0, &[], vault);
        Some(inspection)
    }

    /// Ends an inspection that wants nothing more.
    pub fn trace(&self, inspection: Inspection) -> Option<(Trace, Recording)> {
        let (report, recording) = inspection.oracle.finish()?;
        let recording = recording?;
        let connection = self.flows.results.present(Connection { report, ..inspection.connection });
        let rows = recording.rows();
        Some((
            Trace {
                likeness: Likeness::of(&connection.report, &rows, recording.chains()),
                connection,
                step_count: recording.step_count(),
                rows,
                keys: recording.keys().to_vec(),
                chains: recording.chains().to_vec(),
            },
            recording,
        ))
    }
}

impl Inspection {
    pub fn wanted(&self) -> Option<Range<u64>> {
        let mut ranges = self.log.events[self.applied..].iter().filter_map(|event| match event.what {
            Happening::Data(Source::File { offset, length }) => Some(offset..offset + u64::from(length)),
            _ => None,
        });
        let mut wanted = ranges.next()?;
        for range in ranges {
            let wider = wanted.start.min(range.start)..wanted.end.max(range.end);
            let added = (wider.end - wider.start) - (wanted.end - wanted.start);
            if wider.end - wider.start > LARGEST_READ || added > LARGEST_SKIP {
                break;
            }
            wanted = wider;
        }
        Some(wanted)
    }

    /// Takes the capture's bytes from `start` on. Returns false if they were of no use.
    pub fn supply(&mut self, start: u64, bytes: &[u8], vault: &mut Vault) -> bool {
        let before = self.applied;
        while let Some(event) = self.log.events.get(self.applied) {
            let data = match &event.what {
                Happening::Data(Source::File { offset, length }) => {
                    let from = offset.checked_sub(start).and_then(|from| usize::try_from(from).ok());
                    let Some(data) = from.and_then(|from| bytes.get(from..)?.get(..*length as usize)) else { break };
                    data
                }
                Happening::Data(Source::Held(data)) => data,
                Happening::Gap(..) | Happening::Conflict => &[],
            };
            self.log.apply(&mut self.oracle, event, data);
            self.oracle.run(vault);
            self.applied += 1;
        }
        if self.applied == self.log.events.len() && !std::mem::replace(&mut self.is_ended, true) {
            self.log.end(&mut self.oracle);
            self.oracle.run(vault);
        }
        self.applied > before
    }

    /// The application data that has been read since the last call.
    pub fn take_plaintext(&mut self, side: Side) -> Vec<u8> {
        self.oracle.take_plaintext(side)
    }
}

impl Offload for Inspection {
    fn awaits_host(&self) -> bool {
        self.oracle.awaits_host()
    }

    fn jobs<'a>(&'a mut self, add: &mut dyn FnMut(Job<'a>)) {
        self.oracle.jobs(add);
    }

    fn answer(&mut self, answers: Vec<Option<Vec<u8>>>, vault: &mut Vault) {
        self.oracle.answer(&mut answers.into_iter());
        self.oracle.run(vault);
    }
}
