//! DER as a tree that can be edited and written again with the right lengths.

use asn1::{Reader, Rules, Tag};

pub const INTEGER: u8 = 0x02;
pub const BIT_STRING: u8 = 0x03;
pub const OCTET_STRING: u8 = 0x04;
pub const OID: u8 = 0x06;
pub const SEQUENCE: u8 = 0x30;

#[derive(Clone)]
pub struct Node {
    pub identifier: u8,
    /// Empty where there are children.
    pub contents: Vec<u8>,
    pub children: Vec<Node>,
}

impl Node {
    pub fn leaf(identifier: u8, contents: &[u8]) -> Self {
        Self { identifier, contents: contents.to_vec(), children: Vec::new() }
    }

    pub fn parent(identifier: u8, children: Vec<Node>) -> Self {
        Self { identifier, contents: Vec::new(), children }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut der = asn1::encode(Tag::OCTET_STRING, &[&self.contents[..], &encode(&self.children)].concat());
        der[0] = self.identifier;
        der
    }
}

pub fn encode(nodes: &[Node]) -> Vec<u8> {
    nodes.iter().flat_map(Node::encode).collect()
}

pub fn parse(der: &[u8]) -> Option<Vec<Node>> {
    read(Reader::new(der, Rules::Ber))
}

/// An OCTET STRING that holds DER, as an extension's does, counts as a parent.
fn read(mut reader: Reader) -> Option<Vec<Node>> {
    let mut nodes = Vec::new();
    while !reader.is_empty() {
        let element = reader.any("element").ok()?;
        let identifier = element.encoding[0];
        let children = (element.constructed || identifier == OCTET_STRING).then(|| read(element.wrapped())).flatten();
        nodes.push(
            children.map_or_else(|| Node::leaf(identifier, element.contents), |all| Node::parent(identifier, all)),
        );
    }
    Some(nodes)
}
