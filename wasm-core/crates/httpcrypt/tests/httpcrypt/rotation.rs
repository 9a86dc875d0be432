//! Keys over time, and what is kept under them.

use crate::support::*;
use httpcrypt::http;
use httpcrypt::{ClientSettings, KeyEvent, KeySource, Keying, Rule, ServerKeys, ServerSettings, Suite};
use wire::{Side, Verdict};

fn rotating(adjust: impl FnOnce(&mut ClientSettings, &mut ServerSettings)) -> Pair {
    Pair::paper(|client, server| {
        (client.source, server.keys, server.ttl_seconds) =
            (KeySource::Options, ServerKeys::Rotating(Suite::X25519), 100);
        adjust(client, server);
    })
}

fn latest_keying(pair: &mut Pair) -> Keying {
    pair.reconnect();
    pair.ask(GET).unwrap();
    pair.served.last().unwrap().1
}

#[test]
fn a_key_is_published_for_one_ttl_accepted_for_two_and_then_gone() {
    let mut pair = rotating(|client, server| {
        (client.uses_tickets, server.issues_tickets, server.requires_tokens) = (true, true, false)
    });
    let first = pair.server.published(HOST).unwrap().clone();
    (0..2).for_each(|_| drop(pair.ask(GET)));
    let (recorded, with_ticket) = (pair.wire.clone(), pair.wire[4].1.clone());
    assert!(text(&with_ticket).contains("Session-Ticket"));

    assert_eq!((pair.advance(99), pair.server.next_change()), (Vec::new(), Some(1100)));
    assert!(matches!(&pair.advance(1)[..], [KeyEvent::Published { announcement, .. }] if *announcement != first));
    assert_eq!(pair.advance(99), []);
    pair.serve(&with_ticket);
    assert_eq!((pair.served.len(), pair.server.key_pairs().count()), (3, 2));
    assert_eq!(judge(&recorded, pair.server.key_pairs().cloned().collect()).unwrap().0.verdict, Verdict::Conforms);

    assert!(
        matches!(&pair.advance(1)[..], [KeyEvent::Erased { announcement, .. }, KeyEvent::Published { .. }] if *announcement == first)
    );
    // Neither the open connection's key, the cache nor the ticket outlives it.
    pair.serve(&with_ticket);
    assert_eq!((pair.served.len(), &pair.refusals[..]), (3, &[Rule::KeyId][..]));
    assert_eq!(judge(&recorded, pair.server.key_pairs().cloned().collect()).unwrap().0.app_data.client, None);
}

#[test]
fn the_client_asks_again_after_the_ttl_or_a_hint() {
    let mut pair = rotating(|_, _| {});
    let lookups = |pair: &Pair| pair.wire.iter().filter(|(_, bytes)| bytes.starts_with(b"OPTIONS")).count();
    for (seconds, expected) in [(0, 1), (99, 1), (1, 2), (1000, 3)] {
        pair.advance(seconds);
        assert_eq!((pair.ask(GET), lookups(&pair)), (Ok(OK.to_vec()), expected));
    }
    let now = pair.now;
    pair.advance(200);
    // The server's clock has jumped, and the client's has not.
    pair.now = now;
    assert_eq!((pair.ask(GET), lookups(&pair), pair.refusals), (Ok(OK.to_vec()), 4, vec![Rule::KeyId]));
}

#[test]
fn the_cache_helps_a_reused_key_and_drops_the_least_recently_used() {
    for (reuses, expected) in [(false, Keying::Computed), (true, Keying::Cached)] {
        let mut pair = Pair::paper(|client, _| client.reuses_key = reuses);
        pair.ask(GET).unwrap();
        pair.client.end_session();
        assert_eq!(latest_keying(&mut pair), expected);
    }
    let mut pair = Pair::paper(|_, server| server.cache_size = 2);
    let requests = [0, 1, 2].map(|_| {
        pair.client.end_session();
        http::join(&pair.sealed(GET))
    });
    let hits = [0, 1, 0, 2, 0, 1].map(|index| {
        pair.reconnect();
        pair.serve(&requests[index]);
        pair.served.last().unwrap().1 == Keying::Cached
    });
    assert_eq!(hits, [false, false, true, false, true, false]);
}

#[test]
fn a_ticket_saves_the_work_only_if_it_is_whole_current_and_the_clients_own() {
    let ticketing = || {
        let mut pair = Pair::paper(|client, server| {
            (client.uses_tickets, server.issues_tickets, server.cache_size) = (true, true, 0)
        });
        assert_eq!([latest_keying(&mut pair), latest_keying(&mut pair)], [Keying::Computed, Keying::Ticket]);
        pair.reconnect();
        pair
    };
    let mut pair = ticketing();
    pair.meddle(GET, Side::Client, |parcels| replaced(&http::join(&parcels), "Ticket: ", "Ticket: AAAA")).unwrap();
    assert_eq!(pair.served[2].1, Keying::Computed);

    let mut pair = ticketing();
    let ticket = text(&pair.wire[2].1).lines().find(|line| line.starts_with("Session-Ticket")).unwrap().to_owned();
    pair.client.end_session();
    pair.meddle(GET, Side::Client, |parcels| replaced(&http::join(&parcels), "Host:", &format!("{ticket}\r\nHost:")))
        .unwrap();
    assert_eq!(pair.served[2].1, Keying::Computed);

    let mut pair = ticketing();
    pair.advance(86_400);
    assert_eq!(latest_keying(&mut pair), Keying::Computed);
}
