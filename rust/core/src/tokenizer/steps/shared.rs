//! The steps and options that serve in more than one part of a pipeline.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The characters that a regular expression must escape to match them.
pub const REGEX_SYNTAX: &str = r"\.^$|?*+()[]{}";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pattern {
    String(String),
    /// In Oniguruma's dialect.
    Regex(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Replace {
    pub pattern: Pattern,
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ByteLevel {
    pub add_prefix_space: bool,
    pub trim_offsets: bool,
    #[serde(default = "enabled")]
    pub use_regex: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "SpelledMetaspace")]
pub struct Metaspace {
    pub replacement: char,
    pub prepend_scheme: PrependScheme,
    pub split: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PrependScheme {
    First,
    Never,
    Always,
}

/// Older files have `add_prefix_space` in place of `prepend_scheme`, and no `split`.
#[derive(Deserialize)]
struct SpelledMetaspace {
    replacement: char,
    add_prefix_space: Option<bool>,
    prepend_scheme: Option<PrependScheme>,
    split: Option<bool>,
}

impl From<SpelledMetaspace> for Metaspace {
    fn from(spelled: SpelledMetaspace) -> Self {
        let implied =
            if spelled.add_prefix_space == Some(false) { PrependScheme::Never } else { PrependScheme::Always };
        Self {
            replacement: spelled.replacement,
            prepend_scheme: spelled.prepend_scheme.unwrap_or(implied),
            split: spelled.split.unwrap_or(true),
        }
    }
}

impl Pattern {
    pub fn as_regex(&self) -> Cow<'_, str> {
        match self {
            Self::String(text) => literal_regex(text).into(),
            Self::Regex(regex) => regex.into(),
        }
    }
}

/// The regular expression that matches just this text.
pub fn literal_regex(text: &str) -> String {
    text.chars().flat_map(|c| REGEX_SYNTAX.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn enabled() -> bool {
    true
}
