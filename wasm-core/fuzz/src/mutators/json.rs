//! Changes one value of a JSON text.

use super::{Dice, blindly};
use crate::input::text;
use serde_json::{Map, Value};
use std::cell::RefCell;
use std::collections::BTreeMap;
use wire::text::{from_hex, hex};

const MOST_SPARES: usize = 256;
const EDGES: [u64; 12] = [0, 1, 2, 5, 100, 4096, 5000, 16_385, 60_000, 604_800, u32::MAX as u64, u64::MAX];

thread_local! {
    /// Values of earlier inputs, by the names that lead to them.
    static SPARES: RefCell<BTreeMap<String, Vec<Value>>> = RefCell::default();
}

/// Keeps `value`, and gives an earlier one from the same place.
fn trade(place: &str, value: &Value, dice: &mut Dice) -> Value {
    SPARES.with_borrow_mut(|places| {
        let spares = places.entry(place.to_owned()).or_default();
        if !spares.contains(value) {
            dice.keep(spares, MOST_SPARES, value.clone());
        }
        spares[dice.below(spares.len())].clone()
    })
}

fn change_members(members: &mut Map<String, Value>, spare: &Value, place: &str, dice: &mut Dice) -> Option<()> {
    let any_name = |of: &Map<_, _>, dice: &mut Dice| dice.pick(&Vec::from_iter(of.keys())).map(ToString::to_string);
    match dice.below(8) {
        0 => members.remove(&any_name(members, dice)?).map(drop),
        1..=2 => any_name(spare.as_object()?, dice).map(|name| drop(members.insert(name.clone(), spare[name].clone()))),
        _ => {
            let name = any_name(members, dice)?;
            change(&mut members[&name], &format!("{place}/{name}"), dice)
        }
    }
}

fn change(value: &mut Value, place: &str, dice: &mut Dice) -> Option<()> {
    let spare = trade(place, value, dice);
    match (&mut *value, dice.below(8)) {
        (Value::Object(members), _) => change_members(members, &spare, place, dice)?,
        (Value::Array(items), 0..=2) => {
            items.insert(dice.below(items.len() + 1), dice.pick(spare.as_array()?)?.clone())
        }
        (Value::Array(items), roll) if !items.is_empty() => match dice.below(items.len()) {
            at if roll == 3 => drop(items.remove(at)),
            at => change(&mut items[at], place, dice)?,
        },
        (Value::Bool(truth), _) => *truth ^= true,
        (Value::Number(number), 0..=2) => *number = (*dice.pick(&EDGES)?).into(),
        (Value::Number(number), 3..=5) => *number = dice.below(2 * number.as_u64()?.clamp(4, 1 << 20) as usize).into(),
        (Value::String(words), 0..=2) => *words = text(&blindly(words.as_bytes())),
        (Value::String(digits), 3) => *digits = hex(&blindly(&from_hex(digits.as_bytes())?)),
        _ => *value = spare,
    }
    Some(())
}

pub fn mutate(json: &[u8], dice: &mut Dice) -> Option<Vec<u8>> {
    let mut value = serde_json::from_slice(json).ok()?;
    change(&mut value, "", dice)?;
    serde_json::to_vec(&value).ok()
}
