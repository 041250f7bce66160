//! Attributes, items and methods, as Jinja2's immutable sandbox resolves them.

use std::sync::Arc;

use minijinja::formatting::FormatStyle;
use minijinja::value::{Object, ObjectRepr, Tuple, ValueKind};
use minijinja::{ErrorKind, State, Value};
use minijinja_contrib::pycompat;

use super::values::{describe, is_generator, is_list, is_number, items, keep, pairs, weigh_product};
use super::{Outcome, bind, gap, raise, strings};
use crate::template::failure::{Failure, FailureKind};

const STRING_METHODS: &str = "capitalize casefold center count encode endswith expandtabs find format format_map \
    index isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle \
    isupper join ljust lower lstrip maketrans partition removeprefix removesuffix replace rfind rindex rjust \
    rpartition rsplit rstrip split splitlines startswith strip swapcase title translate upper zfill";
const DICT_METHODS: &str = "copy fromkeys get items keys values";
const LIST_METHODS: &str = "copy count index";
const NUMBER_METHODS: &str = "as_integer_ratio bit_count bit_length conjugate hex is_integer to_bytes";
const DICT_MUTATORS: [&str; 5] = ["clear", "pop", "popitem", "setdefault", "update"];
const LIST_MUTATORS: [&str; 8] = ["append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"];

/// A method that was named and not called, as in `schema.items` where the key `items` was meant.
#[derive(Debug)]
struct Method;

impl Object for Method {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

pub fn is_mutating_method(name: &str) -> bool {
    DICT_MUTATORS.contains(&name) || LIST_MUTATORS.contains(&name)
}

fn has_method(value: &Value, name: &str) -> bool {
    let methods = match value.kind() {
        ValueKind::String => STRING_METHODS,
        ValueKind::Map => DICT_METHODS,
        _ if is_list(value) => LIST_METHODS,
        _ if is_number(value) => NUMBER_METHODS,
        _ => return false,
    };
    methods.split(' ').any(|method| method == name)
}

fn mutates(value: &Value, name: &str) -> bool {
    value.kind() == ValueKind::Map && DICT_MUTATORS.contains(&name) || is_list(value) && LIST_MUTATORS.contains(&name)
}

/// `value.name`, where a method comes before a key.
pub(super) fn attribute(value: &Value, name: &Value) -> Outcome {
    match name.as_str() {
        Some(name) if has_method(value, name) => Ok(Value::from_object(Method)),
        Some(name) if mutates(value, name) => Ok(Value::UNDEFINED),
        _ => item(value, name),
    }
}

/// `value[key]`, where a key comes before a method.
pub(super) fn item(value: &Value, key: &Value) -> Outcome {
    if value.is_undefined() {
        let key = if key.as_object().is_some() { "an item".to_owned() } else { format!("`{key:.40}`") };
        return raise(format!("it reads {key} of an undefined value"));
    }
    if key.as_object().is_some() && value.kind() == ValueKind::Map {
        return gap("a dict's key is not a string or a number");
    }
    let found = if is_generator(value) { Value::UNDEFINED } else { value.get_item(key)? };
    let is_method = found.is_undefined() && key.as_str().is_some_and(|name| has_method(value, name));
    Ok(if is_method { Value::from_object(Method) } else { found })
}

pub(super) fn call_method(state: &mut State, value: &Value, name: &Value, arguments: &[Value]) -> Outcome {
    let name = name.as_str().unwrap_or_default();
    if mutates(value, name) {
        let reason = format!("it calls `{name}` on {}, which the sandbox forbids", describe(value));
        return Err(Failure::new(FailureKind::Mutation, reason).into());
    }
    if name == "changed" && arguments.iter().any(|argument| argument.as_object().is_some()) {
        // The loop would keep the object, which may hold the loop.
        return gap("`loop.changed` is given a list or a dict");
    }
    weigh_product(state, name, value, arguments)?;
    match value.call_method(state, name, arguments) {
        Ok(result) => keep(state, result),
        Err(error) if error.kind() != ErrorKind::UnknownMethod => Err(error),
        Err(_) if has_method(value, name) => gap(format!("the method `{name}` is not supported")),
        Err(_) => raise(format!("it calls `{name}` on {}", describe(value))),
    }
}

/// The methods of Python's own types. Those that `pycompat` has are left to it.
pub(super) fn call_builtin_method(state: &mut State, value: &Value, name: &str, arguments: &[Value]) -> Outcome {
    match (value.kind(), name) {
        (ValueKind::String, "format") => strings::interpolate(state, FormatStyle::StrFormat, value, arguments),
        (ValueKind::String, "rsplit") => split_from_right(value, arguments),
        (ValueKind::String, "index" | "rindex") => {
            let search = if name == "index" { "find" } else { "rfind" };
            let position = pycompat::unknown_method_callback(state, value, search, arguments)?;
            if position.as_i64() == Some(-1) { raise("`index` does not find its text") } else { Ok(position) }
        }
        (ValueKind::String, "partition" | "rpartition" | "removeprefix" | "removesuffix") => {
            match (value.as_str(), arguments.first().and_then(Value::as_str)) {
                (Some(text), Some(part)) => Ok(cut(text, name, part)),
                _ => raise(format!("`{name}` is not given a string")),
            }
        }
        (ValueKind::Map, "items") => Ok(pairs(value).map(Value::from).collect()),
        (ValueKind::Map, "get") if !arguments.iter().any(Value::is_kwargs) => {
            let [key, default] = bind(name, arguments, ["key", "default"])?;
            let found = value.as_object().and_then(|map| map.get_value(&key?));
            Ok(found.or(default).unwrap_or(Value::from(())))
        }
        (ValueKind::Map | ValueKind::Seq, "copy") => Ok(value.clone()),
        (ValueKind::Seq, "index") if arguments.len() == 1 => {
            let position = items(state, value)?.iter().position(|item| *item == arguments[0]);
            position.map_or_else(|| raise("`index` does not find its item"), |position| Ok(position.into()))
        }
        _ => pycompat::unknown_method_callback(state, value, name, arguments),
    }
}

fn split_from_right(value: &Value, arguments: &[Value]) -> Outcome {
    let [separator, most] = bind("rsplit", arguments, ["sep", "maxsplit"])?;
    let Some((text, separator)) = value.as_str().zip(separator.as_ref().and_then(Value::as_str)) else {
        return gap("`rsplit` with no separator is not supported");
    };
    if separator.is_empty() {
        return raise("it splits at an empty string");
    }
    let count = most.and_then(|most| most.as_usize()).map_or(usize::MAX, |most| most.saturating_add(1));
    Ok(text.rsplitn(count, separator).collect::<Vec<_>>().into_iter().rev().collect())
}

fn cut(text: &str, method: &str, part: &str) -> Value {
    let around = |(before, after)| [before, part, after];
    let pieces = match method {
        "removeprefix" => return text.strip_prefix(part).unwrap_or(text).into(),
        "removesuffix" => return text.strip_suffix(part).unwrap_or(text).into(),
        "partition" => text.split_once(part).map_or([text, "", ""], around),
        _ => text.rsplit_once(part).map_or(["", "", text], around),
    };
    Tuple::from(pieces.map(Value::from)).into()
}
