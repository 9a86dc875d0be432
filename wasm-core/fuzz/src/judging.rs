//! Takes a capture through the analysis as a host does, in each of the ways that must agree.

use crate::invariants::spans_fit_buffers;
use crypto::{Aead, AeadAlg};
use lab::{Analysis, Connection, Offload, Options, Pass, Query, Vault};
use wire::{Finding, Row};

const OPTIONS: Options = Options { digest: true, offload: false, rereadable: true };

fn connections(analysis: &mut Analysis) -> Vec<Connection> {
    analysis.page(&Query { limit: usize::MAX, ..Query::default() }).connections
}

fn do_jobs(work: &mut impl Offload, vault: &mut Vault) {
    while work.awaits_host() {
        let mut answers = Vec::new();
        work.jobs(&mut |job| {
            answers.push(Aead::new(AeadAlg::AesGcm, job.key).unwrap().open(&job.nonce, &job.aad, job.sealed));
        });
        work.answer(answers, vault);
    }
}

/// In slices, and with the host's help for large records.
fn streamed(capture: &[u8], slice: usize, vault: &mut Vault) -> Option<Vec<Connection>> {
    loop {
        let mut analysis = Analysis::new(Options { offload: true, ..OPTIONS });
        for bytes in capture.chunks(slice) {
            analysis.push(bytes, vault).ok()?;
            do_jobs(&mut analysis, vault);
        }
        analysis.end(vault).ok()?;
        do_jobs(&mut analysis, vault);
        if analysis.conclude(vault) == Pass::Final {
            return Some(connections(&mut analysis));
        }
    }
}

fn inspect(analysis: &Analysis, listed: &Connection, capture: &[u8], vault: &mut Vault) {
    let mut inspection = analysis.inspect(listed.id, vault).unwrap();
    while let Some(range) = inspection.wanted() {
        assert!(inspection.supply(range.start, &capture[range.start as usize..range.end as usize], vault));
    }
    let (trace, recording) = analysis.trace(inspection).unwrap();
    let drawn: usize = trace.rows.iter().map(|row| if let Row::Fold(fold) = row { fold.count } else { 1 }).sum();
    assert_eq!(drawn, trace.step_count);
    (0..trace.step_count).for_each(|step| spans_fit_buffers(&recording.detail(step).unwrap()));
    let mut inspected = trace.connection;
    let findings = std::mem::take(&mut inspected.report.findings).into_iter();
    inspected.report.findings = findings.map(|finding| Finding { step: None, span: None, ..finding }).collect();
    assert_same(std::slice::from_ref(listed), &[inspected], "the inspection");
}

/// Shows only the first line that differs, since a report is long.
fn assert_same(expected: &[Connection], found: &[Connection], what: &str) {
    if expected != found {
        let [expected, found] = [expected, found].map(|connections| format!("{connections:#?}"));
        let difference = expected.lines().zip(found.lines()).find(|(one, other)| one != other);
        panic!("{what} disagrees with the first pass: {difference:?}");
    }
}

fn inflated(capture: &[u8]) -> Vec<u8> {
    if capture::sniff(capture).ok() != Some(capture::Format::Gzip) {
        return capture.to_vec();
    }
    let mut gunzip = capture::Gunzip::new();
    gunzip.feed(capture);
    std::iter::repeat_with(|| gunzip.drain(1 << 20)).take_while(|bytes| !bytes.is_empty()).flatten().collect()
}

/// An odd `choice` also inspects each connection, and any other but zero also streams the file in such slices.
pub fn judge(capture: &[u8], choice: u8, new_vault: impl Fn() -> Vault) {
    let mut vault = new_vault();
    let Ok(mut analysis) = lab::analyse(capture, &mut vault, OPTIONS) else { return };
    let listed = connections(&mut analysis);
    assert_eq!(analysis.overview(&vault).connections, listed.len());
    if choice % 2 == 1 {
        let capture = inflated(capture);
        listed.iter().for_each(|connection| inspect(&analysis, connection, &capture, &mut vault));
    } else if choice > 0 {
        let again = streamed(capture, usize::from(choice / 2).pow(2), &mut new_vault());
        assert_same(&listed, &again.expect("slices make the capture unreadable"), "streaming");
    }
}
