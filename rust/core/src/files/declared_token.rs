//! The added tokens as the three files declare them, whichever of those a loader reads.

use super::kinds::{Files, names};
use crate::formats::json;
use crate::tokenizer::AddedToken;

#[derive(Clone, Copy)]
pub struct DeclaredToken<'a> {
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

impl<'a> DeclaredToken<'a> {
    /// The items of `added_tokens` in tokenizer.json.
    pub fn in_list(files: &'a Files) -> impl Iterator<Item = Self> {
        let listed = files.tokenizer_json.content().map_or(&[][..], |file| file.listed_tokens());
        listed.iter().enumerate().map(|(index, item)| Self::flagged(item.id.into(), &item.token, Place::List(index)))
    }

    /// The well-formed entries of `added_tokens_decoder` in tokenizer_config.json.
    pub fn in_table(files: &'a Files) -> impl Iterator<Item = Self> {
        let entries = files.tokenizer_config.content().map_or(&[][..], |file| file.entries());
        entries.iter().map(|entry| Self::flagged(entry.id, &entry.token, Place::Table(&entry.key)))
    }

    /// The members of added_tokens.json whose value is an id.
    pub fn in_file(files: &'a Files) -> impl Iterator<Item = Self> {
        let entries = files.added_tokens.content().into_iter().flat_map(|file| file.root.entries());
        entries.filter_map(|(content, id)| Some(Self { id: id.as_i64()?, content, flags: None, place: Place::File }))
    }

    pub fn in_any(files: &'a Files) -> impl Iterator<Item = Self> {
        Self::in_list(files).chain(Self::in_table(files)).chain(Self::in_file(files))
    }

    /// The tokens of the table, or else of the list, or else of added_tokens.json. `None` if there is none of these.
    pub fn in_first(files: &'a Files) -> Option<Box<dyn Iterator<Item = Self> + 'a>> {
        if files.tokenizer_config.content().is_some_and(|file| file.added_tokens_decoder.is_some()) {
            Some(Box::new(Self::in_table(files)))
        } else if files.tokenizer_json.content().is_some_and(|file| file.added_tokens.is_some()) {
            Some(Box::new(Self::in_list(files)))
        } else {
            files.added_tokens.content()?.root.as_object()?;
            Some(Box::new(Self::in_file(files)))
        }
    }

    fn flagged(id: i64, token: &'a AddedToken, place: Place<'a>) -> Self {
        Self { id, content: &token.content, flags: Some(token), place }
    }

    /// `is_special` is asked about a token that came without flags.
    pub fn token(&self, is_special: impl Fn(&str) -> bool) -> AddedToken {
        self.flags.map_or_else(|| AddedToken::bare(self.content, is_special(self.content)), Clone::clone)
    }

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
}
