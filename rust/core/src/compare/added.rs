//! How two tokenizers' added tokens differ.

use foldhash::HashMap;

use crate::tokenizer::{Added, Matching, Origin, Tokenizer};

/// One token, as the reference and the other have it. At least one has it.
#[derive(Debug, Clone, Copy)]
pub(super) struct AddedChange<'a> {
    pub content: &'a str,
    pub before: Option<&'a Added>,
    pub after: Option<&'a Added>,
}

impl AddedChange<'_> {
    /// Whether only the other's class supplies the token. No file names it, so text for this model will not hold it.
    pub fn is_invented(&self) -> bool {
        self.before.is_none() && self.after.is_some_and(is_class_default)
    }

    /// Whether both have the token, at one id.
    pub fn keeps_id(&self) -> bool {
        self.before.map(|added| added.id) == self.after.map(|added| added.id)
    }
}

/// Whether the token is in no file.
pub fn is_class_default(added: &Added) -> bool {
    added.origin == Origin::Class && added.appended
}

/// The tokens that only one has, or that differ in id or in where they match. The reference's come first, by id.
pub(super) fn changes<'a>(reference: &'a Tokenizer, other: &'a Tokenizer) -> Vec<AddedChange<'a>> {
    let same = |before: &Added, after: &Added| {
        before.id == after.id && Matching::of(before, reference) == Matching::of(after, other)
    };
    let mut pairs = reference.added.iter().zip(&other.added);
    if reference.added.len() == other.added.len()
        && pairs.all(|(before, after)| same(before, after) && before.token.content == after.token.content)
    {
        return Vec::new();
    }
    let mut rest: HashMap<&str, &Added> = other.added.iter().map(|added| (&*added.token.content, added)).collect();
    let mut changes = Vec::new();
    for before in &reference.added {
        let content = &*before.token.content;
        let after = rest.remove(content);
        if after.is_none_or(|after| !same(before, after)) {
            changes.push(AddedChange { content, before: Some(before), after });
        }
    }
    let gained = other.added.iter().filter(|added| rest.contains_key(&*added.token.content));
    changes.extend(gained.map(|added| AddedChange { content: &added.token.content, before: None, after: Some(added) }));
    changes
}

/// The first token that both have at one id, and that only one takes for special.
pub(super) fn special_flag_change<'a>(reference: &'a Tokenizer, other: &Tokenizer) -> Option<&'a Added> {
    let mut rest = other.added.iter().peekable();
    reference.added.iter().find(|before| {
        while rest.next_if(|after| after.id < before.id).is_some() {}
        rest.peek().is_some_and(|after| {
            after.token.special != before.token.special && after.token.content == before.token.content
        })
    })
}
