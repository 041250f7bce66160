//! Exactly the filters that Jinja2 has. MiniJinja's are used where they agree with them.

use minijinja::formatting::FormatStyle;
use minijinja::value::ValueKind;
use minijinja::{Environment, State, Value, filters};

use super::values::{
    Generator, check_iterable, describe, is_generator, is_iterable, items, keep, pairs, weigh, weigh_product,
};
use super::{Native, Outcome, add_filter, bind, gap, json, raise, strings};

const NAMES: &str = "abs attr batch capitalize center count d default dictsort e escape filesizeformat first float \
    forceescape format groupby indent int items join last length list lower map max min pprint random reject \
    rejectattr replace reverse round safe select selectattr slice sort string striptags sum title tojson trim \
    truncate unique upper urlencode urlize wordcount wordwrap xmlattr";

pub fn is_filter(name: &str) -> bool {
    NAMES.split(' ').any(|known| known == name)
}

pub(super) fn install(environment: &mut Environment) {
    for name in NAMES.split(' ') {
        let (own, borrowed) = (own(name), borrowed(name));
        add_filter(environment, name, move |state, arguments| {
            arguments.iter().try_for_each(|argument| weigh(state, argument))?;
            let result = match (own, &borrowed, arguments) {
                (_, _, []) => gap("a filter lacks its input"),
                (Some(filter), ..) => filter(state, arguments),
                (_, Some(filter), _) => call_borrowed(state, name, filter, arguments),
                _ => gap(format!("the filter `{name}` is not supported")),
            };
            keep(state, result?)
        });
    }
}

fn own(name: &str) -> Option<Native> {
    Some(match name {
        "count" | "length" => length,
        "d" | "default" => default,
        "e" | "escape" => |_, arguments| Ok(Value::from_safe_string(strings::escape(&arguments[0]))),
        "first" => |state, arguments| Ok(items(state, &arguments[0])?.into_iter().next().unwrap_or_default()),
        "last" => last,
        "format" => |state, arguments| strings::interpolate(state, FormatStyle::Printf, &arguments[0], &arguments[1..]),
        "indent" => indent,
        "items" => entries,
        "list" => |state, arguments| items(state, &arguments[0]).map(Value::from),
        "tojson" => json::dumps,
        _ => return None,
    })
}

fn borrowed(name: &str) -> Option<Value> {
    Some(match name {
        "abs" => Value::from_function(filters::abs),
        "batch" => Value::from_function(filters::batch),
        "capitalize" => Value::from_function(filters::capitalize),
        "dictsort" => Value::from_function(filters::dictsort),
        "float" => Value::from_function(filters::float),
        "groupby" => Value::from_function(filters::groupby),
        "int" => Value::from_function(filters::int),
        "join" => Value::from_function(filters::join),
        "lower" => Value::from_function(filters::lower),
        "map" => Value::from_function(filters::map),
        "max" => Value::from_function(filters::max),
        "min" => Value::from_function(filters::min),
        "reject" => Value::from_function(filters::reject),
        "rejectattr" => Value::from_function(filters::rejectattr),
        "replace" => Value::from_function(filters::replace),
        "reverse" => Value::from_function(filters::reverse),
        "round" => Value::from_function(filters::round),
        "safe" => Value::from_function(filters::safe),
        "select" => Value::from_function(filters::select),
        "selectattr" => Value::from_function(filters::selectattr),
        "slice" => Value::from_function(filters::slice),
        "sort" => Value::from_function(filters::sort),
        "string" => Value::from_function(filters::string),
        "sum" => Value::from_function(filters::sum),
        "title" => Value::from_function(filters::title),
        "trim" => Value::from_function(filters::trim),
        "unique" => Value::from_function(filters::unique),
        "upper" => Value::from_function(filters::upper),
        _ => return None,
    })
}

fn call_borrowed(state: &mut State, name: &str, filter: &Value, arguments: &[Value]) -> Outcome {
    let input = &arguments[0];
    weigh_product(state, name, input, &arguments[1..])?;
    let is_lazy = match name {
        "map" | "select" | "selectattr" | "reject" | "rejectattr" | "unique" | "batch" | "slice" => true,
        "reverse" => input.kind() != ValueKind::String,
        _ => false,
    };
    if matches!(name, "join" | "sort" | "sum" | "min" | "max") {
        check_iterable(input)?;
    } else if name == "dictsort" && input.kind() != ValueKind::Map {
        return raise(format!("it applies `dictsort` to {}", describe(input)));
    } else if name == "map" && arguments.get(1).and_then(Value::as_str) == Some("map") {
        // It would recurse once for each argument.
        return gap("`map` of `map` is not supported");
    }
    let result = filter.call(state, arguments)?;
    Ok(if is_lazy { Value::from_object(Generator(items(state, &result)?)) } else { result })
}

fn length(_: &mut State, arguments: &[Value]) -> Outcome {
    let value = &arguments[0];
    if !is_iterable(value) || is_generator(value) {
        return raise(format!("it takes the length of {}", describe(value)));
    }
    Ok(value.len().unwrap_or(0).into())
}

fn default(_: &mut State, arguments: &[Value]) -> Outcome {
    let [fallback, if_false] = bind("default", &arguments[1..], ["default_value", "boolean"])?;
    let value = &arguments[0];
    let is_missing = value.is_undefined() || if_false.is_some_and(|flag| flag.is_true()) && !value.is_true();
    Ok(if is_missing { fallback.unwrap_or_else(|| "".into()) } else { value.clone() })
}

fn last(state: &mut State, arguments: &[Value]) -> Outcome {
    if is_generator(&arguments[0]) {
        return raise("it applies `last` to a generator");
    }
    Ok(items(state, &arguments[0])?.pop().unwrap_or_default())
}

fn entries(_: &mut State, arguments: &[Value]) -> Outcome {
    match &arguments[0] {
        value if matches!(value.kind(), ValueKind::Map | ValueKind::Undefined) => {
            Ok(Value::from_object(Generator(pairs(value).map(Value::from).collect())))
        }
        value => raise(format!("it applies `items` to {}", describe(value))),
    }
}

fn indent(state: &mut State, arguments: &[Value]) -> Outcome {
    let [width, first, blank] = bind("indent", &arguments[1..], ["width", "first", "blank"])?;
    let [first, blank] = [first, blank].map(|flag| flag.is_some_and(|flag| flag.is_true()));
    let Some(text) = arguments[0].as_str() else {
        return gap("`indent` is not given a string");
    };
    let margin = strings::margin(state, &width.unwrap_or(Value::from(4)))?;
    let mut indented = String::new();
    for (index, line) in text.split('\n').enumerate() {
        state.consume_fuel(margin.len() as u64 / 64)?;
        let (line_end, has_margin) = if index == 0 { ("", first) } else { ("\n", blank || !line.is_empty()) };
        indented.extend([line_end, if has_margin { &margin } else { "" }, line]);
    }
    Ok(indented.into())
}
