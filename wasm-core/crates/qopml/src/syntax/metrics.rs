//! Tables of what each function costs.

use super::cursor::{Cursor, Parsed};
use super::{media, versions};
use crate::model::{Amount, MetricRow, MetricSet, SizeRule, TimeRule, TimeUnit};

const HEAD: &str = "primhead[function][algorithm][time:exact(ms)][size:ratio];";

#[derive(Clone, Copy)]
enum Column {
    Key,
    Time(TimeUnit),
    TimeRange(TimeUnit),
    TimeAlgorithm(TimeUnit),
    /// With the bytes in its unit of size.
    TimeBlocks(TimeUnit, f64),
    Size(f64),
    SizeRatio,
    SizeBlocks(f64),
    SizeNested,
    Current,
    Reputation,
}

pub fn section(cursor: &mut Cursor) -> Parsed<()> {
    const EXAMPLE: &str = "metrics { conf(pc) { CPU = any; } data(pc) { … } }";
    cursor.block(EXAMPLE, &mut |cursor| {
        if cursor.keyword("set") {
            return versions::binding(cursor).map(|binding| cursor.model.bindings.push(binding));
        }
        let is_description = cursor.keyword("conf");
        if !is_description && !cursor.keyword("data") {
            return Err(cursor.unknown_word("a block of metrics", &["conf", "data", "set"]));
        }
        if !is_description && !cursor.eat("+") {
            cursor.eat("*");
        }
        cursor.expect("(", EXAMPLE)?;
        let name = cursor.dotted_name(EXAMPLE)?;
        cursor.expect(")", EXAMPLE)?;
        let rows = if is_description { description(cursor).map(|()| Vec::new())? } else { tables(cursor)? };
        cursor.model.metrics.push(MetricSet { name, rows });
        Ok(())
    })
}

fn description(cursor: &mut Cursor) -> Parsed<()> {
    const EXAMPLE: &str = "conf(pc) { CPU = Intel Core i7 3.20GHz; }";
    cursor.block(EXAMPLE, &mut |cursor| {
        cursor.name(EXAMPLE)?;
        cursor.skip_free_text(&['=', ';', '}']);
        cursor.expect("=", EXAMPLE)?;
        cursor.skip_free_text(&[';', '}']);
        cursor.expect(";", EXAMPLE)
    })
}

fn tables(cursor: &mut Cursor) -> Parsed<Vec<MetricRow>> {
    let (mut rows, mut columns) = (Vec::new(), None);
    cursor.block("data(pc) { primhead[…]; primitive[…]; }", &mut |cursor| {
        let start = cursor.here();
        if cursor.eat("#") {
            columns = None;
        } else if cursor.keyword("primhead") {
            columns = Some(head(cursor)?);
        } else if cursor.keyword("primitive") {
            let no_head = || start.fault("This row has no head.", format!("Begin its table like this: {HEAD}"));
            rows.push(row(cursor, columns.as_deref().ok_or_else(no_head)?)?);
        } else {
            return Err(cursor.unknown_word("a line of a table", &["primhead", "primitive", "#"]));
        }
        Ok(())
    })?;
    Ok(rows)
}

fn head(cursor: &mut Cursor) -> Parsed<Vec<Column>> {
    cursor.enclosed('[', ']', HEAD)?;
    let mut columns = Vec::new();
    while cursor.eat("[") {
        columns.push(column(cursor)?);
        cursor.expect("]", HEAD)?;
    }
    cursor.expect(";", HEAD)?;
    Ok(columns)
}

fn column(cursor: &mut Cursor) -> Parsed<Column> {
    let start = cursor.here();
    cursor.skip_free_text(&[':', ']', ';']);
    let subject = cursor.source(cursor.since(start)).trim().to_ascii_lowercase();
    if !cursor.eat(":") {
        return Ok(Column::Key);
    }
    let kind = cursor.name(HEAD)?;
    let kind = cursor.model.text(kind).to_ascii_lowercase();
    Ok(match (subject.as_str(), kind.as_str()) {
        // The paper names the security attribute, availability, before the time.
        ("time", "exact") | (_, "time") => Column::Time(in_parentheses(cursor, &media::time_unit)?),
        ("time", "range") => Column::TimeRange(in_parentheses(cursor, &media::time_unit)?),
        ("time", "algorithm") => Column::TimeAlgorithm(in_parentheses(cursor, &media::time_unit)?),
        ("time", "block") => in_parentheses(cursor, &|cursor| {
            let (place, unit) = (cursor.here(), media::time_unit(cursor)?);
            if unit.depends_on_size() {
                return Err(place.fault("A block's time is in ms or s.", "Write time:block(ms,B)."));
            }
            cursor.expect(",", "time:block(ms,B)")?;
            Ok(Column::TimeBlocks(unit, size_unit(cursor)?))
        })?,
        ("size" | "output_size", "exact") => Column::Size(in_parentheses(cursor, &size_unit)?),
        ("size" | "output_size", "block") => Column::SizeBlocks(in_parentheses(cursor, &size_unit)?),
        ("size" | "output_size", "ratio" | "sum_ratio") => Column::SizeRatio,
        ("size" | "output_size", "nested") => Column::SizeNested,
        ("current" | "energy", "exact") => in_parentheses(cursor, &|cursor| {
            cursor.expect_keyword("mA", "current:exact(mA)").map(|()| Column::Current)
        })?,
        ("reputation", "algorithm") => Column::Reputation,
        _ => {
            let hint = "Known are time:exact, range, block and algorithm; size:exact, ratio, sum_ratio, block and \
                nested; current:exact; and reputation:algorithm.";
            return Err(cursor.since(start).fault("This kind of column is unknown.", hint));
        }
    })
}

fn in_parentheses<T>(cursor: &mut Cursor, inner: &dyn Fn(&mut Cursor) -> Parsed<T>) -> Parsed<T> {
    cursor.expect("(", HEAD)?;
    let value = inner(cursor)?;
    cursor.expect(")", HEAD)?;
    Ok(value)
}

fn size_unit(cursor: &mut Cursor) -> Parsed<f64> {
    let unit = [("B", 1.0), ("b", 0.125)].into_iter().find(|(word, _)| cursor.keyword(word));
    unit.map(|(_, bytes)| bytes).ok_or_else(|| cursor.unexpected("a unit of size", "Write B for bytes or b for bits."))
}

fn row(cursor: &mut Cursor, columns: &[Column]) -> Parsed<MetricRow> {
    const EXAMPLE: &str = "primitive[enc][AES][0.05][1:1];";
    cursor.expect("[", EXAMPLE)?;
    let function = cursor.name(EXAMPLE)?;
    cursor.expect("]", EXAMPLE)?;
    let mut row =
        MetricRow { function, keys: Vec::new(), time: None, size: None, milliamperes: None, reputation: None };
    let miscounted = |cursor: &Cursor, how: &str| {
        let hint = format!("Its head has {} columns.", columns.len() + 1);
        cursor.here().fault(format!("This row has too {how} cells."), hint)
    };
    for &column in columns {
        if !cursor.sees("[") {
            return Err(miscounted(cursor, "few"));
        }
        cell(cursor, column, &mut row)?;
    }
    if cursor.sees("[") {
        return Err(miscounted(cursor, "many"));
    }
    cursor.expect(";", EXAMPLE)?;
    Ok(row)
}

fn cell(cursor: &mut Cursor, column: Column, row: &mut MetricRow) -> Parsed<()> {
    let example = match column {
        Column::Key => return cursor.enclosed('[', ']', "[AES]").map(|(key, _)| row.keys.push(key)),
        Column::Time(unit) if unit.depends_on_size() => "[0.002:1], for that rate on argument 1",
        Column::Time(_) | Column::Size(_) | Column::Current => "[2.5]",
        Column::TimeRange(_) => "[1.5..4]",
        Column::TimeAlgorithm(_) | Column::Reputation => "[name_of_an_algorithm]",
        Column::TimeBlocks(..) => "[1:34:16], for 34 per block of 16 in argument 1",
        Column::SizeRatio => "[1:0.5], for half of argument 1, or [1:1,2:3]",
        Column::SizeBlocks(_) => "[1:16], for argument 1 in whole blocks of 16",
        Column::SizeNested => "[1:2], for argument 2 of the call in argument 1",
    };
    cursor.expect("[", example)?;
    match column {
        Column::Key => {}
        Column::Time(unit) | Column::TimeRange(unit) | Column::TimeAlgorithm(unit) => {
            let amount = amount(cursor, column, example)?;
            let mut arguments = Vec::new();
            while unit.depends_on_size() && cursor.eat(if arguments.is_empty() { ":" } else { "," }) {
                arguments.push(position(cursor, example)?);
            }
            row.time = Some(TimeRule::Rate { amount, unit, arguments });
        }
        Column::TimeBlocks(unit, bytes) => {
            let has_position = cursor.count_before(':', ']') > 1;
            let arguments = if has_position { vec![position_and_colon(cursor, example)?] } else { Vec::new() };
            let seconds = unit.seconds(cursor.number(example)?, 0.0);
            cursor.expect(":", example)?;
            row.time = Some(TimeRule::Blocks { seconds, bytes: block_size(cursor, example)? * bytes, arguments });
        }
        Column::Size(bytes) => row.size = Some(SizeRule::Exact(cursor.number(example)? * bytes)),
        Column::SizeRatio => {
            let mut weights = Vec::new();
            while weights.is_empty() || cursor.eat(",") {
                weights.push((position_and_colon(cursor, example)?, cursor.number(example)?));
            }
            row.size = Some(SizeRule::Weighted(weights));
        }
        Column::SizeBlocks(bytes) => {
            let argument = position_and_colon(cursor, example)?;
            row.size = Some(SizeRule::Padded { argument, bytes: block_size(cursor, example)? * bytes });
        }
        Column::SizeNested => {
            let argument = position_and_colon(cursor, example)?;
            row.size = Some(SizeRule::Nested { argument, inner: position(cursor, example)? });
        }
        Column::Current => row.milliamperes = Some(cursor.number(example)?),
        Column::Reputation => row.reputation = Some(cursor.name(example)?),
    }
    cursor.expect("]", example)
}

fn amount(cursor: &mut Cursor, column: Column, example: &str) -> Parsed<Amount> {
    match column {
        Column::TimeAlgorithm(_) => cursor.name(example).map(Amount::Algorithm),
        Column::TimeRange(_) => {
            let low = cursor.number(example)?;
            cursor.expect("..", example)?;
            Ok(Amount::Range(low, cursor.number(example)?))
        }
        _ => cursor.number(example).map(Amount::Number),
    }
}

fn position(cursor: &mut Cursor, example: &str) -> Parsed<usize> {
    let place = cursor.here();
    let position = cursor.integer(example)?.checked_sub(1);
    position.ok_or_else(|| place.fault("There is no argument 0.", "In metrics, arguments count from 1."))
}

fn position_and_colon(cursor: &mut Cursor, example: &str) -> Parsed<usize> {
    let position = position(cursor, example)?;
    cursor.expect(":", example)?;
    Ok(position)
}

fn block_size(cursor: &mut Cursor, example: &str) -> Parsed<f64> {
    let (place, size) = (cursor.here(), cursor.number(example)?);
    if size > 0.0 { Ok(size) } else { Err(place.fault("A block cannot be empty.", "Give its size.")) }
}
