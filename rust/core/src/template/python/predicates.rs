//! Exactly the tests that Jinja2 has, as in `x is string`.

use minijinja::value::ValueKind;
use minijinja::{Environment, State, Value, tests};

use super::filters::is_filter;
use super::gap;
use super::operators::COMPARISONS;
use super::values::{is_generator, is_iterable, is_number, weigh};

type Predicate = fn(&Value) -> bool;

const PREDICATES: [(&str, Predicate); 21] = [
    ("boolean", tests::is_boolean),
    ("callable", |value| matches!(value.kind(), ValueKind::Plain | ValueKind::Undefined)),
    ("defined", tests::is_defined),
    ("escaped", tests::is_safe),
    ("even", |value| tests::is_even(value.clone())),
    ("false", tests::is_false),
    ("filter", |value| value.as_str().is_some_and(is_filter)),
    ("float", tests::is_float),
    ("integer", tests::is_integer),
    ("iterable", is_iterable),
    ("lower", tests::is_lower),
    ("mapping", tests::is_mapping),
    ("none", tests::is_none),
    ("number", is_number),
    ("odd", |value| tests::is_odd(value.clone())),
    ("sequence", |value| is_iterable(value) && !is_generator(value)),
    ("string", tests::is_string),
    ("test", |value| value.as_str().is_some_and(is_test)),
    ("true", tests::is_true),
    ("undefined", tests::is_undefined),
    ("upper", tests::is_upper),
];

pub fn is_test(name: &str) -> bool {
    matches!(name, "divisibleby" | "sameas")
        || PREDICATES.iter().any(|(known, _)| *known == name)
        || COMPARISONS.iter().any(|(names, _)| names.contains(&name))
}

pub(super) fn install(environment: &mut Environment) {
    for (name, predicate) in PREDICATES {
        environment.add_test(name, move |state: &State, value: Value| {
            let reads_text = matches!(name, "lower" | "upper");
            let cost = value.as_str().filter(|_| reads_text).map_or(0, |text| text.len() as u64 / 64);
            state.consume_fuel(cost).map(|()| predicate(&value))
        });
    }
    for (names, compare) in COMPARISONS {
        for name in names {
            environment.add_test(*name, move |state: &State, left: Value, right: Value| compare(state, &left, &right));
        }
    }
    environment.add_test("divisibleby", |value: Value, divisor: Value| match (value.as_i64(), divisor.as_i64()) {
        (Some(value), Some(divisor)) if divisor > 0 => Ok(value % divisor == 0),
        _ => gap("`divisibleby` is not given a whole number and a positive one"),
    });
    environment.add_test("sameas", |state: &State, left: Value, right: Value| {
        weigh(state, &left).map(|()| tests::is_sameas(&left, &right))
    });
}
