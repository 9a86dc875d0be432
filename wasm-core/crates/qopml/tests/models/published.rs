//! Against the paper's figures, and the results of AQoPA 0.9.5.

use crate::support::{first_error, *};
use qopml::{ModelFile, ModelOutcome, ModelResults};
use std::path::{Path, PathBuf};

fn run_folder(folder: &Path) -> ModelResults {
    let read =
        |name: &str| ModelFile { name: name.to_owned(), text: std::fs::read_to_string(folder.join(name)).unwrap() };
    let results = qopml::run(&["model.qopml", "metrics.qopml", "versions.qopml"].map(read), &Default::default());
    assert_eq!(first_error(&results), None, "{folder:?}");
    results
}

/// A host's name, its seconds and whether it was left waiting.
type Host = (String, f64, bool);

/// Each version's hosts.
fn expected(folder: &Path) -> Vec<(String, Vec<Host>)> {
    let mut versions: Vec<(String, Vec<_>)> = Vec::new();
    for line in std::fs::read_to_string(folder.join("result.txt")).unwrap().lines() {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["Version", name] => versions.push((name.to_owned(), Vec::new())),
            [host, seconds, state, ..] if state.starts_with("Finished") => {
                let entry = (host.to_owned(), seconds.parse().unwrap(), line.contains("Infinite loop"));
                versions.last_mut().unwrap().1.push(entry);
            }
            _ => {}
        }
    }
    versions
}

#[test]
fn every_host_has_aqopas_time() {
    let Some(root) = shared("data/qopml") else { return };
    let groups = ["paper-tls", "shipped", "probes"].map(|group| std::fs::read_dir(root.join(group)).unwrap());
    let folders: Vec<PathBuf> = groups.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    let mut compared = 0;
    for folder in folders.iter().filter(|path| path.join("result.txt").exists() && !path.ends_with("link-10mbps")) {
        let (results, wanted) = (run_folder(folder), expected(folder));
        assert_eq!(results.versions.len(), wanted.len(), "{folder:?}");
        for (name, hosts) in wanted {
            let version = results.versions.iter().find(|version| version.name == name).unwrap();
            assert_eq!(version.hosts.len(), hosts.len(), "{folder:?} {name}");
            for (host, seconds, waits) in hosts {
                let found = version.hosts.iter().find(|found| found.name == host).unwrap();
                println!("{folder:?} {name} {host}");
                assert_close(found.seconds, seconds);
                assert_eq!(!found.waits_at.is_empty(), waits);
            }
        }
        compared += 1;
    }
    assert_eq!(compared, 19);
}

#[test]
fn a_link_in_megabits_is_not_a_million_times_too_slow() {
    let Some(folder) = shared("data/qopml/probes/link-10mbps") else { return };
    assert_close(run_folder(&folder).versions[0].total_seconds, 0.1 + 0.3 + 8000.0 / (10.0 * 1024.0 * 1024.0));
}

#[test]
fn the_models_that_aqopa_did_not_finish_come_to_an_end() {
    for name in ["roller-coaster", "qopml-comm"] {
        let Some(folder) = shared(&format!("data/qopml/shipped/{name}")) else { return };
        for version in run_folder(&folder).versions {
            let has_ended =
                matches!(version.outcome, ModelOutcome::Finished | ModelOutcome::Idle | ModelOutcome::Deadlock);
            assert!(has_ended && version.total_seconds > 0.0, "{name} {}: {}", version.name, version.summary);
        }
    }
}

#[test]
fn our_case_study_gives_the_papers_totals() {
    let results = run(&example("case-study"));
    assert_eq!(results.diagnostics, []);
    let totals: Vec<_> = results.versions.iter().map(|version| version.total_seconds).collect();
    assert_eq!(totals.iter().map(|total| format!("{total:.6}")).collect::<Vec<_>>()[..2], ["42.869053", "5.792095"]);
    assert!((totals[0] - 42.86).abs() < 0.015 && (totals[1] - 5.79).abs() < 0.015);
    assert_eq!([format!("{:.2}", totals[2]), format!("{:.2}", totals[3])], ["53.65", "17.78"]);
}

#[test]
fn the_papers_listings_run_as_they_are_printed() {
    let Some(path) = shared("papers/qop-ml.txt") else { return };
    let paper = std::fs::read_to_string(path).unwrap();
    let between = |start: &str, end: &str| {
        let from = paper.find(start).unwrap();
        &paper[from..from + paper[from..].find(end).unwrap()]
    };
    let listings = [
        between("fun id()", "Equations"),
        between("eq dec(", "Channels"),
        between("channel ch1", "Protocol Flow"),
        between("host Client (rr)", "Listing 2."),
        between("host Server (rr)", "To analyse"),
        between("metrics\n\n{", "2.3 Process"),
        between("version 1\n", "The second version"),
    ];
    let results = run(&listings.join("\n"));
    assert_eq!(first_error(&results), None);
    let totals: Vec<_> = results.versions.iter().map(|version| format!("{:.6}", version.total_seconds)).collect();
    assert_eq!(totals, ["37.663817", "0.018613"]);
}
