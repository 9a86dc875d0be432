//! Hosts, their processes, and the statements and expressions in them.

use super::cursor::{Cursor, Parsed};
use crate::model::{Action, Call, Condition, Expression, Host, Name, Process, Receive, Statement};

pub fn host(cursor: &mut Cursor) -> Parsed<()> {
    const EXAMPLE: &str = "host Client(rr)(*) { #K = key(); process Main(*) { … } }";
    let name = cursor.name(EXAMPLE)?;
    cursor.expect("(", EXAMPLE)?;
    let is_round_robin = cursor.keyword("rr");
    if !is_round_robin && !cursor.keyword("fifo") {
        return Err(cursor.unknown_word("a way to schedule the processes", &["rr", "fifo"]));
    }
    cursor.expect(")", EXAMPLE)?;
    let channels = cursor.selection(EXAMPLE)?;
    let mut host = Host { name, is_round_robin, channels, presets: Vec::new(), processes: Vec::new() };
    cursor.block(EXAMPLE, &mut |cursor| {
        if cursor.eat("#") {
            let variable = cursor.name(EXAMPLE)?;
            cursor.expect("=", EXAMPLE)?;
            host.presets.push((variable, expression(cursor)?));
            return cursor.expect(";", EXAMPLE);
        }
        if !cursor.keyword("process") {
            return Err(cursor.missing("a process, a preset or \"}\"", EXAMPLE));
        }
        let (name, channels) = (cursor.name(EXAMPLE)?, cursor.selection(EXAMPLE)?);
        host.processes.push(Process { name, channels, body: body(cursor, false, EXAMPLE)? });
        Ok(())
    })?;
    cursor.model.hosts.push(host);
    Ok(())
}

fn body(cursor: &mut Cursor, is_in_loop: bool, example: &str) -> Parsed<Vec<Statement>> {
    let mut statements = Vec::new();
    cursor.block(example, &mut |cursor| {
        if !cursor.eat(";") {
            statements.push(statement(cursor, is_in_loop)?);
        }
        Ok(())
    })?;
    Ok(statements)
}

fn statement(cursor: &mut Cursor, is_in_loop: bool) -> Parsed<Statement> {
    const EXAMPLE: &str = "M = enc(D, K)[256, AES];";
    const SUBPROCESS: &str = "subprocess Compress(*) { … }";
    let (start, word) = (cursor.here(), cursor.next_word());
    if word.is_empty() {
        return Err(cursor.missing("a statement or \"}\"", EXAMPLE));
    }
    let name = cursor.name(EXAMPLE)?;
    let action = match word {
        _ if cursor.eat("=") => Action::Assign(name, expression(cursor)?),
        "if" | "while" => return conditional(cursor, name, is_in_loop),
        "subprocess" => {
            let name = cursor.name(SUBPROCESS)?;
            cursor.selection(SUBPROCESS)?;
            let action = Action::Subprocess { name, body: body(cursor, is_in_loop, SUBPROCESS)? };
            return Ok(Statement { place: name.place, action });
        }
        "out" => send(cursor)?,
        "in" => receive(cursor, name)?,
        "break" | "continue" if !is_in_loop => {
            return Err(start.fault(format!("This {word} stands in no loop."), "To finish every host, write end;"));
        }
        "break" => Action::Break,
        "continue" => Action::Continue,
        "end" => Action::End,
        "stop" => Action::Stop,
        _ if cursor.sees("(") => Action::Perform(call(cursor, name)?),
        "process" | "host" => {
            return Err(start.fault(format!("A {word} cannot stand in a process."), "Is a \"}\" missing above?"));
        }
        _ => return Err(cursor.missing("\"=\" or \"(\"", EXAMPLE)),
    };
    let place = cursor.since(start);
    cursor.expect(";", EXAMPLE)?;
    Ok(Statement { place, action })
}

fn conditional(cursor: &mut Cursor, keyword: Name, is_in_loop: bool) -> Parsed<Statement> {
    let is_loop = cursor.model.text(keyword) == "while";
    let example = if is_loop { "while (A != B) { … }" } else { "if (A == B) { … } else { … }" };
    cursor.expect("(", example)?;
    let left = expression(cursor)?;
    let wants_equal = !cursor.eat("!=");
    let right = if !wants_equal || cursor.eat("==") { expression(cursor)? } else { Expression::Truth(true) };
    cursor.expect(")", example)?;
    let (place, condition) = (cursor.since(keyword.place), Condition { left, right, wants_equal });
    let then = body(cursor, is_in_loop || is_loop, example)?;
    if is_loop {
        return Ok(Statement { place, action: Action::While { condition, body: then } });
    }
    let otherwise = if cursor.keyword("else") { body(cursor, is_in_loop, example)? } else { Vec::new() };
    Ok(Statement { place, action: Action::If { condition, then, otherwise } })
}

fn channel(cursor: &mut Cursor, example: &str) -> Parsed<Name> {
    cursor.expect("(", example)?;
    let name = cursor.name(example)?;
    cursor.expect(":", example)?;
    Ok(name)
}

fn send(cursor: &mut Cursor) -> Parsed<Action> {
    const EXAMPLE: &str = "out(channel: M);";
    let (channel, message) = (channel(cursor, EXAMPLE)?, Expression::Variable(cursor.name(EXAMPLE)?));
    cursor.expect(")", EXAMPLE)?;
    Ok(Action::Send { channel, message })
}

fn receive(cursor: &mut Cursor, keyword: Name) -> Parsed<Action> {
    const EXAMPLE: &str = "in(channel: M); or in(channel: M: |*, id()|);";
    let (channel, variable) = (channel(cursor, EXAMPLE)?, cursor.name(EXAMPLE)?);
    let mut filters = Vec::new();
    if cursor.eat(":") {
        cursor.expect("|", EXAMPLE)?;
        filters = cursor
            .list("|", EXAMPLE, &|cursor| if cursor.eat("*") { Ok(None) } else { expression(cursor).map(Some) })?;
    }
    cursor.expect(")", EXAMPLE)?;
    let text = cursor.source(cursor.since(keyword.place)).split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(Action::Receive(Receive { channel, variable, filters, text: wire::text::shortened(text, 120) }))
}

pub fn expression(cursor: &mut Cursor) -> Parsed<Expression> {
    const EXAMPLE: &str = "f(x)[256, AES], (a, b) or x[0]";
    if cursor.eat("(") {
        return arguments(cursor).map(Expression::Tuple);
    }
    if cursor.sees_number() {
        let hint = "Values are symbolic. A number may stand in a call's square brackets, as in nonce()[256].";
        return Err(cursor.unexpected("a value", hint));
    }
    let (word, name) = (cursor.next_word(), cursor.name(EXAMPLE)?);
    match word {
        "true" => Ok(Expression::Truth(true)),
        "false" => Ok(Expression::Truth(false)),
        _ if cursor.sees("(") => call(cursor, name),
        _ if cursor.eat("[") => {
            let index = cursor.integer(EXAMPLE)?;
            cursor.expect("]", EXAMPLE)?;
            Ok(Expression::Element(name, index))
        }
        _ => Ok(Expression::Variable(name)),
    }
}

/// What follows an opening parenthesis.
fn arguments(cursor: &mut Cursor) -> Parsed<Vec<Expression>> {
    cursor.descend()?;
    let arguments = cursor.list(")", "f(a, b)", &expression)?;
    cursor.ascend(1);
    Ok(arguments)
}

fn call(cursor: &mut Cursor, function: Name) -> Parsed<Expression> {
    cursor.expect("(", "f(a, b)")?;
    match cursor.model.text(function) {
        "id" => return id(cursor, function),
        "routing_next" => return next_hop(cursor, function),
        _ => {}
    }
    let arguments = arguments(cursor)?;
    let text = if cursor.sees("[") { cursor.enclosed('[', ']', "f(x)[256, AES]")?.0 } else { String::new() };
    let label = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let label = cursor.intern(&label, cursor.since(function.place))?.symbol;
    Ok(Expression::Call(Call { function, arguments, label }))
}

fn id(cursor: &mut Cursor, function: Name) -> Parsed<Expression> {
    const EXAMPLE: &str = "id(), id(Server) or id(Server.2)";
    let mut host = None;
    if !cursor.sees(")") {
        host = Some((cursor.name(EXAMPLE)?, if cursor.eat(".") { cursor.integer(EXAMPLE)? } else { 0 }));
    }
    cursor.expect(")", EXAMPLE)?;
    Ok(Expression::Id { function, host })
}

fn next_hop(cursor: &mut Cursor, function: Name) -> Parsed<Expression> {
    let mut given = arguments(cursor)?.into_iter();
    match (given.next(), given.next(), given.next(), given.next()) {
        (Some(Expression::Variable(medium)), Some(target), from, None) => {
            Ok(Expression::NextHop { medium, target: Box::new(target), from: from.map(Box::new) })
        }
        _ => Err(cursor.since(function.place).fault(
            "routing_next takes a medium, a target, and perhaps the host to start from.",
            "Write it like this: routing_next(wsn, id(Sink))",
        )),
    }
}
