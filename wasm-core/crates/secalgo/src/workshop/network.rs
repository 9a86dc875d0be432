//! The roles, and the simulated network between them. One role runs at a time, until it waits.

use super::tally::Tally;
use super::{Flip, limits};
use crate::{Refusal, Settings, Value};
use serde::{Deserialize, Serialize};

pub const LATENCY_MS: f64 = 20.0;
/// The script's top level, which is no role and has no address.
pub const SET_UP: usize = 0;
const LONGEST_NAME: usize = 24;
const LONGEST_SLEEP_MS: f64 = 1e12;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
pub enum RoleKind {
    SetUp,
    Role,
    /// It may be left waiting.
    Server,
    Intruder,
}

#[derive(Clone, Debug, PartialEq)]
pub enum State {
    New,
    Running,
    /// For a message to the address `to`.
    Waiting {
        to: usize,
        from: Option<usize>,
    },
    Asleep {
        until: f64,
    },
    Done,
    GaveUp {
        reason: String,
        is_mistake: bool,
    },
}

pub struct Role {
    pub name: String,
    pub kind: RoleKind,
    pub state: State,
    /// Of its last request.
    pub line: Option<usize>,
    /// The innermost comes last.
    pub scopes: Vec<Settings>,
    pub tally: Tally,
}

pub struct Message {
    pub sender: usize,
    /// Whom it claims to be from.
    pub from: usize,
    pub to: usize,
    pub taken_by: Option<usize>,
    pub label: Option<String>,
    pub value: Value,
    /// As it arrives.
    pub bytes: Vec<u8>,
    pub flipped: Option<usize>,
    pub sent_ms: f64,
    pub line: Option<usize>,
}

pub struct Network {
    pub roles: Vec<Role>,
    pub messages: Vec<Message>,
    pub current: usize,
    pub now_ms: f64,
    flip: Option<Flip>,
}

fn role(name: &str, kind: RoleKind, scopes: Vec<Settings>) -> Role {
    Role { name: name.to_owned(), kind, state: State::New, line: None, scopes, tally: Tally::default() }
}

impl Network {
    pub fn new(flip: Option<Flip>) -> Self {
        let set_up = Role { state: State::Done, ..role("Set-up", RoleKind::SetUp, vec![Settings::default()]) };
        Self { roles: vec![set_up], messages: Vec::new(), current: SET_UP, now_ms: 0.0, flip }
    }

    pub fn me(&mut self) -> &mut Role {
        &mut self.roles[self.current]
    }

    pub fn is_intruder(&self, role: usize) -> bool {
        self.roles[role].kind == RoleKind::Intruder
    }

    pub fn settings(&self) -> Settings {
        let scopes = self.roles[SET_UP].scopes[..1].iter().chain(&self.roles[self.current].scopes);
        scopes.fold(Settings::default(), |outer, inner| inner.within(outer))
    }

    pub fn declare(&mut self, name: &str, kind: RoleKind) -> Result<(), Refusal> {
        let why = match () {
            _ if self.current != SET_UP => {
                "A role is declared at the top of the script, and not inside another.".to_owned()
            }
            _ if self.roles.len() > limits::ROLES => format!("A script has at most {} roles.", limits::ROLES),
            _ if !(1..=LONGEST_NAME).contains(&name.chars().count()) => {
                format!("A role's name has 1 to {LONGEST_NAME} characters.")
            }
            _ if self.roles.iter().any(|role| role.name == name) => format!("There is already a role called {name}."),
            _ => {
                // A scope around the declaration goes with the role.
                let scopes = self.roles[SET_UP].scopes[1..].iter().copied().chain([Settings::default()]).collect();
                self.roles.push(role(name, kind, scopes));
                return Ok(());
            }
        };
        Err(Refusal::usage(why))
    }

    pub fn find(&self, name: &str) -> Result<usize, Refusal> {
        self.roles.iter().skip(1).position(|role| role.name == name).map(|index| index + 1).ok_or_else(|| {
            let known = crate::settings::either(self.roles.iter().skip(1).map(|role| &role.name));
            Refusal::new(
                "address",
                format!(
                    "There is no role called \"{}\". It can be {known}.",
                    wire::text::shortened(name.to_owned(), 40)
                ),
            )
        })
    }

    /// The role that acts as `name`, or as itself. Only an intruder may be another.
    fn address(&self, name: Option<&str>) -> Result<usize, Refusal> {
        match name {
            _ if self.current == SET_UP => {
                Err(Refusal::usage("Only a role can send, receive and sleep. Put this inside role(…)."))
            }
            None => Ok(self.current),
            Some(name) if self.is_intruder(self.current) => self.find(name),
            Some(_) => Err(Refusal::usage("Only an intruder can forge and intercept. Declare it with intruder(…).")),
        }
    }

    pub fn send(
        &mut self,
        posing_as: Option<&str>,
        to: &str,
        value: Value,
        label: Option<String>,
    ) -> Result<(), Refusal> {
        let (from, to, mut bytes) = (self.address(posing_as)?, self.find(to)?, value.encode());
        let flipped = self.flip.filter(|flip| flip.message == self.messages.len()).and_then(|Flip { byte, .. }| {
            let offset = if byte < 0 { bytes.len().checked_sub(byte.unsigned_abs() as usize)? } else { byte as usize };
            *bytes.get_mut(offset)? ^= 1;
            Some(offset)
        });
        let (sender, sent_ms, line) = (self.current, self.now_ms, self.me().line);
        self.messages.push(Message { sender, from, to, taken_by: None, label, value, bytes, flipped, sent_ms, line });
        Ok(())
    }

    fn suspend(&mut self, state: State) -> Result<(), Refusal> {
        if self.me().state != State::Running {
            return Err(Refusal::usage("This role is already waiting. Put await before each receive and sleep."));
        }
        self.me().state = state;
        Ok(())
    }

    pub fn wait(&mut self, posing_as: Option<&str>, from: Option<&str>) -> Result<(), Refusal> {
        self.suspend(State::Waiting {
            to: self.address(posing_as)?,
            from: from.map(|name| self.find(name)).transpose()?,
        })
    }

    pub fn sleep(&mut self, ms: f64) -> Result<(), Refusal> {
        self.address(None)?;
        self.suspend(State::Asleep { until: self.now_ms + ms.clamp(0.0, LONGEST_SLEEP_MS) })
    }

    /// When the role can go on, and with which message.
    fn readiness(&self, role: &Role) -> Option<(f64, Option<usize>)> {
        match role.state {
            State::New => Some((0.0, None)),
            State::Asleep { until } => Some((until, None)),
            State::Waiting { to, from } => {
                let is_due = |message: &Message| {
                    message.taken_by.is_none() && message.to == to && from.is_none_or(|from| from == message.from)
                };
                let index = self.messages.iter().position(is_due)?;
                Some((self.messages[index].sent_ms + LATENCY_MS, Some(index)))
            }
            _ => None,
        }
    }

    /// Wakes the role whose turn it is, and gives the bytes that it receives. An intruder is quicker than the others.
    pub fn wake(&mut self) -> Option<Option<&[u8]>> {
        let ready = self.roles.iter().enumerate().filter_map(|(index, role)| Some((index, self.readiness(role)?)));
        let (index, (at, message)) = ready.min_by(|(one, (at, message)), (other, (other_at, other_message))| {
            at.total_cmp(other_at)
                .then(message.cmp(other_message))
                .then(self.is_intruder(*other).cmp(&self.is_intruder(*one)))
        })?;
        (self.current, self.now_ms) = (index, self.now_ms.max(at));
        self.me().state = State::Running;
        Some(message.map(|message| {
            self.messages[message].taken_by = Some(index);
            &self.messages[message].bytes[..]
        }))
    }
}
