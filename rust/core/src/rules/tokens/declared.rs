//! The added tokens as the three files declare them.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use crate::files::{AddedToken, Folder, names};
use crate::formats::json::{self, Value};
use crate::rules::{Finding, Related};
use crate::tokenizer::Tokenizer;

#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub id: i64,
    pub content: &'a str,
    /// added_tokens.json has no flags.
    pub flags: Option<&'a AddedToken>,
    place: Place<'a>,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    /// An index in tokenizer.json's `added_tokens`.
    List(usize),
    /// A key of `added_tokens_decoder`.
    Table(&'a str),
    File,
}

impl Declared<'_> {
    pub fn file(&self) -> &'static str {
        match self.place {
            Place::List(_) => names::TOKENIZER_JSON,
            Place::Table(_) => names::TOKENIZER_CONFIG,
            Place::File => names::ADDED_TOKENS,
        }
    }

    pub fn pointer(&self) -> String {
        match self.place {
            Place::List(index) => format!("/added_tokens/{index}"),
            Place::Table(key) => json::pointer(["added_tokens_decoder", key]),
            Place::File => json::pointer([self.content]),
        }
    }

    /// A finding at this entry that stands for all like it, whichever comes first.
    pub fn finding(&self, message: String) -> Finding {
        Finding::new(self.file(), message).at(self.pointer()).about("added tokens")
    }

    pub fn related(&self, label: &'static str) -> Related {
        Related::at(self.file(), self.pointer(), label)
    }

    pub fn is_special(&self) -> bool {
        self.flags.is_none_or(|flags| flags.special)
    }
}

pub(super) fn in_list(folder: &Folder) -> impl Iterator<Item = Declared<'_>> {
    let listed = folder.tokenizer_json.read().map_or(&[][..], |file| file.listed_tokens());
    listed.iter().enumerate().map(|(index, item)| Declared {
        id: item.id.into(),
        content: &item.token.content,
        flags: Some(&item.token),
        place: Place::List(index),
    })
}

pub(super) fn in_table(folder: &Folder) -> impl Iterator<Item = Declared<'_>> {
    let entries = folder.tokenizer_config.content().map_or(&[][..], |file| file.entries());
    entries.iter().map(|entry| Declared {
        id: entry.id,
        content: &entry.token.content,
        flags: Some(&entry.token),
        place: Place::Table(&entry.key),
    })
}

pub(super) fn in_file(folder: &Folder) -> impl Iterator<Item = Declared<'_>> {
    let entries = folder.added_tokens.read().into_iter().flat_map(|file| Value::entries(&file.root));
    entries.filter_map(|(content, id)| Some(Declared { id: id.as_i64()?, content, flags: None, place: Place::File }))
}

pub(super) fn all(folder: &Folder) -> impl Iterator<Item = Declared<'_>> {
    in_list(folder).chain(in_table(folder)).chain(in_file(folder))
}

/// Whether tokenizer_config.json has the key that keeps added_tokens.json and special_tokens_map.json unread.
pub(super) fn has_table(folder: &Folder) -> bool {
    folder.setting("added_tokens_decoder").is_some()
}

/// Each table entry that is not exactly tokenizer.json's, with the item there of the same text, or else the same id.
pub(super) fn disagreements(folder: &Folder) -> Vec<(Declared<'_>, Declared<'_>)> {
    let is_same = |(entry, item): &(Declared, Declared)| entry.id == item.id && entry.flags == item.flags;
    if folder.tokenizer_json.read().is_none()
        || (in_table(folder).count() <= in_list(folder).count()
            && in_table(folder).zip(in_list(folder)).all(|pair| is_same(&pair)))
    {
        return Vec::new();
    }
    let by_content: HashMap<_, _> = in_list(folder).map(|item| (item.content, item)).collect();
    let by_id: HashMap<_, _> = in_list(folder).map(|item| (item.id, item)).collect();
    in_table(folder)
        .filter_map(|entry| Some((entry, *by_content.get(entry.content).or_else(|| by_id.get(&entry.id))?)))
        .filter(|pair| !is_same(pair))
        .collect()
}

/// The pairs among [`disagreements`] that differ in id or text.
pub(super) fn conflicts(folder: &Folder) -> Vec<(Declared<'_>, Declared<'_>)> {
    let mut pairs = disagreements(folder);
    pairs.retain(|(entry, item)| entry.id != item.id || entry.content != item.content);
    pairs
}

/// Each token that does not end up at its declared id, once, with the id that it has, if any.
pub(super) fn misplaced<'a>(
    declared: impl Iterator<Item = Declared<'a>>,
    tokenizer: &Tokenizer,
) -> Vec<(Declared<'a>, Option<u32>)> {
    let added = LazyCell::new(|| {
        tokenizer.added.iter().map(|added| (added.token.content.as_str(), added.id)).collect::<HashMap<_, _>>()
    });
    let mut seen = HashSet::default();
    declared
        .filter(|token| u32::try_from(token.id).ok().and_then(|id| tokenizer.token(id)) != Some(token.content))
        .filter(|token| !token.content.is_empty() && seen.insert(token.content))
        .map(|token| (token, added.get(token.content).copied().or_else(|| tokenizer.vocabulary()?.id(token.content))))
        .filter(|(token, id)| id.map(i64::from) != Some(token.id))
        .collect()
}
