//! How the named tokens of two tokenizers differ.

use crate::tokenizer::{Named, Tokenizer};

/// The named tokens that differ in text or id: the reference's and the other's. An empty name counts as none.
pub fn changed_roles<'a>(
    reference: &'a Tokenizer,
    other: &'a Tokenizer,
) -> impl Iterator<Item = (Option<&'a Named>, Option<&'a Named>)> {
    let find = |tokenizer: &'a Tokenizer, role| tokenizer.named(role).filter(|token| !token.content.is_empty());
    let gained = other.named.iter().filter(|token| reference.named(&token.role).is_none());
    let tokens = reference.named.iter().chain(gained);
    tokens.map(move |token| (find(reference, &token.role), find(other, &token.role))).filter(|(before, after)| {
        before.map(|token| (&token.content, token.id)) != after.map(|token| (&token.content, token.id))
    })
}
