//! tokenizer_config.json, whose table of added tokens can run to thousands of entries.

use std::ops::Deref;
use std::sync::Arc;

use compact_str::CompactString;
use indexmap::IndexMap;

use super::Config;
use super::added_token::{Field, TokenFields};
use crate::formats::json::{self, Document, Duplicate, Object, Value, View};
use crate::tokenizer::AddedToken;

const TABLE: &str = "added_tokens_decoder";
const LARGE_TABLE: usize = 256;

/// A well-formed entry of `added_tokens_decoder`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecoderEntry {
    pub key: CompactString,
    /// Python's `int(key)`.
    pub id: i64,
    pub token: AddedToken,
}

impl DecoderEntry {
    pub fn pointer(&self) -> String {
        json::pointer([TABLE, &self.key])
    }
}

/// An entry of `added_tokens_decoder` that makes the load raise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MalformedEntry {
    pub key: CompactString,
    pub problem: EntryProblem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryProblem {
    KeyNotInteger,
    NotAnObject,
    ContentNotString,
    FlagNotBoolean(&'static str),
}

impl MalformedEntry {
    /// Points at the faulty field, or else at the entry.
    pub fn pointer(&self) -> String {
        let field = match self.problem {
            EntryProblem::KeyNotInteger | EntryProblem::NotAnObject => None,
            EntryProblem::ContentNotString => Some("content"),
            EntryProblem::FlagNotBoolean(flag) => Some(flag),
        };
        json::pointer([TABLE, &self.key].into_iter().chain(field))
    }
}

#[derive(Debug)]
pub struct TokenizerConfig {
    /// The whole file, except that an object under `added_tokens_decoder` is left empty.
    pub config: Config,
    /// The table's entries in file order. `None` when the key is absent or holds no object.
    pub added_tokens_decoder: Option<Arc<[DecoderEntry]>>,
    pub malformed_entries: Vec<MalformedEntry>,
    /// The keys of large objects with no string in them, which a search for text can pass over.
    pub numeric_tables: Vec<CompactString>,
}

impl Deref for TokenizerConfig {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.config
    }
}

impl TokenizerConfig {
    pub(super) fn new(document: Document<'_>) -> Self {
        let Some(members) = document.root.members() else {
            let config = Config::new(document);
            return Self { config, added_tokens_decoder: None, malformed_entries: vec![], numeric_tables: vec![] };
        };
        let mut root = Object::with_capacity_and_hasher(document.root.size(), foldhash::fast::RandomState::default());
        let (mut path, mut duplicates) = (Vec::new(), Vec::new());
        let mut table = None;
        for (key, member) in members {
            if key == TABLE {
                table = member.members().map(|_| member);
            }
            path.push(key.into());
            let is_table = key == TABLE && table.is_some();
            let value =
                if is_table { Object::default().into() } else { member.to_value_noting(&mut path, &mut duplicates) };
            path.clear();
            if let (index, Some(earlier)) = root.insert_full(key.into(), value) {
                Duplicate::note(&mut duplicates, &[], key, is_table || earlier != root[index]);
            }
        }
        let mut malformed_entries = Vec::new();
        let added_tokens_decoder = table.map(|table| read_table(table, &mut malformed_entries, &mut duplicates).into());
        let Document { non_finite, lone_surrogate, .. } = document;
        let is_numeric_table = |value: &Value| value.entries().nth(LARGE_TABLE).is_some() && !value.holds_string();
        let numeric_tables =
            root.iter().filter(|(_, value)| is_numeric_table(value)).map(|(key, _)| key.clone()).collect();
        let config = Config { root: root.into(), duplicates, non_finite, lone_surrogate };
        Self { config, added_tokens_decoder, malformed_entries, numeric_tables }
    }

    /// The table's well-formed entries, if there is a table.
    pub fn entries(&self) -> &[DecoderEntry] {
        self.added_tokens_decoder.as_deref().unwrap_or_default()
    }
}

fn read_table(
    table: View<'_>,
    malformed: &mut Vec<MalformedEntry>,
    duplicates: &mut Vec<Duplicate>,
) -> Vec<DecoderEntry> {
    let members = || table.members().into_iter().flatten();
    let mut entries = Vec::with_capacity(table.size());
    entries.extend(members().map_while(|(key, value)| read_entry(key, value).ok()));
    // Nearly every table is well-formed and ascending, which rules out duplicate keys without hashing any.
    if entries.len() == table.size() && entries.is_sorted_by(|a, b| a.id < b.id) {
        return entries;
    }
    let mut by_key = IndexMap::<_, _, foldhash::fast::RandomState>::default();
    for (key, value) in members() {
        if let (index, Some(earlier)) = by_key.insert_full(key, read_entry(key, value)) {
            Duplicate::note(duplicates, &[TABLE.into()], key, earlier != by_key[index]);
        }
    }
    entries.clear();
    for (key, entry) in by_key {
        match entry {
            Ok(entry) => entries.push(entry),
            Err(problem) => malformed.push(MalformedEntry { key: key.into(), problem }),
        }
    }
    entries
}

/// Reads one entry as `int(key)` and `AddedToken(**value)` do.
fn read_entry(key: &str, value: View<'_>) -> Result<DecoderEntry, EntryProblem> {
    let fields = TokenFields::read(value.members().ok_or(EntryProblem::NotAnObject)?);
    let bad_flag = fields.flags().into_iter().find(|(_, flag)| flag.or_if_absent(false).is_none());
    match (bad_flag, fields.content) {
        (Some((name @ "special", _)), _) => return Err(EntryProblem::FlagNotBoolean(name)),
        (_, Field::WrongType) => return Err(EntryProblem::ContentNotString),
        (Some((name, _)), _) => return Err(EntryProblem::FlagNotBoolean(name)),
        (None, _) => {}
    }
    Ok(DecoderEntry { key: key.into(), id: python_int(key).ok_or(EntryProblem::KeyNotInteger)?, token: fields.token() })
}

/// Python's `int` also takes surrounding space and single underscores between digits. Huge values saturate.
fn python_int(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| {
        let text = text.trim();
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
        let is_integer = digits.split('_').all(|group| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit()));
        let huge = if text.starts_with('-') { i64::MIN } else { i64::MAX };
        is_integer.then(|| text.replace('_', "").parse().unwrap_or(huge))
    })
}
