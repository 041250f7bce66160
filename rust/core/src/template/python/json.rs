//! The `tojson` filter of transformers, which is Python's `json.dumps`.

use std::fmt::Write;

use minijinja::value::ValueKind;
use minijinja::{State, Value};

use super::values::{describe, is_list, items, pairs};
use super::{Outcome, bind, gap, raise, strings};

struct Writer<'a, 't, 'e> {
    state: &'a State<'t, 'e>,
    text: String,
    only_ascii: bool,
    sorts_keys: bool,
    margin: Option<String>,
    comma: String,
    colon: String,
}

pub(super) fn dumps(state: &mut State, arguments: &[Value]) -> Outcome {
    let options = bind("tojson", &arguments[1..], ["ensure_ascii", "indent", "separators", "sort_keys"])?;
    let [only_ascii, indent, separators, sorts_keys] = options.map(|option| option.filter(|value| !value.is_none()));
    let (comma, colon) = match separators.map(|pair| items(state, &pair)).transpose()?.as_deref() {
        Some([comma, colon]) => (comma.to_string(), colon.to_string()),
        Some(_) => return raise("the `separators` of `tojson` are not a pair"),
        None => (if indent.is_some() { "," } else { ", " }.to_owned(), ": ".to_owned()),
    };
    let mut writer = Writer {
        state,
        text: String::new(),
        only_ascii: only_ascii.is_some_and(|flag| flag.is_true()),
        sorts_keys: sorts_keys.is_some_and(|flag| flag.is_true()),
        margin: indent.map(|width| strings::margin(state, &width)).transpose()?,
        comma,
        colon,
    };
    writer.value(&arguments[0], 0)?;
    Ok(writer.text.into())
}

impl Writer<'_, '_, '_> {
    fn value(&mut self, value: &Value, depth: usize) -> Outcome<()> {
        match value.kind() {
            ValueKind::String => self.string(value.as_str().unwrap_or_default()),
            ValueKind::Map => {
                let mut members: Vec<_> = pairs(value).map(|(key, item)| (Some(key), item)).collect();
                if self.sorts_keys {
                    members.sort_by_cached_key(|(key, _)| key.as_ref().map(Value::to_string));
                }
                self.container(['{', '}'], &members, depth)?;
            }
            _ if is_list(value) => {
                let members: Vec<_> = value.try_iter()?.map(|item| (None, item)).collect();
                self.container(['[', ']'], &members, depth)?;
            }
            _ => match scalar(value) {
                Some(text) => self.text.push_str(&text),
                None => return raise(format!("it passes {} to `tojson`", describe(value))),
            },
        }
        Ok(())
    }

    fn container(&mut self, [open, close]: [char; 2], members: &[(Option<Value>, Value)], depth: usize) -> Outcome<()> {
        self.text.push(open);
        for (index, (key, item)) in members.iter().enumerate() {
            self.state.consume_fuel((self.comma.len() + self.colon.len()) as u64 / 64)?;
            if index > 0 {
                self.text.push_str(&self.comma);
            }
            self.new_line(depth + 1)?;
            if let Some(key) = key {
                let Some(key) = scalar(key) else { return gap("a dict's key is not a string or a number") };
                self.string(&key);
                self.text.push_str(&self.colon);
            }
            self.value(item, depth + 1)?;
        }
        if !members.is_empty() {
            self.new_line(depth)?;
        }
        self.text.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) -> Outcome<()> {
        if let Some(margin) = &self.margin {
            self.state.consume_fuel((margin.len() * depth) as u64 / 64)?;
            self.text.push('\n');
            self.text.extend(std::iter::repeat_n(margin.as_str(), depth));
        }
        Ok(())
    }

    fn string(&mut self, text: &str) {
        for character in serde_json::Value::from(text).to_string().chars() {
            if self.only_ascii && character > '~' {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    _ = write!(self.text, r"\u{unit:04x}");
                }
            } else {
                self.text.push(character);
            }
        }
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value.kind() {
        ValueKind::None => Some("null".to_owned()),
        ValueKind::Bool => Some(value.is_true().to_string()),
        ValueKind::Number | ValueKind::String => Some(value.to_string()),
        _ => None,
    }
}
