//! Phrases that messages share.

const QUOTED_CHARS: usize = 60;
const LISTED_ITEMS: usize = 5;

/// Text from a file, in backticks, cut short if it is long, with what is invisible spelled out.
pub fn quoted(text: &str) -> String {
    // Masked here already, as a credential that is cut short has no shape.
    let text = crate::text::secrets::mask(text);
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
    let distinct: indexmap::IndexSet<_> = texts.into_iter().map(|text| quoted(text.as_ref())).collect();
    (!distinct.is_empty()).then(|| list(&Vec::from_iter(distinct)))
}

/// Such as "a, b and c", or "a, b, c, d, e and 7 more".
pub fn list<S: AsRef<str>>(items: &[S]) -> String {
    let mut shown: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    let more = format!("{} more", items.len().saturating_sub(LISTED_ITEMS));
    if items.len() > LISTED_ITEMS {
        shown.splice(LISTED_ITEMS.., [more.as_str()]);
    }
    join(&shown)
}

/// Such as "a, b and c", however long.
pub fn join(items: &[&str]) -> String {
    match items {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_credential_that_is_cut_short_stays_masked() {
        let quoted = super::quoted(&format!("{} hf_{}", "-".repeat(40), "Zq9".repeat(12)));
        assert!(quoted.ends_with("***…`"), "{quoted}");
    }
}
