//! The checks on an authenticated plaintext, and the headers that the protocol itself puts there.

use crate::encoding::from_base64;
use crate::envelope::Profile;
use crate::http::{Head, host_of};
use crate::rules::{Failure, Rule};
use wire::Side;
use wire::text::{printable, shortened};

pub const CLIENT_RANDOM: &str = "Client-Random";
pub const RANDOM: &str = "Random";
/// Names the rule for which the server refuses.
pub const FAILURE: &str = "Httpcrypt-Failure";

pub const TOKEN_SPENT: u16 = 409;
pub const MISDIRECTED: u16 = 421;
pub const TOKEN_NEEDED: u16 = 425;
pub const UNREADABLE: u16 = 500;

pub type ClientRandom = [u8; 24];
/// The client's random, then the server's.
pub type Token = [u8; 48];

fn decoded<const N: usize>(head: &Head, name: &str) -> Option<[u8; N]> {
    from_base64(head.value(name)?)?.try_into().ok()
}

fn begins_message(sender: Side, plaintext: &[u8]) -> bool {
    let line = plaintext.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    Head::of_whole(sender, &[line, b"\r\n"].concat()).is_ok()
}

/// Whether it is a message of the other direction.
pub fn is_reflected(sender: Side, plaintext: &[u8]) -> bool {
    begins_message(sender.peer(), plaintext)
}

/// None for headers that only Rspamd's more lenient parser may read. A failure quotes no plaintext, since reports carry it.
pub fn read_head(profile: Profile, sender: Side, plaintext: &[u8]) -> Result<Option<Head>, Failure> {
    let why = match Head::of_whole(sender, plaintext) {
        Ok(head) => return Ok(Some(head)),
        Err(_) if is_reflected(sender, plaintext) => format!("The {}'s own message came back to it.", sender.peer()),
        Err(_) if !begins_message(sender, plaintext) => "The plaintext does not begin as HTTP/1 does.".to_owned(),
        Err(_) if profile == Profile::Rspamd => return Ok(None),
        Err(_) => "The plaintext's HTTP headers are malformed, cut short or over 64 KiB.".to_owned(),
    };
    Err(Rule::InnerMessage.fails(why))
}

/// What a request of the paper's profile must say.
pub struct Terms {
    pub host: String,
    pub client_random: ClientRandom,
    pub token: Option<Token>,
}

impl Terms {
    pub fn read(request: &Head) -> Result<Self, Failure> {
        let lacks = |what: &str| Rule::InnerHeaders.fails(format!("The inner request lacks {what}."));
        let mut hosts = request.values("Host");
        let host = hosts.next().filter(|_| hosts.next().is_none()).ok_or_else(|| lacks("a single Host header"))?;
        let client_random = decoded(request, CLIENT_RANDOM).ok_or_else(|| lacks("a Client-Random of 24 bytes"))?;
        let token =
            request.value(RANDOM).map(|_| decoded(request, RANDOM).ok_or_else(|| lacks("48 bytes in its Random")));
        Ok(Self { host: host_of(host), client_random, token: token.transpose()? })
    }
}

/// The token, if the response answers the request that had this random.
pub fn check_binding(response: &Head, client_random: &ClientRandom) -> Result<Token, Failure> {
    match decoded::<48>(response, RANDOM) {
        Some(token) if token.starts_with(client_random) => Ok(token),
        Some(_) => {
            Err(Rule::ResponseBinding.fails("The response echoes another Client-Random: it answers another request."))
        }
        None => Err(Rule::ResponseBinding.fails("The response has no Random of 48 bytes to tie it to the request.")),
    }
}

/// The rule that a refusal names, and that name as text.
pub fn refusal(response: &Head) -> Option<(Option<Rule>, String)> {
    response.value(FAILURE).map(|id| (Rule::named(id), shortened(printable(id), 60)))
}

/// Whether the server says that it could not read the request, and so has no random to echo.
pub fn is_unbound_refusal(response: &Head) -> bool {
    response.status == UNREADABLE && response.value(FAILURE).is_some() && response.value(RANDOM).is_none()
}
