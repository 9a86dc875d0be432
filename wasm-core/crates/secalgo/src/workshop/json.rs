//! Values as they cross to and from a script: JSON, with {"b": hex} for bytes, {"k": hex} for a key and {"r": {}} for
//! an object.

use crate::{DEEPEST, Refusal, Value};
use serde_json::{Value as Json, json};
use wire::text::{from_hex, hex};

pub fn read(json: &Json, depth: usize) -> Result<Value, Refusal> {
    let unreadable = || Refusal::usage("Bytes are written as pairs of hex digits.");
    let bytes = |digits: &str| from_hex(digits.as_bytes()).ok_or_else(unreadable);
    match json {
        _ if depth > DEEPEST => Err(Value::too_deep()),
        Json::Null => Ok(Value::Null),
        Json::Bool(truth) => Ok(Value::Truth(*truth)),
        Json::Number(number) => Value::number(number.as_f64().unwrap_or(f64::NAN)),
        Json::String(text) => Ok(text[..].into()),
        Json::Array(items) => items.iter().map(|item| read(item, depth + 1)).collect::<Result<_, _>>().map(Value::List),
        Json::Object(_) => match (&json["b"], &json["k"], &json["r"]) {
            (Json::String(digits), ..) => bytes(digits).map(Value::Bytes),
            (_, Json::String(digits), _) => Value::decode(&bytes(digits)?),
            (.., Json::Object(members)) => {
                let member = |(name, item): (&String, _)| Ok((name.clone(), read(item, depth + 1)?));
                members.iter().map(member).collect::<Result<_, _>>().map(Value::record)
            }
            _ => Err(unreadable()),
        },
    }
}

pub fn write(value: &Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Truth(truth) => json!(truth),
        Value::Number(number) => json!(number),
        Value::Text(text) => json!(text),
        Value::Bytes(bytes) => json!({"b": hex(bytes)}),
        Value::List(items) => items.iter().map(write).collect(),
        Value::Record(members) => {
            json!({"r": members.iter().map(|(name, item)| (name, write(item))).collect::<Json>()})
        }
        Value::Key(key) => json!({"k": hex(&value.encode()), "labels": write(&key.labels.as_record())}),
    }
}
