//! Finds the project's own files, and writes what libFuzzer starts from.

use crate::targets::Target;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// The public test files, which may be absent.
pub const SHARED: &str = "../shared/data";

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The files at or under `path`, in a fixed order.
pub fn paths(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return Vec::from_iter(path.is_file().then(|| path.to_owned())) };
    let entries: BTreeSet<_> = entries.map(|entry| entry.unwrap().path()).collect();
    entries.iter().flat_map(|entry| paths(entry)).collect()
}

/// The contents of the files at or under `path` that have one of these extensions.
pub fn files(path: &str, extensions: &[&str]) -> Vec<Vec<u8>> {
    let is_wanted = |path: &PathBuf| path.extension().is_some_and(|end| extensions.iter().any(|wanted| end == *wanted));
    paths(&in_project(path)).into_iter().filter(is_wanted).map(|path| fs::read(path).unwrap()).collect()
}

/// The short string literals of these sources. Without a sanitizer, libFuzzer cannot see strings being compared.
fn keywords(sources: &[&str]) -> BTreeSet<String> {
    let is_keyword = |word: &&str| (2..=32).contains(&word.len()) && !word.contains([' ', '\\', '{']);
    let sources = sources.iter().flat_map(|path| files(&format!("wasm-core/crates/{path}"), &["rs"]));
    let code = String::from_utf8(sources.flatten().collect()).unwrap();
    let literals = code.lines().filter(|line| line.is_ascii()).flat_map(|line| line.split('"').skip(1).step_by(2));
    literals.filter(is_keyword).map(str::to_owned).collect()
}

pub fn write(target: &Target, folder: &Path) {
    let corpus = folder.join("corpus");
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in (target.seeds)().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
    let lines: String = keywords(target.keywords_in).iter().map(|word| format!("\"{word}\"\n")).collect();
    fs::write(folder.join("dictionary"), format!("\"\\x0d\\x0a\"\n{lines}")).unwrap();
}
