//! RC4. RustCrypto's state cannot be cloned, and a record that fails a trial must not advance the stream.

#[derive(Clone)]
pub struct Rc4 {
    state: [u8; 256],
    i: u8,
    j: u8,
}

impl Rc4 {
    /// `None` unless the key has 1 to 256 bytes.
    pub fn new(key: &[u8]) -> Option<Self> {
        if key.is_empty() || key.len() > 256 {
            return None;
        }
        let mut state: [u8; 256] = std::array::from_fn(|index| index as u8);
        let mut j = 0u8;
        for (i, key_byte) in key.iter().cycle().take(256).enumerate() {
            j = j.wrapping_add(state[i]).wrapping_add(*key_byte);
            state.swap(i, j.into());
        }
        Some(Self { state, i: 0, j: 0 })
    }

    /// Encrypts or decrypts, continuing the key stream.
    pub fn apply(&mut self, data: &mut [u8]) {
        for byte in data {
            self.i = self.i.wrapping_add(1);
            self.j = self.j.wrapping_add(self.state[usize::from(self.i)]);
            let (i, j) = (usize::from(self.i), usize::from(self.j));
            self.state.swap(i, j);
            *byte ^= self.state[usize::from(self.state[i].wrapping_add(self.state[j]))];
        }
    }
}
