//! Formatting, indenting and escaping, which operators, filters and methods share.

use minijinja::formatting::{FormatStyle, format};
use minijinja::{State, Value};

use super::Outcome;
use super::values::weigh;

/// Formats a string, after charging for the most that its fields could print.
pub(super) fn interpolate(state: &State, style: FormatStyle, pattern: &Value, values: &[Value]) -> Outcome {
    let pattern = pattern.to_string();
    let widths = pattern.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    for width in widths {
        state.consume_fuel(width.parse().unwrap_or(u64::MAX) / 64)?;
    }
    for _ in pattern.matches(['%', '{']) {
        values.iter().try_for_each(|value| weigh(state, value))?;
    }
    format(style, &pattern, values).map(Value::from)
}

/// An indent given as text or as a number of spaces.
pub(super) fn margin(state: &State, width: &Value) -> Outcome<String> {
    let spaces = width.as_usize().unwrap_or(0);
    state.consume_fuel(spaces as u64 / 64)?;
    Ok(width.as_str().map_or_else(|| " ".repeat(spaces), str::to_owned))
}

pub(super) fn escape(value: &Value) -> String {
    const ENTITIES: [(char, &str); 5] = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('\'', "&#39;"), ('"', "&#34;")];
    let entities = ENTITIES.iter().filter(|_| !value.is_safe());
    entities.fold(value.to_string(), |text, (character, entity)| text.replace(*character, entity))
}
