//! Changes one element of DER, and mends the lengths around it.

use super::{Dice, blindly};
use crate::der_tree::{self, Node};
use std::cell::RefCell;

const MOST_SPARES: usize = 4096;

thread_local! {
    /// Elements of earlier inputs, which bring one certificate's extensions and names to another.
    static SPARES: RefCell<Vec<Node>> = RefCell::default();
}

fn count(nodes: &[Node]) -> usize {
    nodes.iter().map(|node| 1 + count(&node.children)).sum()
}

/// The siblings of the element that comes after `before` others, and its place among them.
fn locate(nodes: &mut Vec<Node>, mut before: usize) -> (&mut Vec<Node>, usize) {
    let mut at = 0;
    while before > count(&nodes[at].children) {
        before -= 1 + count(&nodes[at].children);
        at += 1;
    }
    if before == 0 { (nodes, at) } else { locate(&mut nodes[at].children, before - 1) }
}

/// Keeps `node`, and gives another that has the same tag if there is one.
fn trade(node: &Node, dice: &mut Dice) -> Node {
    SPARES.with_borrow_mut(|spares| {
        dice.keep(spares, MOST_SPARES, node.clone());
        let alike = spares[dice.below(spares.len())..].iter().find(|spare| spare.identifier == node.identifier);
        alike.unwrap_or(node).clone()
    })
}

pub fn mutate(der: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let mut roots = der_tree::parse(der).filter(|roots| !roots.is_empty())?;
    let before = dice.below(count(&roots));
    let (siblings, at) = locate(&mut roots, before);
    let (node, spare) = (siblings[at].clone(), trade(&siblings[at], dice));
    match dice.below(12) {
        0 => drop(siblings.remove(at)),
        1 => siblings.insert(at, node),
        2 => siblings.insert(at, spare),
        3 => siblings[at].identifier = dice.below(256) as u8,
        4 => siblings[at].identifier = node.identifier & 0xe0 | dice.below(31) as u8,
        5 => siblings[at] = Node::parent(node.identifier | 0x20, vec![node]),
        6.. if node.children.is_empty() && dice.below(4) > 0 => siblings[at].contents = blindly(&node.contents),
        _ => siblings[at] = spare,
    }
    Some(der_tree::encode(&roots))
}
