use crate::support::*;
use qopml::ModelOutcome::*;
use qopml::SimulationOptions;

fn warnings(text: &str) -> String {
    run(text).diagnostics.iter().map(|one| format!("{}: {}\n", one.line, one.message)).collect()
}

#[test]
fn a_deadlock_names_who_waits_for_what() {
    let version = only_version(&pair("in(d: x);", "in(c: y: |*, id(A)|);", ""));
    assert_eq!(version.outcome, Deadlock);
    assert_eq!(version.summary, "Deadlock: A.0 waits at in(d: x); B.0 waits at in(c: y: |*, id(A)|).");
}

#[test]
fn a_server_at_the_top_of_its_loop_is_idle_but_one_in_the_middle_is_stuck() {
    let client = "x = work(); out(c: x);";
    assert_eq!(only_version(&pair(client, "while (true) { in(c: y); }", "")).outcome, Idle);
    assert_eq!(only_version(&pair(client, "while (true) { in(c: y); in(c: z); }", "")).outcome, Deadlock);
}

#[test]
fn a_lost_message_and_a_call_without_a_metric_are_warned_of() {
    let said = warnings(&pair("x = f(true)[7]; out(c: x);", "work(); in(c: y);", ""));
    assert!(said.contains("2: In version v, a message from A.0 is lost"), "{said}");
    assert!(said.contains("2: f[7] has no metric in m"), "{said}");
}

#[test]
fn an_endless_model_stops_at_its_budget() {
    for endless in ["while (true) { }", "x = true; while (true) { x = (x, x); }", "while (true) { continue; }"] {
        let version = only_version(&pair(endless, "", ""));
        assert_eq!(
            (version.outcome, &version.summary[..]),
            (OverBudget, "It was stopped at its budget of 100000 steps.")
        );
    }
    let algorithm = "alg slow(m) { while (1 == 1) { x = 1; } } medium[net] { default_time = slow [ms]; }";
    assert_eq!(only_version(&pair("x = true; out(c: x);", "in(c: y);", algorithm)).outcome, OverBudget);
}

#[test]
fn conditions_follow_equations_and_compare_tuples_by_their_parts() {
    let works_if = |condition: &str| {
        let body = format!("k = f(true); if ({condition}) {{ work(); }} else {{ work(); work(); }}");
        only_version(&pair(&body, "", "eq g(f(x), x) = true;")).total_seconds < 0.15
    };
    assert!(works_if("g(k, true) == true") && works_if("(k, true) == (f(true)[other], true)"));
    assert!(!works_if("g(k, false) == true") && !works_if("(k, true) == (k, false)"));
}

#[test]
fn loops_break_and_continue() {
    let body = "x = true; while (true) { work(); x = f(x); if (x != f(f(f(true)))) { continue; } break; }";
    assert_close(only_version(&pair(body, "", "")).total_seconds, 0.3);
}

#[test]
fn end_and_stop_halt_every_host() {
    let endless = "while (true) { work(); }";
    assert_eq!(only_version(&pair("end;", endless, "")).outcome, Finished);
    assert_eq!(only_version(&pair("stop;", endless, "")).outcome, Stopped);
}

#[test]
fn a_rate_per_bit_is_eight_times_that_per_byte() {
    let rows = "metrics { data+(m) { primhead[function][time:exact(mspb)]; primitive[f][0.5:1]; } }";
    assert_close(only_version(&pair("f(work());", "", rows)).total_seconds, 0.1 + 4.0);
}

#[test]
fn a_range_is_drawn_from_the_seed() {
    let rows = "metrics { data+(m) { primhead[function][time:range(s)]; primitive[f][2..3]; } }";
    let source = one_file(&pair("f(true);", "", rows));
    let total = |seed| qopml::run(&source, &SimulationOptions { seed, ..Default::default() }).versions[0].total_seconds;
    assert!(
        (1..20).all(|seed| (2.0..3.0).contains(&total(seed)) && total(seed) == total(seed) && total(seed) != total(0))
    );
}

#[test]
fn energy_is_volts_times_amperes_times_seconds() {
    let results = run(&example("sensors"));
    assert_eq!(results.diagnostics, []);
    let sensor = &results.versions[1].hosts[0];
    let (computing, sending) = (0.002 + 2.0 * 0.0012, (25.0 + 32.0) * 8.0 / 250_000.0);
    assert_close(sensor.seconds, computing + sending);
    assert_close(sensor.joules.unwrap(), 3.0 * (0.0018 * computing + 0.0174 * sending));
    assert_eq!(sensor.bytes_sent, Some(32.0));
    let arrivals = results.versions[1].timeline.transfers.iter().filter(|transfer| transfer.to == 4);
    assert_eq!(
        arrivals.map(|transfer| ((transfer.end - transfer.start) / sending).round()).collect::<Vec<_>>(),
        [2.0; 3]
    );
}

#[test]
fn the_reputation_module_runs() {
    let more = "modules { reputation { #trust = 1; algorithm rate(points) { trust = trust * 2 + points; } } }
        metrics { data+(m) { primhead[function][reputation:algorithm]; primitive[f][rate]; } }";
    let version = only_version(&pair("f(true)[3]; f(true)[10];", "", more));
    assert_eq!(version.hosts[0].reputation, [("trust".to_owned(), 20.0)]);
    assert_eq!(version.hosts[1].reputation, [("trust".to_owned(), 1.0)]);
}
