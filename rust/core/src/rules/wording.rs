//! Phrases that the messages about tokens share.

use std::fmt::Write;

/// A token in backticks, cut short if it is long, with line breaks and their like spelled out.
pub(super) fn quote(token: &str) -> String {
    const LONGEST: usize = 60;
    let mut quoted = String::from("`");
    for character in token.chars().take(LONGEST) {
        if character.is_control() {
            _ = write!(quoted, "{}", character.escape_default());
        } else {
            quoted.push(character);
        }
    }
    quoted + if token.chars().nth(LONGEST).is_some() { "…`" } else { "`" }
}

/// The end of a message that describes the first of `count` like faults.
pub(super) fn and_more(count: usize) -> String {
    match count {
        0 | 1 => String::new(),
        2 => " (and 1 more token)".to_owned(),
        _ => format!(" (and {} more tokens)", count - 1),
    }
}
