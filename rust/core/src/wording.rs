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
