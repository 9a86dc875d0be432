//! One-frame captures in the link layers and tunnels that no recording has.

use capture::write::{ACK, Pcap, Segment};

const RAW_IP: u32 = 101;
const ETHERNET: &str = "00005e005301 00005e005302";
const STATIONS: &str = "0000 020000000001 020000000002 020000000003 0000";
const SNAP: &str = "aaaa03 000000 0800";

fn behind(header: &str, payload: &[u8]) -> Vec<u8> {
    [&wire::text::from_hex(header.replace(' ', "").as_bytes()).unwrap(), payload].concat()
}

fn in_ip(protocol: u8, payload: &[u8]) -> Vec<u8> {
    behind(&format!("4500 {:04x} 0001 0000 40 {protocol:02x} 0000 c6336401 c6336402", 20 + payload.len()), payload)
}

fn in_udp(port: u16, payload: &[u8]) -> Vec<u8> {
    in_ip(17, &behind(&format!("c000 {port:04x} {:04x} 0000", 8 + payload.len()), payload))
}

pub fn captures() -> Vec<Vec<u8>> {
    let (from, to) = (([192, 0, 2, 1], 50_000).into(), ([192, 0, 2, 2], 443).into());
    let packet = Segment { from, to, seq: 1, ack: 1, flags: ACK, payload: b"\x15\x03\x03\0\x02\x01\0" }.ip_packet();
    let links = [
        (9, "ff03 0021".to_owned()),
        (51, "1100 0001 002f 0021".to_owned()),
        (104, "0f00 0800".to_owned()),
        (105, format!("0801 {STATIONS} {SNAP}")),
        (117, "04000000".to_owned()),
        (127, format!("0000 0900 02000000 20 8801 {STATIONS} 0000 0000 {SNAP}")),
        (192, "0000 0800 65000000".to_owned()),
        (239, "02000000 0800 0100 08000100 3300 0900".to_owned()),
        (258, "0c000000 00000000 65000000".to_owned()),
        (1, format!("{ETHERNET} 88a8 0001 8926 0002 0000 8909 000000000000 0800")),
        (1, format!("{ETHERNET} 8847 00010040 00020140")),
    ];
    let tunnels = [
        (4789, format!("08000000 00000100 {ETHERNET} 0800")),
        (6081, "0100 0800 00000100 ffff0100".to_owned()),
        (2152, "34ff 0035 00000001 000000 85 01 0001 00".to_owned()),
        (1701, "0202 0001 0001 0000 ff03 0021".to_owned()),
        (4754, format!("3000 22eb 00000005 00000001 20000001 00000000 00000000 {ETHERNET} 0800")),
        (37008, format!("0100 0001 00 0a01ff 01 {ETHERNET} 0800")),
    ];
    let linked = links.map(|(link_type, header)| (link_type, behind(&header, &packet)));
    let tunnelled = tunnels.map(|(port, header)| (RAW_IP, in_udp(port, &behind(&header, &packet))));
    let capture = |(link_type, frame): (u32, Vec<u8>)| {
        let mut pcap = Pcap::with_link_type(link_type);
        pcap.frame(0, &frame, frame.len());
        pcap.into_bytes()
    };
    linked.into_iter().chain(tunnelled).map(capture).collect()
}
