//! The functions that a template can call: Jinja2's own, and those that transformers adds.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use minijinja::value::{Object, ObjectRepr, ValueKind};
use minijinja::{Environment, State, Value, functions};

use super::values::{describe, items, keep, pairs};
use super::{Outcome, gap, raise};
use crate::loaders::Templates;
use crate::template::failure::{Failure, FailureKind};

const UNSUPPORTED: [&str; 4] = ["cycler", "joiner", "lipsum", "self"];

/// Whether every release lets a template call this name without defining it.
pub fn is_function(name: &str) -> bool {
    UNSUPPORTED.contains(&name)
        || matches!(name, "range" | "dict" | "namespace" | "raise_exception" | "loop" | "caller" | "super")
}

pub(super) fn install(environment: &mut Environment, behaviour: Templates) {
    let restricted = behaviour.restricts_globals;
    environment.add_global("dict", Value::from_object(DictType { restricted }));
    environment.add_global("namespace", Value::from_object(NamespaceType { restricted }));
    environment.add_function("range", |state: &State, start: isize, stop: Option<isize>, step: Option<isize>| {
        keep(state, functions::range(start, stop, step)?)
    });
    environment.add_function("raise_exception", |message: Value| -> Outcome {
        Err(Failure::new(FailureKind::Refused, message.to_string()).into())
    });
    if behaviour.has_clock {
        environment.add_function("strftime_now", format_fixed_time);
    }
    for name in UNSUPPORTED {
        environment.add_function(name, move || -> Outcome { gap(format!("`{name}` is not supported")) });
    }
}

/// The arguments of Python's `dict(...)`.
fn entries(state: &State, arguments: &[Value]) -> Outcome<Vec<(Value, Value)>> {
    let mut entries = Vec::new();
    for argument in arguments {
        if argument.kind() == ValueKind::Map {
            state.consume_fuel(argument.len().unwrap_or(0) as u64)?;
            entries.extend(pairs(argument));
            continue;
        }
        for pair in items(state, argument)? {
            match <[Value; 2]>::try_from(items(state, &pair)?) {
                Ok([key, value]) => entries.push((key, value)),
                Err(_) => return raise("it makes a dict of something other than pairs"),
            }
        }
    }
    Ok(entries)
}

#[derive(Debug)]
struct DictType {
    restricted: bool,
}

impl Object for DictType {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, arguments: &[Value]) -> Outcome {
        keep(state, Value::from_pairs(entries(state, arguments)?))
    }

    fn call_method(self: &Arc<Self>, state: &mut State, name: &str, arguments: &[Value]) -> Outcome {
        match (name, arguments) {
            ("fromkeys", [keys, value @ ..]) => {
                let value = value.first().cloned().unwrap_or(Value::from(()));
                Ok(Value::from_pairs(items(state, keys)?.into_iter().map(|key| (key, value.clone()))))
            }
            _ if self.restricted => raise(format!("it calls `dict.{name}`, which does not exist")),
            ("get" | "items" | "keys" | "values" | "copy", _) => gap(format!("`dict.{name}` is not supported")),
            // Jinja2 falls back on `dict[name]`, a type alias that can be called as `dict` is.
            _ => self.call(state, arguments),
        }
    }
}

#[derive(Debug)]
struct NamespaceType {
    restricted: bool,
}

impl Object for NamespaceType {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn call(self: &Arc<Self>, state: &mut State, arguments: &[Value]) -> Outcome {
        let namespace = Arc::new(Namespace { restricted: self.restricted, attributes: Mutex::default() });
        for (name, value) in entries(state, arguments)? {
            namespace.set(&name, value)?;
        }
        state.get_or_insert_extension_with(Namespaces::default).0.push(Arc::clone(&namespace));
        Ok(Value::from_dyn_object(namespace))
    }
}

/// The only mutable value. It is opaque, so nothing that walks a value can be led round in a circle.
#[derive(Debug)]
struct Namespace {
    restricted: bool,
    attributes: Mutex<IndexMap<Arc<str>, Value>>,
}

impl Namespace {
    fn attributes(&self) -> MutexGuard<'_, IndexMap<Arc<str>, Value>> {
        self.attributes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set(&self, name: &Value, value: Value) -> Outcome<()> {
        let Some(name) = name.to_str() else { return gap("a namespace's key is not a string") };
        if self.restricted && name.starts_with('_') {
            return raise(format!("it stores `{name:.40}` in a namespace, where no name may start with `_`"));
        }
        self.attributes().insert(name, value);
        Ok(())
    }
}

impl Object for Namespace {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        // The sandbox lets a private attribute be stored, but never read.
        self.attributes().get(name.as_str().filter(|name| !name.starts_with('_'))?).cloned()
    }

    fn render(self: &Arc<Self>, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("<Namespace>")
    }
}

/// Empties the namespaces of a render when it ends, as they may hold each other.
#[derive(Default)]
struct Namespaces(Vec<Arc<Namespace>>);

impl Drop for Namespaces {
    fn drop(&mut self) {
        for namespace in &self.0 {
            namespace.attributes().clear();
        }
    }
}

/// `{% set target.name = value %}`.
pub(super) fn assign(target: &Value, name: &Value, value: &Value) -> Outcome {
    let Some(namespace) = target.downcast_object_ref::<Namespace>() else {
        let reason = format!("it sets `{name}` on {}, which is not a namespace", describe(target));
        return Err(Failure::new(FailureKind::Mutation, reason).into());
    };
    namespace.set(name, value.clone()).map(|()| Value::UNDEFINED)
}

/// It is always 15 January 2026, 10:30:45, so that a scan gives the same result on any day.
fn format_fixed_time(state: &State, pattern: &str) -> Outcome<String> {
    state.consume_fuel(pattern.len() as u64 / 8)?;
    let mut text = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        if character != '%' {
            text.push(character);
            continue;
        }
        text.push_str(match characters.next() {
            Some('Y') => "2026",
            Some('y') => "26",
            Some('m') => "01",
            Some('B') => "January",
            Some('b') => "Jan",
            Some('d' | 'e') => "15",
            Some('-') if characters.next() == Some('d') => "15",
            Some('A') => "Thursday",
            Some('a') => "Thu",
            Some('H' | 'I') => "10",
            Some('M') => "30",
            Some('S') => "45",
            Some('p') => "AM",
            Some('F') => "2026-01-15",
            Some('T') => "10:30:45",
            Some('Z' | 'z') => "",
            Some('%') => "%",
            _ => return gap("a directive of `strftime_now` is not supported"),
        });
    }
    Ok(text)
}
