//! One direction of HTTP/1. Its nth response answers the nth request.

use crate::exchanges::{Exchanges, Message};
use crate::{Framer, Head, Piece};
use wire::Side;
use wire::text::printable;

const SWITCHING_PROTOCOLS: u16 = 101;

pub(crate) struct Direction {
    side: Side,
    framer: Framer,
    /// The exchange of the message that is being read, or of the next.
    position: usize,
    is_interim: bool,
    pub has_begun: bool,
    /// Set by a response after which the connection carries something else.
    pub has_switched: bool,
}

impl Direction {
    pub fn new(side: Side) -> Self {
        Self { side, framer: Framer::new(side), position: 0, is_interim: false, has_begun: false, has_switched: false }
    }

    /// A response cannot be framed before its request's method is known.
    pub fn lacks_request(&self, exchanges: &Exchanges) -> bool {
        self.side == Side::Server && self.framer.is_between_messages() && self.position >= exchanges.list.len()
    }

    pub fn awaits_close(&self) -> bool {
        self.framer.awaits_close()
    }

    /// Reads from `input` until it is empty, the protocol changes, or, if it `may_wait`, a request is lacking.
    pub fn read(&mut self, input: &mut &[u8], may_wait: bool, exchanges: &mut Exchanges) -> Result<(), String> {
        while !(self.has_switched || (may_wait && self.lacks_request(exchanges))) {
            if self.side == Side::Server && self.framer.is_between_messages() {
                let method = exchanges.list.get(self.position).and_then(|exchange| exchange.method.as_deref());
                self.framer.answer(method.unwrap_or_default().as_bytes());
            }
            match self.framer.next(input)? {
                Some(Piece::Head(head)) => self.on_head(&head, exchanges)?,
                Some(Piece::Body(bytes)) => exchanges.body(self.position, self.side, bytes),
                Some(Piece::Framing { .. }) => self.on_trailer(exchanges)?,
                Some(Piece::End) if self.is_interim => {}
                Some(Piece::End) => {
                    exchanges.complete(self.position, self.side);
                    self.position += 1;
                }
                None => break,
            }
        }
        Ok(())
    }

    fn on_head(&mut self, head: &Head, exchanges: &mut Exchanges) -> Result<(), String> {
        let headers = head.fields().map(|(name, value)| exchanges.header(name, value)).collect::<Result<_, _>>()?;
        let (start_line, _) = exchanges.header(head.start_line(), &[])?;
        if self.position == exchanges.list.len() {
            exchanges.add(None)?;
        }
        let exchange = &mut exchanges.list[self.position];
        let opens_tunnel = exchange.method.as_deref() == Some("CONNECT") && head.status / 100 == 2;
        self.has_switched = head.status == SWITCHING_PROTOCOLS || opens_tunnel;
        (self.has_begun, self.is_interim) = (true, head.is_interim() && !self.has_switched);
        let is_complete = self.is_interim || self.has_switched;
        let message = Message { start_line: Some(start_line), headers, is_complete, ..Message::default() };
        match self.side {
            Side::Server if self.is_interim => exchange.interim.push(message),
            Side::Server => (exchange.status, exchange.response) = (Some(head.status), Some(message)),
            Side::Client => {
                (exchange.method, exchange.target) = (Some(printable(head.method())), Some(printable(head.target())));
                exchange.request = Some(message);
            }
        }
        if self.has_switched {
            // What the client sent into a tunnel may have looked like further requests.
            exchanges.truncate(self.position + 1);
        }
        Ok(())
    }

    fn on_trailer(&mut self, exchanges: &mut Exchanges) -> Result<(), String> {
        let Some(line) = self.framer.take_trailer() else { return Ok(()) };
        let (name, value) = line.split_at(line.iter().position(|&byte| byte == b':').unwrap_or(line.len()));
        let trailer = exchanges.header(name.trim_ascii(), value.get(1..).unwrap_or_default().trim_ascii())?;
        let message = exchanges.list[self.position].slot(self.side);
        message.iter_mut().for_each(|message| message.trailers.push(trailer.clone()));
        Ok(())
    }

    /// The stream has ended, with nothing missing.
    pub fn end(&mut self, exchanges: &mut Exchanges) -> Result<(), String> {
        if self.framer.awaits_close() {
            exchanges.complete(self.position, self.side);
        }
        if self.framer.is_inside_head() { Err("it ends inside a message's headers".to_owned()) } else { Ok(()) }
    }
}
