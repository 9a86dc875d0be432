//! Changes, moves or repeats one record of a little-endian pcap or pcapng file, and mends its lengths.

use super::{Dice, blindly};

const PCAP_MAGIC: &[u8] = b"\xd4\xc3\xb2\xa1";
const PCAPNG_MAGIC: &[u8] = b"\x0a\x0d\x0d\x0a";
const PCAP_HEADER: usize = 24;
const RECORD_HEADER: usize = 16;
/// The link, IP and TCP headers of most frames.
const FRAME_HEADERS: usize = 96;

fn split(mut file: &[u8], length_at: usize, uncounted: usize) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    while let Some(length) = file.get(length_at..).and_then(<[u8]>::first_chunk).map(|&it| u32::from_le_bytes(it))
        && let Some(record) = file.split_off(..(uncounted + length as usize).max(12))
    {
        records.push(record.to_vec());
    }
    records
}

fn with_new_frame(record: &[u8], dice: &mut Dice) -> Vec<u8> {
    let (header, frame) = record.split_at(RECORD_HEADER);
    let (front, back) = frame.split_at(if dice.below(4) > 0 { frame.len().min(FRAME_HEADERS) } else { frame.len() });
    let mut frame = [&blindly(front), back].concat();
    let original = frame.len() as u32;
    if dice.below(16) == 0 {
        frame.truncate(dice.below(frame.len() + 1));
    }
    [&header[..8], &(frame.len() as u32).to_le_bytes(), &original.to_le_bytes(), &frame].concat()
}

fn with_new_body(block: &[u8]) -> Vec<u8> {
    let mut body = blindly(&block[8..block.len() - 4]);
    body.resize(body.len().next_multiple_of(4), 0);
    let length = (body.len() as u32 + 12).to_le_bytes();
    [&block[..4], &length, &body, &length].concat()
}

pub fn mutate(file: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let (header, mut records) = match file.get(..4)? {
        PCAP_MAGIC => (file.get(..PCAP_HEADER)?, split(&file[PCAP_HEADER..], 8, RECORD_HEADER)),
        PCAPNG_MAGIC => (&[][..], split(file, 4, 0)),
        _ => return None,
    };
    let record = dice.pick(&records)?.clone();
    let (at, other) = (records.iter().position(|one| *one == record)?, dice.below(records.len()));
    let changed = if header.is_empty() { with_new_body(&record) } else { with_new_frame(&record, dice) };
    match dice.below(10) {
        0 => drop(records.remove(at)),
        1 => records.truncate(at + 1),
        2 => records.swap(at, other),
        3 => records.insert(other, record),
        4 => records.insert(other, changed),
        _ => records[at] = changed,
    }
    Some([header, &records.concat()].concat())
}
