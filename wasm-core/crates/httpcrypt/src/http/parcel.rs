//! A message as its sender writes it: whole, or its head and then one encrypted chunk at a time.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    /// The head gives the length.
    None,
    /// In HTTP chunks of at most this size.
    Chunks(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parcel {
    /// Empty in all but a message's first parcel.
    pub head: Vec<u8>,
    pub body: Vec<u8>,
    pub framing: Framing,
    pub is_last: bool,
}

impl Parcel {
    /// A message that is not sealed.
    pub fn plain(head: impl Into<Vec<u8>>) -> Self {
        Self { head: head.into(), body: Vec::new(), framing: Framing::None, is_last: true }
    }

    fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.head);
        let Framing::Chunks(size) = self.framing else { return out.extend_from_slice(&self.body) };
        for chunk in self.body.chunks(size.max(1)) {
            out.extend_from_slice(format!("{:x}\r\n", chunk.len()).as_bytes());
            out.extend_from_slice(chunk);
            out.extend_from_slice(b"\r\n");
        }
        if self.is_last {
            out.extend_from_slice(b"0\r\n\r\n");
        }
    }
}

/// The bytes for the wire.
pub fn join(parcels: &[Parcel]) -> Vec<u8> {
    let mut out = Vec::with_capacity(parcels.iter().map(|parcel| parcel.head.len() + parcel.body.len() + 16).sum());
    parcels.iter().for_each(|parcel| parcel.write(&mut out));
    out
}
