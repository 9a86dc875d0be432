//! Tunnels over IP and UDP.

use super::link::{BRIDGED_ETHERNET, MPLS};
use super::{Layer, Network, Step, View};

pub(super) const ERSPAN_2: u16 = 0x88be;
pub(super) const ERSPAN_3: u16 = 0x22eb;

pub(super) fn gre<'a>(view: View<'a>, network: &mut Network) -> Option<Step<'a>> {
    let flags = view.u16(0)?;
    let field = |flag: u16| if flags & flag == 0 { 0 } else { 4 };
    let (checksum, key, sequence) = (field(0x8000), field(0x2000), field(0x1000));
    // PPTP's version 1 adds an acknowledgement, and keeps a length in the key.
    let is_pptp = flags & 7 == 1;
    let acknowledgement = if is_pptp { field(0x0080) } else { 0 };
    if key > 0 && !is_pptp {
        network.enter(view.u32(4 + checksum)?);
    }
    let ether_type = match view.u16(2)? {
        // ERSPAN type I shares type II's number, but has no sequence number and no header.
        ERSPAN_2 if sequence == 0 => BRIDGED_ETHERNET,
        other => other,
    };
    view.then(4 + checksum + key + sequence + acknowledgement, Layer::EtherType(ether_type))
}

/// `None` when the payload is not the tunnel that its port suggests.
pub(super) fn over_udp<'a>(port: u16, view: View<'a>, network: &mut Network) -> Option<Step<'a>> {
    match port {
        // The standard port, the one for the generic protocol extension, and Linux's default.
        4789 | 4790 | 8472 => vxlan(view, network),
        6081 => geneve(view, network),
        2152 => gtp(view),
        1701 => l2tp(view),
        4754 => gre(view, network),
        6635 => view.then(0, Layer::EtherType(MPLS)),
        37008 => tzsp(view),
        _ => None,
    }
}

fn vxlan<'a>(view: View<'a>, network: &mut Network) -> Option<Step<'a>> {
    let [flags, _, _, next_protocol] = view.array(0)?;
    let layer = match (flags & 0x0c, next_protocol) {
        (0x08, _) | (0x0c, 3) => Layer::Ethernet,
        (0x0c, 1 | 2) => Layer::Ip,
        _ => return None,
    };
    network.enter(view.u32(4)? >> 8);
    view.then(8, layer)
}

fn geneve<'a>(view: View<'a>, network: &mut Network) -> Option<Step<'a>> {
    let option_words @ ..0x40 = view.u8(0)? else { return None };
    let ether_type @ (BRIDGED_ETHERNET | MPLS | 0x0800 | 0x86dd) = view.u16(2)? else { return None };
    network.enter(view.u32(4)? >> 8);
    view.then(8 + usize::from(option_words) * 4, Layer::EtherType(ether_type))
}

/// GTP-U. Its tunnel id differs by direction and changes on handover, so it does not name a network.
fn gtp(view: View<'_>) -> Option<Step<'_>> {
    let [flags @ 0x30..=0x3f, 0xff] = view.array(0)? else { return None };
    let mut length = if flags & 0x07 == 0 { 8 } else { 12 };
    // Each extension header ends with the type of the next.
    while flags & 0x04 != 0 && view.u8(length - 1)? != 0 {
        let words @ 1.. = view.u8(length)? else { return None };
        length += usize::from(words) * 4;
    }
    view.then(length, Layer::Ip)
}

/// A data message of L2TP version 2.
fn l2tp(view: View<'_>) -> Option<Step<'_>> {
    let flags = view.u16(0).filter(|flags| flags & 0x800f == 2)?;
    let mut length = 6 + 2 * usize::from(flags & 0x4000 != 0) + 4 * usize::from(flags & 0x0800 != 0);
    if flags & 0x0200 != 0 {
        length += 2 + usize::from(view.u16(length)?);
    }
    view.then(length, Layer::Ppp)
}

/// The TaZmen Sniffer Protocol, in which MikroTik routers stream captures.
fn tzsp(view: View<'_>) -> Option<Step<'_>> {
    let [1, 0 | 1, 0, 1] = view.array(0)? else { return None };
    let mut offset = 4;
    loop {
        match view.u8(offset)? {
            0 => offset += 1,
            1 => return view.then(offset + 1, Layer::Ethernet),
            _ => offset += 2 + usize::from(view.u8(offset + 1)?),
        }
    }
}
