//! The steps that cut a text into words.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shared::{ByteLevel, Metaspace, Pattern};
use super::tree::Step;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum PreTokenizer {
    #[serde(rename = "BertPreTokenizer")]
    Bert,
    ByteLevel(ByteLevel),
    CharDelimiterSplit {
        delimiter: char,
    },
    Digits {
        individual_digits: bool,
    },
    FixedLength {
        #[serde(default = "default_length")]
        length: usize,
    },
    Metaspace(Metaspace),
    Punctuation {
        #[serde(default)]
        behavior: Behavior,
    },
    Split(Split),
    UnicodeScripts,
    Whitespace,
    WhitespaceSplit,
    #[serde(untagged, skip_deserializing)]
    Unknown(Value),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Split {
    pub pattern: Pattern,
    pub behavior: Behavior,
    pub invert: bool,
}

/// What becomes of the text that a step splits on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Behavior {
    Removed,
    #[default]
    Isolated,
    MergedWithPrevious,
    MergedWithNext,
    Contiguous,
}

impl Step for PreTokenizer {
    const LIST: &'static str = "pretokenizers";
    const TYPES_BY_FIELDS: &'static [(&'static str, &'static [&'static str])] = &[];

    fn unknown(spelled: Value) -> Self {
        Self::Unknown(spelled)
    }
}

impl PreTokenizer {
    pub fn as_byte_level(&self) -> Option<ByteLevel> {
        if let Self::ByteLevel(options) = self { Some(*options) } else { None }
    }

    pub fn as_metaspace(&self) -> Option<Metaspace> {
        if let Self::Metaspace(options) = self { Some(*options) } else { None }
    }
}

fn default_length() -> usize {
    5
}
