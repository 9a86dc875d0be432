//! The key schedules, as pure functions.

pub mod legacy;
pub mod tls13;

/// One direction's record keys.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrafficKeys {
    pub key: Vec<u8>,
    pub iv: Vec<u8>,
    pub mac_key: Vec<u8>,
}
