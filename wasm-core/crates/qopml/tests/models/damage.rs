//! No text may panic or hang the parser or the simulator.

use crate::support::{first_error, *};

#[test]
fn damaged_models_end_with_results_or_an_error_inside_the_text() {
    const PIECES: [&str; 14] =
        ["{", "}", "(", ")", "[", "]", ";", "0", "999999999", "1e308", "é", "*", "while (true) {", "\\\\"];
    let (mut random, mut ran) = (fastrand::Rng::with_seed(7), 0);
    for original in [example("case-study"), example("sensors")] {
        let words: Vec<_> = original.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for _ in 0..1500 {
            let mut damaged = words.clone();
            for _ in 0..random.usize(1..4) {
                let choices = [words[random.usize(..words.len())], PIECES[random.usize(..PIECES.len())], ""];
                damaged[random.usize(..words.len())] = choices[random.usize(..3)];
            }
            let text = damaged.concat();
            let results = run(&text);
            assert!(first_error(&results).is_some() || !results.versions.is_empty(), "{text}");
            assert!(results.diagnostics.iter().all(|one| one.line <= text.split('\n').count() && !one.hint.is_empty()));
            assert!(results.versions.iter().all(|version| version.total_seconds.is_finite()), "{text}");
            ran += usize::from(!results.versions.is_empty());
        }
    }
    assert!(ran > 300, "only {ran} got past the parser");
}

#[test]
fn deep_nesting_is_refused() {
    let deep = |open: &str| open.repeat(100_000);
    let texts = [
        pair(&format!("x = {};", deep("f(")), "", ""),
        pair(&deep("if (true) {"), "", ""),
        format!("alg a(m) {{ return {}", deep("(")),
        format!("alg a(m) {{ return {}1; }}", deep("1 + ")),
        format!("alg a(m) {{ return {}1; }}", deep("-")),
    ];
    for text in texts {
        assert!(first_error(&run(&text)).is_some(), "{}", &text[..60]);
    }
}

#[test]
fn a_value_that_a_loop_nests_deeply_can_be_sized() {
    let body = "x = work(); while (true) { x = (x, true); out(c: x); }";
    let source = one_file(&pair(body, "while (true) { in(c: y); }", "medium[net] { default_time = 1 mspB; }"));
    let version =
        &qopml::run(&source, &qopml::SimulationOptions { budget: 1_000_000, ..Default::default() }).versions[0];
    assert!(version.outcome == qopml::ModelOutcome::OverBudget && version.hosts[0].bytes_sent > Some(1e8));
}
