//! Finding where messages begin, in a stream that is not known to begin with one.

use crate::discovery::KEY_HEADER;
use crate::envelope::Envelope;
use crate::http::Head;
use wire::Side;

const METHODS: [&[u8]; 8] = [b"POST ", b"GET ", b"OPTIONS ", b"CONNECT ", b"HEAD ", b"PUT ", b"DELETE ", b"PATCH "];
/// No beginning is longer.
pub(super) const LONGEST_MARK: usize = 8;
/// Each try may read a whole head, so a stream of near misses must end the search.
const MOST_MISSES: usize = 16;

/// The first offset at which a message may begin.
pub(super) fn find_start(sender: Side, bytes: &[u8]) -> Option<usize> {
    if sender == Side::Server {
        return memchr::memmem::find(bytes, b"HTTP/1.");
    }
    let method_before = |space: usize| METHODS.iter().find(|method| bytes[..=space].ends_with(method));
    memchr::memchr_iter(b' ', bytes).find_map(|space| Some(space + 1 - method_before(space)?.len()))
}

fn find_head(sender: Side, bytes: &[u8], is_wanted: impl Fn(&Head) -> bool) -> Option<usize> {
    let (mut from, mut misses) = (0, 0);
    while misses < MOST_MISSES {
        let start = from + find_start(sender, &bytes[from..])?;
        match Head::parse(sender, &bytes[start..]) {
            Ok(Some(head)) if is_wanted(&head) => return Some(start),
            Ok(Some(head)) => from = start + head.bytes.len(),
            _ => (from, misses) = (start + 1, misses + 1),
        }
    }
    None
}

/// Who sent these bytes, if they hold a request that may be sealed or a published key, and where that begins.
pub fn find_sign(bytes: &[u8]) -> Option<(Side, usize)> {
    memchr::memmem::find(bytes, b"HTTP/1.")?;
    let request = find_head(Side::Client, bytes, |head| Envelope::read(head).is_some()).map(|at| (Side::Client, at));
    request.or_else(|| {
        find_head(Side::Server, bytes, |head| head.value(KEY_HEADER).is_some()).map(|at| (Side::Server, at))
    })
}
