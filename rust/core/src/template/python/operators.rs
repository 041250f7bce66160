//! The operators that compiled templates are sent through. Their names cannot be written in a template.

use std::cmp::Ordering;

use minijinja::formatting::FormatStyle;
use minijinja::value::{Tuple, ValueKind};
use minijinja::{Environment, State, Value};

use super::values::{check_iterable, describe, is_generator, is_iterable, is_list, is_number, items, keep, weigh};
use super::{Outcome, add_filter, attributes, gap, globals, raise, strings};

pub(super) type Comparison = fn(&State, &Value, &Value) -> Outcome<bool>;

/// Each comparison with its names: first the operator, then the names that it has as a test.
pub(super) const COMPARISONS: [(&[&str], Comparison); 7] = [
    (&["==", "eq", "equalto"], equal),
    (&["!=", "ne"], |state, left, right| Ok(!equal(state, left, right)?)),
    (&["<", "lt", "lessthan"], |state, left, right| Ok(order(state, left, right)?.is_lt())),
    (&["<=", "le"], |state, left, right| Ok(order(state, left, right)?.is_le())),
    (&[">", "gt", "greaterthan"], |state, left, right| Ok(order(state, left, right)?.is_gt())),
    (&[">=", "ge"], |state, left, right| Ok(order(state, left, right)?.is_ge())),
    (&["(in)", "in"], is_in),
];

pub(super) fn install(environment: &mut Environment) {
    for (names, compare) in COMPARISONS {
        add_operator(environment, names[0], move |state, [left, right]| compare(state, left, right).map(Value::from));
    }
    add_operator(environment, "+", |state, [left, right]| add(state, left, right));
    add_operator(environment, "%", |state, [left, right]| remainder(state, left, right));
    add_operator(environment, "[]", |state, [value, key]| {
        weigh(state, key).and_then(|()| attributes::item(value, key))
    });
    add_operator(environment, ".", |_, [value, name]| attributes::attribute(value, name));
    add_operator(environment, ".=", |_, [value, target, name]| globals::assign(target, name, value));
    add_operator(environment, "[:]", |_, operands| check_slice(operands));
    add_operator(environment, "(numbers)", |_, operands| check_numbers(operands));
    add_operator(environment, "(signed)", |_, [value]| {
        if is_number(value) {
            Ok(value.clone())
        } else {
            raise(format!("it puts a `+` or `-` sign before {}", describe(value)))
        }
    });
    add_operator(environment, "(keep)", |state, [value]| keep(state, value.clone()));
    add_operator(environment, "(iterable)", |_, [value]| check_iterable(value).map(|()| value.clone()));
    add_operator(environment, "(unpack)", |state, [value, count]| unpack(state, value, count));
    add_filter(environment, ".()", |state, operands| match operands {
        [value, arguments @ .., name] => attributes::call_method(state, value, name, arguments),
        _ => gap("an operator lacks its operands"),
    });
}

fn add_operator<const N: usize>(
    environment: &mut Environment,
    name: &'static str,
    operator: impl Fn(&mut State, &[Value; N]) -> Outcome + Send + Sync + 'static,
) {
    add_filter(environment, name, move |state, operands| match operands.try_into() {
        Ok(operands) => operator(state, operands),
        Err(_) => gap("an operator lacks its operands"),
    });
}

fn equal(state: &State, left: &Value, right: &Value) -> Outcome<bool> {
    weigh(state, left)?;
    Ok(left == right)
}

fn order(state: &State, left: &Value, right: &Value) -> Outcome<Ordering> {
    weigh(state, left)?;
    if let (Some(left), Some(right)) = (as_float(left), as_float(right)) {
        Ok(left.total_cmp(&right))
    } else if is_list(left) && is_list(right) || left.kind() == ValueKind::String && right.kind() == ValueKind::String {
        Ok(left.cmp(right))
    } else {
        raise(format!("it compares {} with {}", describe(left), describe(right)))
    }
}

fn is_in(state: &State, needle: &Value, container: &Value) -> Outcome<bool> {
    weigh(state, needle)?;
    weigh(state, container)?;
    match (needle.as_str(), container.as_str()) {
        (Some(needle), Some(text)) => Ok(text.contains(needle)),
        (_, None) if is_iterable(container) => Ok(container.try_iter()?.any(|item| item == *needle)),
        _ => raise(format!("it looks for {} in {}", describe(needle), describe(container))),
    }
}

fn as_integer(value: &Value) -> Option<i64> {
    match value.kind() {
        ValueKind::Bool => Some(value.is_true().into()),
        _ => value.as_i64().filter(|_| value.is_integer()),
    }
}

fn as_float(value: &Value) -> Option<f64> {
    let number = if value.kind() == ValueKind::Bool { Value::from(u8::from(value.is_true())) } else { value.clone() };
    f64::try_from(number).ok()
}

fn add(state: &State, left: &Value, right: &Value) -> Outcome {
    if let (Some(first), Some(second)) = (left.as_str(), right.as_str()) {
        state.consume_fuel((first.len() + second.len()) as u64 / 64)?;
        if left.is_safe() || right.is_safe() {
            return Ok(Value::from_safe_string(strings::escape(left) + &strings::escape(right)));
        }
        return Ok(Value::from([first, second].concat()));
    }
    if is_number(left) && is_number(right) {
        return arithmetic(left, right, i64::checked_add, |left, right| left + right);
    }
    if is_list(left) && is_list(right) {
        let joined = [items(state, left)?, items(state, right)?].concat();
        return keep(state, if left.is_tuple() { Tuple::from(joined).into() } else { joined.into() });
    }
    raise(format!("it adds {} and {}", describe(left), describe(right)))
}

fn remainder(state: &State, left: &Value, right: &Value) -> Outcome {
    if left.kind() == ValueKind::String {
        let values = if right.is_tuple() { items(state, right)? } else { vec![right.clone()] };
        return strings::interpolate(state, FormatStyle::Printf, left, &values);
    }
    if !is_number(left) || !is_number(right) {
        return raise(format!("it divides {} by {}", describe(left), describe(right)));
    }
    let whole = |left: i64, right| left.checked_rem(right)?.checked_add(right)?.checked_rem(right);
    arithmetic(left, right, whole, |left, right| (left % right + right) % right)
}

fn arithmetic(left: &Value, right: &Value, whole: fn(i64, i64) -> Option<i64>, real: fn(f64, f64) -> f64) -> Outcome {
    let result = if let (Some(left), Some(right)) = (as_integer(left), as_integer(right)) {
        whole(left, right).map(Value::from)
    } else {
        as_float(left).zip(as_float(right)).map(|(left, right)| Value::from(real(left, right)))
    };
    result.map_or_else(|| gap("a number is out of range"), Ok)
}

/// Raises unless both operands can take arithmetic. It returns them reversed, so that unpacking restores the stack.
fn check_numbers([left, right]: &[Value; 2]) -> Outcome {
    // The keys of a dict, which are a list here, can be subtracted from.
    if is_number(left) && is_number(right) || is_list(left) || is_list(right) {
        return Ok([right, left].into_iter().cloned().collect());
    }
    raise(format!("it does arithmetic on {} and {}", describe(left), describe(right)))
}

/// Raises unless the value can be sliced at these bounds. It returns its operands as [`check_numbers`] does.
fn check_slice(operands: &[Value; 4]) -> Outcome {
    let [value, bounds @ ..] = operands;
    if value.kind() != ValueKind::String && !is_list(value) || is_generator(value) {
        return raise(format!("it slices {}", describe(value)));
    }
    if let Some(bound) = bounds.iter().find(|bound| !bound.is_none() && !is_number(bound)) {
        return raise(format!("it slices at {}", describe(bound)));
    }
    Ok(operands.iter().rev().cloned().collect())
}

fn unpack(state: &State, value: &Value, count: &Value) -> Outcome {
    let parts = items(state, value)?;
    if count.as_usize() != Some(parts.len()) {
        return raise(format!("it unpacks {} of length {} into {count} names", describe(value), parts.len()));
    }
    Ok(parts.into())
}
