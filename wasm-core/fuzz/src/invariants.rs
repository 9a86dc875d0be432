//! What the app relies on when it draws a field tree or a step.

use std::ops::Range;
use wire::{BufferId, FieldNode, StepDetail};

pub fn fields_lie_within(nodes: &[FieldNode], parent: &Range<usize>) {
    for node in nodes {
        let range = node.span.range();
        assert!(parent.start <= range.start && range.end <= parent.end, "{} at {range:?} leaves {parent:?}", node.name);
        fields_lie_within(&node.children, &range);
    }
}

pub fn spans_fit_buffers(detail: &StepDetail) {
    let size = |id| detail.buffers.iter().find(|buffer| buffer.id == id).map_or(0, |buffer| buffer.hex.len() / 2);
    for node in &detail.fields {
        fields_lie_within(std::slice::from_ref(node), &(0..size(node.span.buffer)));
    }
    for check in &detail.checks {
        assert!(check.span.is_none_or(|span| span.range().end <= size(span.buffer)), "{check:?} leaves its buffer");
    }
    for link in &detail.links {
        let fits = |start, buffer| start + link.length <= size(buffer);
        assert!(fits(link.stream, BufferId::Stream) && fits(link.plaintext, BufferId::Plaintext), "{link:?}");
    }
}
