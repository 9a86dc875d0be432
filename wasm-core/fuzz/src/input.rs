//! An input is a list of parts with a mark between them, so that a part can grow or move with no length to mend.

const MARK: &[u8] = b"\xf5\xf6\xf7\xf8";

/// At least one.
pub fn parts(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(at) = input.windows(MARK.len()).position(|window| window == MARK) {
        parts.push(&input[..at]);
        input = &input[at + MARK.len()..];
    }
    parts.push(input);
    parts
}

pub fn join(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Vec<u8> {
    parts.into_iter().map(|part| part.as_ref().to_vec()).collect::<Vec<_>>().join(MARK)
}

/// The choices that a part begins with, which are zero where it is too short, and the rest.
pub fn choices<const N: usize>(part: &[u8]) -> ([u8; N], &[u8]) {
    (std::array::from_fn(|at| part.get(at).copied().unwrap_or_default()), &part[part.len().min(N)..])
}

/// A flag for each bit, the lowest first.
pub fn flags(byte: u8) -> [bool; 8] {
    std::array::from_fn(|bit| byte >> bit & 1 == 1)
}

pub fn pick<T>(items: &[T], choice: u8) -> &T {
    &items[usize::from(choice) % items.len()]
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
