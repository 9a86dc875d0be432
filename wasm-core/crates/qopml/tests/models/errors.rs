use crate::support::{first_error, *};

#[test]
fn each_error_has_its_place_and_a_hint() {
    let cases = [
        ("fnctions { }", (1, 1), "Expected a section", "Did you mean functions?"),
        ("fun a();\r\nfun b()\r\nfun c();", (2, 8), "Expected \";\"", "Write it like this"),
        ("% é\nfunctions { fun a();", (2, 11), "never closed", "Add the \"}\""),
        ("host A(lifo)(*) { }", (1, 8), "a way to schedule", "Did you mean fifo?"),
        ("host A(rr)(*) { process P(*) { x = 5; } }", (1, 36), "Expected a value", "Values are symbolic"),
        ("host A(rr)(*) { process P(*) { break; } }", (1, 32), "stands in no loop", "write end"),
        ("metrics { data(m) { primhead[f][time:exact(ms)]; primitive[a]; } }", (1, 62), "too few cells", "2 columns"),
        ("host Alice(rr)(*) { } version v { run host Alise(*) { } }", (1, 44), "no host called", "Did you mean Alice?"),
        ("", (1, 1), "no version", "Add one"),
    ];
    for (text, place, message, hint) in cases {
        let results = run(text);
        let error = first_error(&results).unwrap();
        assert!((error.line, error.column) == place && error.message.contains(message), "{text}: {error:?}");
        assert!(error.hint.contains(hint) && results.versions.is_empty(), "{text}: {error:?}");
    }
}

#[test]
fn a_fault_at_run_time_fails_its_version() {
    let per_byte = "metrics { data+(m) { primhead[function][time:exact(mspB)]; primitive[f][1:1]; } }";
    let cases = [
        ("y = f(x);", "", "x has no value"),
        ("x = (true, true); y = x[2];", "", "there is no x[2]"),
        ("f(g(true, true));", per_byte, "The size of g is needed"),
        ("f(true);", "eq f(x) = x; eq f(true) = false;", "Two equations"),
        ("work();", "metrics { data+(m) { primhead[function][time:exact(s)]; primitive[work][1]; } }", "both match"),
        ("x = work(); out(c: x);", "medium[net] { default_time = 0 kbps; }", "would take inf"),
    ];
    for (body, more, message) in cases {
        let results = run(&pair(body, "in(c: y);", more));
        assert!(first_error(&results).is_some_and(|error| error.message.contains(message)), "{body}: {results:?}");
        assert_eq!(results.versions[0].outcome, qopml::ModelOutcome::Failed);
    }
}
