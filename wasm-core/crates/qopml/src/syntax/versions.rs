//! Versions: which hosts and processes run, how many of each, and on what hardware.

use super::cursor::{Cursor, Parsed};
use super::media;
use crate::model::{Binding, HostRun, ProcessRun, Version};

pub fn version(cursor: &mut Cursor) -> Parsed<()> {
    const EXAMPLE: &str = "version Plain { set host A(pc); run host A(*) { run Main(*) } }";
    let name = cursor.dotted_name(EXAMPLE)?;
    let mut version = Version { name, bindings: Vec::new(), runs: Vec::new(), media: Vec::new() };
    cursor.block(EXAMPLE, &mut |cursor| {
        if cursor.keyword("set") {
            version.bindings.push(binding(cursor)?);
        } else if cursor.keyword("run") {
            version.runs.push(host_run(cursor)?);
        } else if cursor.keyword("communication") {
            cursor.block("communication { medium[radio] { … } }", &mut |cursor| {
                cursor.expect_keyword("medium", "medium[radio] { … }")?;
                media::medium(cursor).map(|medium| version.media.push(medium))
            })?;
        } else {
            return Err(cursor.unknown_word("a part of a version", &["set", "run", "communication"]));
        }
        Ok(())
    })?;
    cursor.model.versions.push(version);
    Ok(())
}

/// What follows `set`.
pub fn binding(cursor: &mut Cursor) -> Parsed<Binding> {
    const EXAMPLE: &str = "set host Client(pc);";
    cursor.expect_keyword("host", EXAMPLE)?;
    let host = cursor.name(EXAMPLE)?;
    cursor.expect("(", EXAMPLE)?;
    let metrics = cursor.dotted_name(EXAMPLE)?;
    cursor.expect(")", EXAMPLE)?;
    cursor.expect(";", EXAMPLE)?;
    Ok(Binding { host, metrics })
}

fn host_run(cursor: &mut Cursor) -> Parsed<HostRun> {
    const EXAMPLE: &str = "run host Client(*){10} { run Main(*) }";
    cursor.expect_keyword("host", EXAMPLE)?;
    let (host, channels) = (cursor.name(EXAMPLE)?, cursor.selection(EXAMPLE)?);
    let mut run = HostRun { host, channels, copies: copies(cursor, EXAMPLE)?.unwrap_or(1), processes: Vec::new() };
    cursor.block(EXAMPLE, &mut |cursor| process_run(cursor).map(|process| run.processes.push(process)))?;
    Ok(run)
}

fn process_run(cursor: &mut Cursor) -> Parsed<ProcessRun> {
    const EXAMPLE: &str = "run Main(Compress, Sign){3} -> run Close(*)";
    let mut run = ProcessRun { chain: Vec::new(), copies: 1 };
    while run.chain.is_empty() || cursor.eat("->") {
        cursor.expect_keyword("run", EXAMPLE)?;
        run.chain.push((cursor.name(EXAMPLE)?, cursor.selection(EXAMPLE)?));
        if run.chain.len() == 1 {
            run.copies = copies(cursor, EXAMPLE)?.unwrap_or(1);
        }
    }
    cursor.eat(";");
    Ok(run)
}

fn copies(cursor: &mut Cursor, example: &str) -> Parsed<Option<usize>> {
    if !cursor.sees_number_after("{") {
        return Ok(None);
    }
    cursor.expect("{", example)?;
    let copies = cursor.integer(example)?;
    cursor.expect("}", example)?;
    // AQoPA reads a list of channels here and makes no use of it.
    if cursor.sees("[") {
        cursor.enclosed('[', ']', example)?;
    }
    Ok(Some(copies))
}
