//! Phrases that messages share.

const QUOTED_CHARS: usize = 60;

/// Text from a file, in backticks, cut short if it is long, with what is invisible spelled out.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from("`");
    for letter in text.chars().take(QUOTED_CHARS) {
        if letter.is_control() || letter.is_whitespace() && letter != ' ' {
            quoted.extend(letter.escape_default());
        } else {
            quoted.push(letter);
        }
    }
    quoted + if text.chars().nth(QUOTED_CHARS).is_some() { "…`" } else { "`" }
}

/// The end of a message that describes the first of `count` like tokens.
pub fn and_more_tokens(count: usize) -> String {
    match count {
        0 | 1 => String::new(),
        2 => " (and 1 more token)".to_owned(),
        _ => format!(" (and {} more tokens)", count - 1),
    }
}
