//! From a record to its contents: deciding whether it is protected, opening it, and the record layer's checks.

use super::Oracle;
use super::direction::{Carrier, Piece, Suspect};
use super::framer::{Chunk, Item};
use super::jobs::Answer;
use super::opener::{Opened, Via};
use super::recording::Caption;
use super::stretches::Turn;
use crate::checks::Place;
use crate::codes::{Version, content, handshake};
use crate::record::{self, HEADER_LEN, Header, Inflater, Layout, MAX_CIPHERTEXT, MAX_CIPHERTEXT_TLS13, MAX_PLAINTEXT};
use crate::report::{Hindrance, Reason};
use crate::rules::Rule;
use crate::secrets::Secrets;
use crate::session::{RecordLimit, Stage, World};
use crate::suite::Cipher;
use std::rc::Rc;
use wire::Side;

/// No protected Finished is shorter.
const SHORTEST_PROTECTED_HANDSHAKE: usize = 16;
pub(super) const ALTERED: &str = "A record was altered, so its contents are not shown.";

fn header_bytes(chunk: &Chunk, from: u64, to: u64) -> Place {
    Place::Stream(chunk.offset + from..chunk.offset + to)
}

fn whole(chunk: &Chunk) -> Place {
    header_bytes(chunk, 0, chunk.bytes.len() as u64)
}

/// Whether a body has a shape that no cipher produces.
fn looks_plain(content_type: u8, body: &[u8]) -> bool {
    match content_type {
        content::CHANGE_CIPHER_SPEC => body.len() == 1,
        content::ALERT => body.len() == 2,
        content::HANDSHAKE => record::is_whole_messages(body),
        _ => false,
    }
}

fn starts_like_a_message(body: &[u8]) -> bool {
    body.len() < SHORTEST_PROTECTED_HANDSHAKE
        || (body[0] != handshake::HELLO_REQUEST && handshake::known(body[0]).is_some() && body[1] == 0)
}

impl Oracle {
    /// Whether record headers can be held against their sender.
    fn judges_framing(&self, side: Side) -> bool {
        self.session.is_followed() && !self.directions[side].lost_framing
    }

    /// Whether `item` is a plaintext record that starts with a handshake message whose time is over.
    pub(super) fn holds_belated_message(&self, side: Side, item: &Item) -> bool {
        let Item::Record(chunk, _) = item else { return false };
        let body = &chunk.bytes[HEADER_LEN..];
        chunk.bytes[0] == content::HANDSHAKE
            && self.directions[side].partial_handshake.bytes.is_empty()
            && record::is_whole_messages(body)
            && self.session.is_belated(side, body[0])
    }

    pub(super) fn on_record(&mut self, side: Side, chunk: Chunk, answer: Answer, secrets: &Secrets) {
        let Some(header) = Header::read(&chunk.bytes) else { return };
        let direction = &mut self.directions[side];
        if chunk.offset > direction.record_end {
            direction
                .opener
                .lose(chunk.offset - direction.record_end, direction.record_len.max(chunk.bytes.len() as u64));
        }
        direction.record_len = chunk.bytes.len() as u64;
        direction.record_end = chunk.offset + direction.record_len;
        (direction.has_records, direction.record_at) = (true, chunk.at);
        direction.first_record_version.get_or_insert(header.version);

        self.notice_missing_change_cipher_spec(side, header, &chunk, secrets);
        if self.is_protected(side, header, &chunk.bytes[HEADER_LEN..]) {
            self.on_protected(side, header, chunk, answer, secrets)
        } else if self.has_altered_type(side, &chunk, secrets) {
            let header = Header { content_type: content::APPLICATION_DATA, ..header };
            self.on_protected(side, header, chunk, answer, secrets)
        } else if self.may_be_misframed(side, header, &chunk) {
            let stage = self.session.stage(side);
            self.emit_record(side, chunk, stage, Caption::unreadable(header.content_type, true))
        } else {
            self.check_header(side, header, &chunk, false);
            self.on_plain(side, header, chunk)
        }
    }

    /// After a gap, such a record is not read before the ServerHello either, and only frame numbers say which came first.
    fn may_be_misframed(&self, side: Side, header: Header, chunk: &Chunk) -> bool {
        let direction = &self.directions[side];
        self.session.stage(side) != Stage::Plain
            && direction.has_gap
            && direction.lost_framing
            && !looks_plain(header.content_type, &chunk.bytes[HEADER_LEN..])
    }

    /// Whether a TLS 1.3 record that claims to be unprotected was sealed as application data.
    fn has_altered_type(&self, side: Side, chunk: &Chunk, secrets: &Secrets) -> bool {
        matches!(self.session.stage(side), Stage::Early | Stage::Handshake | Stage::Application(_))
            && !looks_plain(chunk.bytes[0], &chunk.bytes[HEADER_LEN..])
            && {
                let restored = [&[content::APPLICATION_DATA], &chunk.bytes[1..]].concat();
                self.directions[side].opener.would_open(side, &restored, &self.session, secrets)
            }
    }

    fn notice_missing_change_cipher_spec(&mut self, side: Side, header: Header, chunk: &Chunk, secrets: &Secrets) {
        let is_due = self.session.stage(side) == Stage::Plain
            && self.session.owes_change_cipher_spec(side)
            && !self.session.is_hidden(side);
        let is_at_boundary = self.directions[side].partial_handshake.bytes.is_empty();
        if is_due
            && is_at_boundary
            && header.content_type == content::HANDSHAKE
            && !starts_like_a_message(&chunk.bytes[HEADER_LEN..])
        {
            let stage =
                self.session.assume_change_cipher_spec(side, &mut World { secrets, now: 0, checks: &mut self.checks });
            self.change_keys(side, stage, secrets);
        }
    }

    fn is_protected(&self, side: Side, header: Header, body: &[u8]) -> bool {
        let is_data = header.content_type == content::APPLICATION_DATA;
        match self.session.stage(side) {
            Stage::Negotiated(_) => !looks_plain(header.content_type, body),
            Stage::Plain if self.directions[side].lost_boundary || !self.session.is_followed() => {
                !looks_plain(header.content_type, body)
            }
            Stage::Plain => is_data && self.session.is_hidden(side),
            Stage::Early | Stage::Handshake | Stage::Application(_) => is_data,
        }
    }

    fn check_header(&mut self, side: Side, header: Header, chunk: &Chunk, is_protected: bool) {
        if !self.judges_framing(side) {
            return;
        }
        if content::known(header.content_type).is_none() {
            let why = format!("The {side} sent a record of the undefined type {}.", header.content_type);
            self.checks.fail(Rule::RecordType, header_bytes(chunk, 0, 1), why);
        }
        let limit = match is_protected {
            false => MAX_PLAINTEXT,
            true if self.session.is_tls13() => MAX_CIPHERTEXT_TLS13,
            true => MAX_CIPHERTEXT,
        };
        self.checks.require(Rule::RecordOverflow, header.length <= limit, header_bytes(chunk, 3, 5), || {
            format!("The {side} sent a record of {} bytes, over the limit of {limit}.", header.length)
        });
        // These may be written before their sender knows which version was chosen.
        let is_exempt = self.session.stage(side) == Stage::Early
            || header.content_type == content::ALERT
            || (side == Side::Client
                && !is_protected
                && !self.session.awaits_server_hello()
                && self.session.is_tls13())
            || (side == Side::Client && header.content_type == content::CHANGE_CIPHER_SPEC);
        self.directions[side].record_version = (!is_exempt).then_some((header.version, chunk.offset));
    }

    fn on_plain(&mut self, side: Side, header: Header, chunk: Chunk) {
        let body = chunk.bytes[HEADER_LEN..].to_vec();
        let stage = self.session.stage(side);
        let needs_protection = match (stage, header.content_type) {
            (_, content::APPLICATION_DATA) => true,
            (Stage::Plain, _) => false,
            // The state machine has its own words for a stray ChangeCipherSpec or hello, and for TLS 1.3 alerts.
            (Stage::Negotiated(_), content::CHANGE_CIPHER_SPEC) => self.session.owes_change_cipher_spec(side),
            (Stage::Negotiated(_), _) => true,
            (_, content::HANDSHAKE) => {
                self.session.is_tls13() && stage != Stage::Early && !matches!(body.first(), Some(1 | 2))
            }
            (_, content_type) => content_type == content::HEARTBEAT,
        };
        let may_be_new_session = self.session.closure(side).is_some();
        if needs_protection && self.judges_framing(side) && !self.session.is_hidden(side) && !may_be_new_session {
            let why = format!("The {side} sent {} in the clear.", content::name(header.content_type).replace('_', " "));
            self.checks.fail(Rule::RecordUnprotected, whole(&chunk), why);
        }
        if may_be_new_session && stage != Stage::Plain && header.content_type != content::ALERT {
            return self.on_bytes_after_closure(side, chunk);
        }
        if let Some(RecordLimit::Contents(limit)) = self.session.record_limit(side) {
            self.check_negotiated_size(side, body.len(), limit, &chunk);
        }
        let piece = Piece { content_type: header.content_type, bytes: body, at: chunk.at, ..Piece::default() };
        let carrier = self.carrier(chunk, None, piece.bytes.len());
        self.on_contents(side, piece, carrier);
    }

    pub(super) fn carrier(&self, chunk: Chunk, layout: Option<Layout>, share: usize) -> Option<Carrier> {
        self.recording.is_some().then(|| Carrier { record: Rc::new(chunk), layout, share: 0..share, padding: None })
    }

    fn check_negotiated_size(&mut self, side: Side, size: usize, limit: usize, chunk: &Chunk) {
        self.checks.require(Rule::RecordSizeLimit, size <= limit, header_bytes(chunk, 3, 5), || {
            format!("The {side} sent a record with {size} bytes of plaintext, over the negotiated {limit}.")
        });
    }

    pub(super) fn change_keys(&mut self, side: Side, stage: Stage, secrets: &Secrets) {
        let direction = &mut self.directions[side];
        direction.opener.change_keys(side, stage, &self.session, secrets);
        (direction.inflater, direction.lost_boundary) = (None, false);
        direction.nonces.clear();
    }

    fn on_protected(&mut self, side: Side, header: Header, chunk: Chunk, answer: Answer, secrets: &Secrets) {
        let may_skim = !self.needs_data() && self.directions[side].data_bytes.is_some();
        let opener = &mut self.directions[side].opener;
        let opened = match answer {
            Answer::Given(position, plain) if opener.position() == Some(position) => opener.accept(plain, &chunk.bytes),
            _ => may_skim
                .then(|| opener.skim(&chunk.bytes))
                .flatten()
                .or_else(|| opener.open(side, &chunk.bytes, &self.session, secrets)),
        };
        // The tag covers the header. When it fails, the type, version and length may not be the sender's.
        let is_discredited = opened.is_none() && opener.has_keys();
        if !is_discredited {
            self.check_header(side, header, &chunk, true);
        }
        let Some(opened) = opened else { return self.on_unopened(side, header, chunk, is_discredited) };
        self.follow_keys(side, &opened, &chunk, secrets);
        let direction = &mut self.directions[side];
        let is_expected = opened.via == Via::Current && !opened.is_first && opened.unread + opened.removed == 0;
        let is_routine = is_expected && !direction.lost_framing && direction.opener.is_stateless();
        direction.opened += 1;
        direction.lost_framing = false;
        self.checks.pass(Rule::RecordAuthentication, whole(&chunk));

        let scheme = direction.opener.proven().map(|protection| protection.keys.scheme);
        let stage = if let Via::Previous(stage) = opened.via { stage } else { self.session.stage(side) };
        let mut piece =
            Piece { content_type: header.content_type, bytes: opened.plain, stage, at: chunk.at, ..Piece::default() };
        let inner_len = piece.bytes.len();
        let mut padding = None;
        if !matches!(stage, Stage::Negotiated(_)) {
            let Some(end) = piece.bytes.iter().rposition(|&byte| byte != 0) else {
                self.checks.fail(
                    Rule::RecordType,
                    whole(&chunk),
                    format!("The {side} sent a protected record with no content type."),
                );
                return self.emit_record(side, chunk, stage, Caption::foreign("Record of zeros", String::new()));
            };
            (piece.content_type, padding) = (piece.bytes[end], Some(inner_len - end - 1));
            piece.bytes.truncate(end);
            if content::known(piece.content_type).is_none() {
                let why = format!("The {side} sent a protected record of the undefined type {}.", piece.content_type);
                self.checks.fail(Rule::RecordType, whole(&chunk), why);
            }
        }
        if scheme.is_some_and(|scheme| matches!(scheme.bulk.cipher, Cipher::Aead(_)) && scheme.layout().prefix > 0) {
            self.check_nonce(side, &chunk);
        }
        let is_compressed = scheme.is_some_and(|scheme| scheme.deflate);
        if is_compressed {
            match self.inflate(side, &piece.bytes, opened.unread + opened.removed > 0, &chunk) {
                Some(bytes) => piece.bytes = bytes,
                None => {
                    return self.emit_record(
                        side,
                        chunk,
                        stage,
                        Caption::unreadable(header.content_type, self.session.is_tls13()),
                    );
                }
            }
        }
        let limit = MAX_PLAINTEXT + usize::from(padding.is_some());
        if inner_len > limit && !is_compressed {
            let why =
                format!("The {side} sent a record with {inner_len} bytes of plaintext, over the limit of {limit}.");
            self.checks.fail(Rule::RecordOverflow, header_bytes(&chunk, 3, 5), why);
        }
        match self.session.record_limit(side).filter(|_| stage != Stage::Early) {
            Some(RecordLimit::Contents(limit)) => self.check_negotiated_size(side, piece.bytes.len(), limit, &chunk),
            Some(RecordLimit::Protected(limit)) => self.check_negotiated_size(side, inner_len, limit, &chunk),
            None => {}
        }
        if is_routine && piece.content_type == content::APPLICATION_DATA {
            self.turn = Turn::Opened;
        }
        let layout = Some(scheme.map(|scheme| scheme.layout()).unwrap_or_default());
        let carrier = self.carrier(chunk, layout, if is_compressed { 0 } else { piece.bytes.len() });
        self.on_contents(side, piece, carrier.map(|carrier| Carrier { padding, ..carrier }));
    }

    /// Acts on what opening a record showed about the records before it.
    fn follow_keys(&mut self, side: Side, opened: &Opened, chunk: &Chunk, secrets: &Secrets) {
        let suspect = self.directions[side].suspect.take_if(|_| opened.follows_altered);
        if let Some(suspect) = suspect {
            self.convict(side, suspect);
            self.session.hide(side);
        }
        if opened.removed > 0 {
            let why = format!(
                "This record from the {side} opens only if {} missing before it.",
                match opened.removed {
                    1 => "one record is".to_owned(),
                    count => format!("{count} records are"),
                }
            );
            self.checks.fail(Rule::RecordSequence, whole(chunk), why);
            self.directions[side]
                .hinder(Hindrance::new(Reason::Altered, "Records were removed from the stream or moved within it."));
            self.lose_place(side);
        }
        match opened.via {
            Via::Current => {}
            Via::Ahead(stage) => {
                self.session.jump(side, stage, opened.unread, &mut World { secrets, now: 0, checks: &mut self.checks });
                self.drop_partial_messages(side);
                let direction = &mut self.directions[side];
                (direction.inflater, direction.suspect) = (None, None);
                direction.lost_boundary &= direction.opener.position().is_some_and(|(_, next)| next > 1);
                direction.nonces.clear();
            }
            Via::Previous(stage) => {
                let why = format!("The {side} still uses its {}, after the message that ended them.", stage.name());
                self.checks.fail(Rule::RecordWrongKeys, whole(chunk), why);
            }
        }
        let direction = &mut self.directions[side];
        if let Some(protection) = direction.opener.proven().filter(|_| opened.is_first) {
            self.session.confirm(side, &protection.keys, &mut self.checks);
            let stage = self.session.stage(side);
            if matches!(stage, Stage::Negotiated(_)) {
                direction.proven_stages.push(stage);
            }
            if matches!(stage, Stage::Application(_) | Stage::Negotiated(_)) {
                direction.data_bytes.get_or_insert(0);
            }
        }
    }

    /// Files the violation for a record that failed before its keys were known to be right.
    pub(super) fn convict(&mut self, side: Side, suspect: Suspect) {
        let earlier = self.checks.take();
        let why = format!(
            "A record from the {side} fails authentication, although its {} open other records.",
            suspect.stage.name()
        );
        self.checks.fail(Rule::RecordAuthentication, Place::Whole, why);
        let results = self.checks.take();
        self.ledger.file(results, Some(side), suspect.locus, self.recording.as_mut());
        self.ledger.withdraw_unchecked(Rule::RecordAuthentication, side, WRONG_SECRET);
        let direction = &mut self.directions[side];
        direction.pending.extend(earlier);
        direction.hindrance.take_if(|hindrance| hindrance.reason == Reason::WrongSecret);
        direction.hinder(Hindrance::new(Reason::Altered, ALTERED));
    }

    fn on_unopened(&mut self, side: Side, header: Header, chunk: Chunk, is_discredited: bool) {
        let stage = self.session.stage(side);
        let direction = &self.directions[side];
        let opener = &direction.opener;
        let is_proven = opener.proven().is_some();
        if is_proven && self.session.closure(side).is_some() && !direction.lost_framing {
            self.checks.skip(
                Rule::RecordAuthentication,
                "a record after the closing alert is not under this connection's keys",
            );
            return self.on_bytes_after_closure(side, chunk);
        }
        // A client whose early data is refused moves to its next keys with no message to mark the point.
        let may_have_moved_on = stage == Stage::Early && !self.session.accepted_early_data();
        let (is_first, follows_gap) = (opener.failures() == 1, opener.follows_gap());
        let hindrance = match opener.hindrance() {
            Some(hindrance) => hindrance.clone(),
            None if stage == Stage::Plain && !follows_gap => self.session.why_no_scheme(),
            None if follows_gap || (direction.has_gap && !is_proven && matches!(stage, Stage::Negotiated(1..))) => {
                Hindrance::new(Reason::CaptureGap, "Records after a gap in the capture cannot be opened.")
            }
            None if is_proven && !may_have_moved_on => Hindrance::new(Reason::Altered, ALTERED),
            None => Hindrance::new(Reason::WrongSecret, WRONG_SECRET),
        };
        match hindrance.reason {
            Reason::Altered if is_first => {
                let why = format!(
                    "A record from the {side} fails authentication, although its {} opened the one before.",
                    stage.name()
                );
                self.checks.fail(Rule::RecordAuthentication, whole(&chunk), why);
            }
            _ => self.checks.skip(Rule::RecordAuthentication, hindrance.message.clone()),
        }
        if header.content_type == content::HEARTBEAT && self.judges_framing(side) {
            self.session.check_heartbeats_agreed(side, &mut self.checks);
        }
        let opener = &self.directions[side].opener;
        if opener.is_resigned() && opener.is_stateless() {
            self.turn = Turn::Routine(side, chunk.bytes.len() as u64);
        }
        let is_suspect = hindrance.reason == Reason::WrongSecret && is_first;
        self.directions[side].hinder(hindrance);
        self.directions[side].lost_framing |= is_discredited;
        if stage != Stage::Early {
            self.lose_place(side);
        }
        self.emit_record(side, chunk, stage, Caption::unreadable(header.content_type, self.session.is_tls13()));
        let direction = &mut self.directions[side];
        if let Some(locus) = direction.last.filter(|_| is_suspect) {
            direction.suspect = Some(Suspect { locus, stage });
        }
    }

    fn check_nonce(&mut self, side: Side, chunk: &Chunk) {
        let Some(&nonce) = chunk.bytes[HEADER_LEN..].first_chunk() else { return };
        let nonces = &self.directions[side].nonces;
        self.checks.require(Rule::RecordNonceReuse, !nonces.contains(&nonce), header_bytes(chunk, 5, 13), || {
            format!("The {side} repeats the explicit nonce {}.", wire::text::hex(&nonce))
        });
        self.directions[side].remember_nonce(nonce);
    }

    fn inflate(&mut self, side: Side, compressed: &[u8], follows_loss: bool, chunk: &Chunk) -> Option<Vec<u8>> {
        let direction = &mut self.directions[side];
        let inflater = direction.inflater.get_or_insert_with(Inflater::new);
        if follows_loss {
            inflater.abandon();
        }
        let was_sound = inflater.is_sound();
        let bytes = inflater.inflate(compressed);
        if was_sound {
            self.checks.require(Rule::RecordDecompression, bytes.is_some(), whole(chunk), || {
                format!("A record from the {side} does not inflate to at most {MAX_PLAINTEXT} bytes.")
            });
        }
        if bytes.is_none() {
            let reason = if follows_loss { Reason::CaptureGap } else { Reason::Unsupported };
            direction.hinder(Hindrance::new(
                reason,
                "Compressed records depend on all before them, so none can be read after one is lost.",
            ));
            self.lose_place(side);
        }
        bytes
    }

    /// Judges the version in the latest record's header, now that its message has been stepped.
    pub(super) fn check_record_version(&mut self, side: Side) {
        let Some((version, offset)) = self.directions[side].record_version.take() else { return };
        let place = Place::Stream(offset + 1..offset + 3);
        match self.session.version().filter(|_| self.session.is_followed()) {
            Some(Version::TLS13) => {
                self.checks.require(Rule::RecordVersion, version == Version::TLS12, place, || {
                    format!("The {side} sent a record with the version 0x{:04x}.", version.0)
                });
            }
            Some(agreed) if agreed != version && self.session.stage(side) == Stage::Plain => {
                self.checks.fail(
                    Rule::Tolerated,
                    place,
                    format!("The {side} sent a record that says {version} in a {agreed} connection."),
                );
            }
            _ => {}
        }
    }
}

const WRONG_SECRET: &str = "A secret for this connection was found, but it does not open the records. Check that it is whole and from this run.";
