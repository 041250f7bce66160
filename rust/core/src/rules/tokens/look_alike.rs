//! Finds the token that a misspelled one was meant to be.

use crate::tokenizer::Vocabulary;

/// Characters that copying, normalizing or retyping turns into each other.
const SWAPS: [(char, &str); 6] = [('|', "｜"), ('｜', "|"), (' ', "▁"), ('▁', " "), ('_', "▁"), (' ', "_")];

/// The first candidate that differs from `token` only in case, brackets, bars and spaces.
pub(in crate::rules) fn among<'a>(token: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted: Vec<char> = skeleton(token).collect();
    if wanted.is_empty() {
        return None;
    }
    // Full-width bars are a likelier slip than other brackets, so the nearest in length wins.
    let alike = candidates.into_iter().filter(|other| *other != token && skeleton(other).eq(wanted.iter().copied()));
    alike.min_by_key(|other| other.chars().count().abs_diff(token.chars().count()))
}

/// The same in a base vocabulary, which is too large to compare token by token.
pub(super) fn in_vocabulary<'a>(token: &str, vocabulary: &'a Vocabulary) -> Option<&'a str> {
    let name: String = skeleton(token).collect();
    let swapped = SWAPS.iter().flat_map(|(from, to)| {
        let once = token.replace(*from, to);
        [once.replace(' ', "▁"), once]
    });
    let bracketed = [format!("<{name}>"), format!("<|{name}|>"), format!("[{}]", name.to_uppercase())];
    swapped.chain(bracketed).filter(|other| other != token).find_map(|other| vocabulary.token(vocabulary.id(&other)?))
}

/// The slash stays, as it is all that tells `</s>` from `<s>`.
fn skeleton(token: &str) -> impl Iterator<Item = char> {
    token.chars().filter(|c| c.is_alphanumeric() || *c == '/').map(|c| c.to_ascii_lowercase())
}
