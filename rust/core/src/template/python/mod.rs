//! Python's and Jinja2's semantics for MiniJinja's values.
//!
//! An error made by [`raise`] is a claim that Jinja2 raises too. Every other error counts as a gap in our engine.

mod attributes;
mod filters;
mod globals;
mod json;
mod operators;
mod predicates;
mod strings;
mod values;

use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, Error, State, Value};

pub(super) use self::attributes::is_mutating_method;
pub(super) use self::filters::is_filter;
pub(super) use self::globals::is_function;
pub(super) use self::predicates::is_test;
use super::failure::{Failure, FailureKind};
use crate::loaders::Templates;

type Outcome<T = Value> = Result<T, Error>;
type Native = fn(&mut State, &[Value]) -> Outcome;

pub(super) fn install(environment: &mut Environment, behaviour: Templates) {
    operators::install(environment);
    filters::install(environment);
    if !behaviour.has_own_tojson {
        add_filter(environment, "tojson", |_, _| gap("this release has Jinja2's own `tojson`, which is not supported"));
    }
    predicates::install(environment);
    globals::install(environment, behaviour);
    environment.set_unknown_method_callback(attributes::call_builtin_method);
}

fn add_filter(
    environment: &mut Environment,
    name: &'static str,
    filter: impl Fn(&mut State, &[Value]) -> Outcome + Send + Sync + 'static,
) {
    environment.add_filter(name, move |state: &mut State, arguments: Rest<ValueOrKwargs>| {
        filter(state, &arguments.0.into_iter().map(Value::from).collect::<Vec<_>>())
    });
}

fn raise<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Failure::new(FailureKind::Exception, reason).into())
}

fn gap<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Failure::new(FailureKind::Gap, reason).into())
}

/// Matches positional and keyword arguments to the parameters of `function`.
fn bind<const N: usize>(function: &str, arguments: &[Value], parameters: [&str; N]) -> Outcome<[Option<Value>; N]> {
    let (positional, keywords) = match arguments {
        [positional @ .., last] if last.is_kwargs() => (positional, Some(last)),
        _ => (arguments, None),
    };
    if positional.len() > N {
        return raise(format!("it passes too many arguments to `{function}`"));
    }
    let mut bound = std::array::from_fn(|index| positional.get(index).cloned());
    for (name, value) in keywords.into_iter().flat_map(values::pairs) {
        match parameters.iter().position(|parameter| name.as_str() == Some(parameter)) {
            Some(index) if bound[index].is_none() => bound[index] = Some(value),
            _ => return raise(format!("`{function}` does not take the argument `{name}`")),
        }
    }
    Ok(bound)
}
