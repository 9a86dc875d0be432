//! JavaScript's values, to and from SecAlgo's.

use js_sys::{Array, JsString, Object, Uint8Array};
use secalgo::{DEEPEST, Refusal, Value};
use wasm_bindgen::prelude::*;

/// A value that holds one list many times over would otherwise take without end.
const MOST_PARTS: usize = 1 << 22;
const MOST_BYTES: usize = 256 << 20;

#[wasm_bindgen]
extern "C" {
    pub type Host;

    /// A key's encoding, the entries of a plain object, or nothing.
    #[wasm_bindgen(method, catch)]
    fn inside(this: &Host, object: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn key(this: &Host, encoding: Uint8Array) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn wants(this: &Host, job: JsValue) -> JsValue;
    #[wasm_bindgen(method)]
    pub fn refusal(this: &Host, code: &str, message: &str) -> JsValue;
    #[wasm_bindgen(method, catch)]
    pub fn warn(this: &Host, warning: &str) -> Result<(), JsValue>;
}

struct Reader<'h> {
    host: &'h Host,
    parts: usize,
    bytes: usize,
}

impl Reader<'_> {
    fn refuse(&self, Refusal { code, message }: Refusal) -> JsValue {
        self.host.refusal(code, &message)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), JsValue> {
        (self.parts, self.bytes) = (self.parts + 1, self.bytes.saturating_add(bytes));
        if self.parts > MOST_PARTS || self.bytes > MOST_BYTES {
            return Err(self.refuse(Refusal::usage("A value holds at most 256 MiB, in at most 4 million parts.")));
        }
        Ok(())
    }

    fn text(&mut self, value: &JsValue) -> Result<String, JsValue> {
        let text = value.as_string().unwrap_or_default();
        self.spend(text.len())?;
        if text.contains(char::REPLACEMENT_CHARACTER) && !value.unchecked_ref::<JsString>().is_valid_utf16() {
            return Err(self.refuse(Refusal::usage("This text has half of a surrogate pair, which UTF-8 cannot hold.")));
        }
        Ok(text)
    }

    fn read(&mut self, value: &JsValue, depth: usize) -> Result<Value, JsValue> {
        if let Some(bytes) = value.dyn_ref::<Uint8Array>() {
            self.spend(bytes.length() as usize)?;
            return Ok(Value::Bytes(bytes.to_vec()));
        }
        self.spend(0)?;
        match () {
            _ if depth > DEEPEST => Err(self.refuse(Value::too_deep())),
            _ if value.is_string() => self.text(value).map(Value::Text),
            _ if value.is_null() => Ok(Value::Null),
            _ if Array::is_array(value) => {
                let items = value.unchecked_ref::<Array>().iter().map(|item| self.read(&item, depth + 1));
                items.collect::<Result<_, _>>().map(Value::List)
            }
            _ if value.is_object() => self.object(value, depth),
            _ => match (value.as_f64(), value.as_bool()) {
                (Some(number), _) => Value::number(number).map_err(|refusal| self.refuse(refusal)),
                (_, truth) => truth.map(Value::Truth).ok_or_else(|| self.unfit()),
            },
        }
    }

    fn unfit(&self) -> JsValue {
        let kinds = "A value is null, a boolean, a number, a string, a Uint8Array, a key, or an array or plain object of those.";
        self.refuse(Refusal::usage(kinds))
    }

    fn object(&mut self, object: &JsValue, depth: usize) -> Result<Value, JsValue> {
        let inside = self.host.inside(object)?;
        if let Some(encoding) = inside.dyn_ref::<Uint8Array>() {
            self.spend(encoding.length() as usize)?;
            return Value::decode_own(&encoding.to_vec()).map_err(|refusal| self.refuse(refusal));
        }
        let entries = inside.dyn_into::<Array>().map_err(|_| self.unfit())?;
        let member = |entry: JsValue| {
            let entry = entry.unchecked_into::<Array>();
            Ok((self.text(&entry.get(0))?, self.read(&entry.get(1), depth + 1)?))
        };
        entries.iter().map(member).collect::<Result<_, _>>().map(Value::record)
    }
}

impl Host {
    pub fn read(&self, value: &JsValue) -> Result<Value, JsValue> {
        Reader { host: self, parts: 0, bytes: 0 }.read(value, 0)
    }

    /// Undefined stands for an argument that is left out, but never for the data.
    pub fn read_arguments(&self, operation: &str, given: &Array) -> Result<Vec<Value>, JsValue> {
        let read = |(index, value): (usize, JsValue)| match value.is_undefined() && (index > 0 || operation == "keygen")
        {
            true => Ok(Value::Null),
            false => self.read(&value),
        };
        given.iter().enumerate().map(read).collect()
    }

    pub fn write(&self, value: &Value) -> JsValue {
        match value {
            Value::Null => JsValue::NULL,
            Value::Truth(truth) => (*truth).into(),
            Value::Number(number) => (*number).into(),
            Value::Text(text) => text.into(),
            Value::Bytes(bytes) => Uint8Array::new_from_slice(bytes).into(),
            Value::List(items) => items.iter().map(|item| self.write(item)).collect::<Array>().into(),
            Value::Record(members) => {
                let entries: Array =
                    members.iter().map(|(name, item)| Array::of2(&name.into(), &self.write(item))).collect();
                // Unlike an assignment, this makes a plain member even of __proto__.
                Object::from_entries(&entries).map_or(JsValue::NULL, Into::into)
            }
            Value::Key(_) => self.key(Uint8Array::new_from_slice(&value.encode())),
        }
    }
}
