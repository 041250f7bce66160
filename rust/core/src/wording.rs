//! Phrases that messages share.

const QUOTED_CHARS: usize = 60;

/// Text from a file, in backticks, cut short if it is long, with what is invisible spelled out.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from(if text.is_empty() { "`\"\"" } else { "`" });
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

/// The first few distinct texts, each [`quoted`], as in "`a`, `b` and `c`". Nothing if there are none.
pub fn quoted_list(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    const SHOWN: usize = 5;
    let distinct: indexmap::IndexSet<_> = texts.into_iter().map(|text| quoted(text.as_ref())).collect();
    let more = (distinct.len() > SHOWN).then(|| format!("{} more", distinct.len() - SHOWN));
    let mut phrases: Vec<_> = distinct.into_iter().take(SHOWN).chain(more).collect();
    let last = phrases.pop()?;
    Some(if phrases.is_empty() { last } else { format!("{} and {last}", phrases.join(", ")) })
}
