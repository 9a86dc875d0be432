//! Algorithms, which compute a time or a reputation.

use super::cursor::{Cursor, Parsed};
use crate::model::{Algorithm, Formula, Instruction, Operator};

/// From the loosest binding to the tightest.
const LEVELS: [&[(&str, Operator)]; 5] = [
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[
        ("==", Operator::Equal),
        ("!=", Operator::Unequal),
        ("<=", Operator::AtMost),
        (">=", Operator::AtLeast),
        ("<", Operator::Less),
        (">", Operator::Greater),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide)],
];

pub fn timing(cursor: &mut Cursor) -> Parsed<()> {
    let algorithm = algorithm(cursor, "alg radio(message) { return 18 + size(message) * 0.12; }")?;
    if algorithm.parameters.len() != 1 {
        let hint = "It stands for the message or the call, as in alg radio(message).";
        return Err(algorithm.name.place.fault("An algorithm takes one parameter.", hint));
    }
    cursor.model.algorithms.push(algorithm);
    Ok(())
}

pub fn reputation(cursor: &mut Cursor) -> Parsed<()> {
    const EXAMPLE: &str = "reputation { #rep = 0; algorithm rate(points) { rep = rep + points; } }";
    cursor.block(EXAMPLE, &mut |cursor| {
        if cursor.eat("#") {
            let name = cursor.name(EXAMPLE)?;
            cursor.expect("=", EXAMPLE)?;
            let sign = if cursor.eat("-") { -1.0 } else { 1.0 };
            let value = sign * cursor.number(EXAMPLE)?;
            cursor.model.reputation.initial.push((name, value));
            return cursor.expect(";", EXAMPLE);
        }
        cursor.expect_keyword("algorithm", EXAMPLE)?;
        let algorithm = algorithm(cursor, EXAMPLE)?;
        cursor.model.reputation.algorithms.push(algorithm);
        Ok(())
    })
}

fn algorithm(cursor: &mut Cursor, example: &str) -> Parsed<Algorithm> {
    let name = cursor.name(example)?;
    cursor.expect("(", example)?;
    let parameters = cursor.list(")", example, &|cursor| cursor.name(example))?;
    Ok(Algorithm { name, parameters, body: body(cursor, example)? })
}

fn body(cursor: &mut Cursor, example: &str) -> Parsed<Vec<Instruction>> {
    let mut instructions = Vec::new();
    cursor.block(example, &mut |cursor| instruction(cursor).map(|instruction| instructions.push(instruction)))?;
    Ok(instructions)
}

fn instruction(cursor: &mut Cursor) -> Parsed<Instruction> {
    const EXAMPLE: &str = "if (n > 0) { t = t + 18; } else { return t; }";
    if cursor.keyword("while") {
        return Ok(Instruction::While(parenthesised(cursor)?, body(cursor, EXAMPLE)?));
    }
    if cursor.keyword("if") {
        let (condition, then) = (parenthesised(cursor)?, body(cursor, EXAMPLE)?);
        let otherwise = if cursor.keyword("else") { body(cursor, EXAMPLE)? } else { Vec::new() };
        return Ok(Instruction::If(condition, then, otherwise));
    }
    let instruction = if cursor.keyword("return") {
        Instruction::Return(formula(cursor, 0)?)
    } else {
        let name = cursor.name(EXAMPLE)?;
        cursor.expect("=", EXAMPLE)?;
        Instruction::Assign(name, formula(cursor, 0)?)
    };
    cursor.expect(";", EXAMPLE)?;
    Ok(instruction)
}

fn parenthesised(cursor: &mut Cursor) -> Parsed<Formula> {
    cursor.expect("(", "(a + b)")?;
    cursor.descend()?;
    let inner = formula(cursor, 0)?;
    cursor.ascend(1);
    cursor.expect(")", "(a + b)")?;
    Ok(inner)
}

fn formula(cursor: &mut Cursor, level: usize) -> Parsed<Formula> {
    let Some(operators) = LEVELS.get(level) else { return operand(cursor) };
    let mut left = formula(cursor, level + 1)?;
    let mut chained = 0;
    while let Some(&(_, operator)) = operators.iter().find(|(mark, _)| cursor.eat(mark)) {
        // Each operator of a chain deepens the tree.
        cursor.descend()?;
        chained += 1;
        left = Formula::Binary(Box::new(left), operator, Box::new(formula(cursor, level + 1)?));
    }
    cursor.ascend(chained);
    Ok(left)
}

fn operand(cursor: &mut Cursor) -> Parsed<Formula> {
    const EXAMPLE: &str = "18 + size(message[3]) * 0.12 / quality()";
    if cursor.sees("(") {
        return parenthesised(cursor);
    }
    if cursor.sees_number() {
        return cursor.number(EXAMPLE).map(Formula::Number);
    }
    if cursor.eat("-") {
        cursor.descend()?;
        let negated = operand(cursor)?;
        cursor.ascend(1);
        return Ok(Formula::Binary(Box::new(Formula::Number(0.0)), Operator::Subtract, Box::new(negated)));
    }
    let (word, name) = (cursor.next_word(), cursor.name(EXAMPLE)?);
    if !cursor.eat("(") {
        return Ok(Formula::Variable(name));
    }
    let formula = match word {
        "quality" => Formula::Quality,
        "used" => Formula::Used(cursor.name(EXAMPLE)?),
        "exists" => Formula::Exists(cursor.name(EXAMPLE)?),
        "size" => {
            let (value, mut index) = (cursor.name(EXAMPLE)?, None);
            if cursor.eat("[") {
                index = Some(cursor.integer(EXAMPLE)?);
                cursor.expect("]", EXAMPLE)?;
            }
            Formula::Size(value, index)
        }
        _ => {
            let hint = "It can call size, quality, used and exists.";
            return Err(name.place.fault(format!("An algorithm cannot call {word}."), hint));
        }
    };
    cursor.expect(")", EXAMPLE)?;
    Ok(formula)
}
