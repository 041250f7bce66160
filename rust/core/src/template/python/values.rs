//! Python's types among MiniJinja's values, and the weighing that keeps every value small.

use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{State, Value};

use super::{Outcome, gap, raise};
use crate::limits::TEMPLATE_VALUE_DEPTH;
use crate::template::failure::{Failure, FailureKind};

/// What filters such as `map` return in Jinja2. It is always true, and has no length and no items by index.
#[derive(Debug)]
pub(super) struct Generator(pub Vec<Value>);

impl Object for Generator {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.clone())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

pub(super) fn is_generator(value: &Value) -> bool {
    value.downcast_object_ref::<Generator>().is_some()
}

pub(super) fn is_number(value: &Value) -> bool {
    matches!(value.kind(), ValueKind::Number | ValueKind::Bool)
}

/// A list, a tuple or a range.
pub(super) fn is_list(value: &Value) -> bool {
    matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable) && !is_generator(value)
}

pub(super) fn is_iterable(value: &Value) -> bool {
    !is_number(value) && !matches!(value.kind(), ValueKind::None | ValueKind::Plain)
}

pub(super) fn describe(value: &Value) -> &'static str {
    match value.kind() {
        ValueKind::Undefined => "an undefined value",
        ValueKind::None => "None",
        ValueKind::Bool => "a boolean",
        ValueKind::Number => "a number",
        ValueKind::String => "a string",
        ValueKind::Map => "a dict",
        _ if is_generator(value) => "a generator",
        _ if value.is_tuple() => "a tuple",
        _ if is_list(value) => "a list",
        _ => "an object",
    }
}

pub(super) fn pairs(map: &Value) -> impl Iterator<Item = (Value, Value)> + use<> {
    map.as_object().and_then(minijinja::value::DynObject::try_iter_pairs).into_iter().flatten()
}

pub(super) fn check_iterable(value: &Value) -> Outcome<()> {
    if is_iterable(value) { Ok(()) } else { raise(format!("it loops over {}", describe(value))) }
}

pub(super) fn items(state: &State, value: &Value) -> Outcome<Vec<Value>> {
    check_iterable(value)?;
    value.try_iter()?.checked().map(|item| state.consume_fuel(1).and(item)).collect()
}

/// Charges for a value as if it shared no part, and bounds its depth.
///
/// Fuel alone would let `x = [x, x]` double in one step, and printing or comparing the result would then never end.
pub(super) fn weigh(state: &State, value: &Value) -> Outcome<()> {
    fn descend(state: &State, value: &Value, depth: usize) -> Outcome<()> {
        if depth > TEMPLATE_VALUE_DEPTH {
            let reason = format!("it nests values deeper than the limit of {TEMPLATE_VALUE_DEPTH}");
            return Err(Failure::new(FailureKind::Limit, reason).into());
        }
        state.consume_fuel(1 + value.as_str().map_or(0, |text| text.len() as u64 / 64))?;
        match value.kind() {
            ValueKind::Map => pairs(value).try_for_each(|(key, item)| {
                descend(state, &key, depth + 1).and_then(|()| descend(state, &item, depth + 1))
            }),
            ValueKind::Seq | ValueKind::Iterable => {
                value.try_iter()?.checked().try_for_each(|item| descend(state, &item?, depth + 1))
            }
            _ => Ok(()),
        }
    }
    descend(state, value, 0)
}

/// Charges for work that may go through the arguments once for each part of the input.
pub(super) fn weigh_product(state: &State, name: &str, input: &Value, arguments: &[Value]) -> Outcome<()> {
    const MOST_STRIPPED: usize = 256;
    let strips = matches!(name, "trim" | "strip" | "lstrip" | "rstrip");
    if strips && arguments.iter().any(|set| set.as_str().is_some_and(|set| set.len() > MOST_STRIPPED)) {
        return gap(format!("`{name}` is given a very long set of characters"));
    }
    let spent = || state.fuel_levels().map_or(0, |(spent, _)| spent);
    let before = spent();
    weigh(state, input)?;
    let between = spent();
    arguments.iter().try_for_each(|argument| weigh(state, argument))?;
    state.consume_fuel((between - before) * (spent() - between))
}

/// Admits a new value. MiniJinja's lazy sequences become lists, so that no chain of them can build up.
pub(super) fn keep(state: &State, value: Value) -> Outcome {
    let is_lazy = value.kind() == ValueKind::Iterable && !is_generator(&value);
    let value = if is_lazy { Value::from(items(state, &value)?) } else { value };
    weigh(state, &value)?;
    Ok(value)
}
