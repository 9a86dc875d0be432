//! An inspection agrees with the first pass, and its trees and spans fit its bytes.

use crate::network::{rewrite, take_apart};
use crate::support::{Case, corpus, trace, traces};
use asn1::Chance;
use std::ops::Range;
use wire::{BufferId, FieldNode, Finding, Row, StepDetail, StepKind};

fn size(detail: &StepDetail, buffer: BufferId) -> usize {
    detail.buffers.iter().find(|candidate| candidate.id == buffer).map_or(0, |buffer| buffer.hex.len() / 2)
}

fn check_node(node: &FieldNode, parent: Range<usize>, name: &str) {
    let range = node.span.range();
    assert!(
        parent.start <= range.start && range.end <= parent.end,
        "{name}: {} at {range:?} is outside {parent:?}",
        node.name
    );
    assert!(!node.help.is_empty(), "{name}: {} has no explanation", node.name);
    node.children.iter().for_each(|child| check_node(child, range.clone(), name));
}

pub fn check_inspections(case: &Case) {
    for (listed, trace, recording) in case.inspect_all() {
        let mut inspected = trace.connection.clone();
        inspected.report.findings = inspected
            .report
            .findings
            .into_iter()
            .map(|finding| Finding { step: None, span: None, ..finding })
            .collect();
        assert_eq!(inspected, listed, "{}", case.name);
        let drawn: usize = trace.rows.iter().map(|row| if let Row::Fold(fold) = row { fold.count } else { 1 }).sum();
        assert_eq!(drawn, trace.step_count);
        for detail in (0..trace.step_count).map(|step| recording.detail(step).unwrap()) {
            let name = format!("{} step {}", case.name, detail.step.index);
            detail.fields.iter().for_each(|node| check_node(node, 0..size(&detail, node.span.buffer), &name));
            let findings =
                trace.connection.report.findings.iter().filter(|finding| finding.step == Some(detail.step.index));
            for span in
                findings.filter_map(|finding| finding.span).chain(detail.checks.iter().filter_map(|check| check.span))
            {
                assert!(span.range().end <= size(&detail, span.buffer), "{name}: {span:?}");
            }
            for link in &detail.links {
                assert!(link.stream + link.length <= size(&detail, BufferId::Stream), "{name}: {link:?}");
                assert!(link.plaintext + link.length <= size(&detail, BufferId::Plaintext), "{name}: {link:?}");
            }
        }
    }
}

#[test]
fn every_real_connection_can_be_inspected() {
    let is_gzip = |case: &Case| case.name.ends_with(".gz");
    traces().iter().chain(&corpus()).filter(|case| !is_gzip(case)).for_each(check_inspections);
}

#[test]
fn a_connection_whose_protocol_was_long_unclear_is_inspected_as_it_was_listed() {
    let case = trace("openssl/starttls-xmpp");
    let (conversations, _) = take_apart(&case.capture);
    for missed in 1..4 {
        let capture = rewrite(&conversations, |whole| whole.packets(30_000, &mut Chance::new(0)).split_off(missed));
        let late = case.with_capture(capture);
        assert_eq!(late.judge().len(), 1);
        check_inspections(&late);
    }
}

fn mark_leaves(node: &FieldNode, buffer: BufferId, covered: &mut [bool]) {
    if node.children.is_empty() && node.span.buffer == buffer {
        covered[node.span.range()].fill(true);
    }
    node.children.iter().for_each(|child| mark_leaves(child, buffer, covered));
}

#[test]
fn every_byte_of_a_hello_and_of_a_protected_record_has_a_field() {
    let (_, trace, recording) = trace("chromium/tls13").inspect_all().remove(0);
    let details = (0..trace.step_count).map(|step| recording.detail(step).unwrap());
    // In DER the tag and length bytes belong to the element itself, not to a leaf.
    for detail in details.filter(|detail| detail.step.label != "Certificate") {
        for buffer in &detail.buffers {
            let mut covered = vec![false; buffer.hex.len() / 2];
            detail.fields.iter().for_each(|node| mark_leaves(node, buffer.id, &mut covered));
            assert_eq!(covered.iter().position(|is_covered| !is_covered), None, "{}", detail.step.label);
        }
    }
}

#[test]
fn early_data_is_drawn_where_it_was_sent() {
    let (_, trace, recording) = trace("openssl/tls13-early-data").inspect_all().remove(1);
    let labels: Vec<_> = recording
        .steps(0, trace.step_count)
        .into_iter()
        .filter(|step| step.kind != StepKind::Control)
        .map(|step| step.label)
        .collect();
    assert_eq!(
        labels[..7],
        ["ClientHello", "Early data", "ServerHello", "EncryptedExtensions", "Finished", "EndOfEarlyData", "Finished"]
    );
}

#[test]
fn each_side_s_state_follows_the_handshake() {
    let (_, trace, recording) = trace("openssl/tls12-ecdhe-rsa").inspect_all().remove(0);
    let steps = recording.steps(0, trace.step_count);
    let after = |label: &str| {
        steps
            .iter()
            .rfind(|step| step.label == label)
            .map(|step| [&step.states.client[..], &step.states.server[..]])
            .unwrap()
    };
    assert_eq!(after("ClientHello"), ["Awaits ServerHello", "Owes ServerHello"]);
    assert_eq!(after("ServerHelloDone"), ["Owes ClientKeyExchange", "Awaits ClientKeyExchange"]);
    assert_eq!(after("Finished"), ["Established", "Established"]);
    assert_eq!(after("Alert"), ["Closed", "Closed"]);
}
