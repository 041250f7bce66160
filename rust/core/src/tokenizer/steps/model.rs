//! The algorithm that turns a word into ids, and its options. The vocabulary and the merges are kept apart.

use std::hash::{Hash, Hasher};

use compact_str::CompactString;
use serde_json::Value;

const WORD_PIECE_PREFIX: &str = "##";
const MAX_WORD_CHARS: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Algorithm {
    Bpe,
    WordPiece,
    WordLevel,
    Unigram,
}

#[derive(Debug, Clone, Default, PartialEq, Hash)]
pub enum Model {
    Bpe(BpeOptions),
    WordPiece {
        unk_token: Option<CompactString>,
        prefix: CompactString,
        max_word_chars: u64,
    },
    WordLevel {
        unk_token: Option<CompactString>,
    },
    Unigram {
        unk_id: Option<u64>,
        byte_fallback: bool,
    },
    #[default]
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub struct BpeOptions {
    /// The share of merges that are skipped at random. Some versions of the library take `None` and refuse zero.
    pub dropout: Option<f64>,
    pub unk_token: Option<CompactString>,
    /// `continuing_subword_prefix`
    pub prefix: CompactString,
    /// `end_of_word_suffix`
    pub suffix: CompactString,
    pub fuse_unk: bool,
    pub byte_fallback: bool,
    pub ignore_merges: bool,
}

impl Algorithm {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Bpe, Self::WordPiece, Self::WordLevel, Self::Unigram].into_iter().find(|known| known.as_str() == name)
    }

    /// The model's `type` in tokenizer.json.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Bpe => "BPE",
            Self::WordPiece => "WordPiece",
            Self::WordLevel => "WordLevel",
            Self::Unigram => "Unigram",
        }
    }
}

impl Model {
    /// An option of the wrong type counts as absent, since a class may use the rest of a model that the library refuses.
    pub fn parse(spelled: &Value) -> Self {
        let text = |key: &str| spelled[key].as_str().map(CompactString::from);
        let flag = |key: &str| spelled[key] == true;
        match spelled["type"].as_str().and_then(Algorithm::named) {
            Some(Algorithm::Bpe) => Self::Bpe(BpeOptions {
                dropout: spelled["dropout"].as_f64(),
                unk_token: text("unk_token"),
                prefix: text("continuing_subword_prefix").unwrap_or_default(),
                suffix: text("end_of_word_suffix").unwrap_or_default(),
                fuse_unk: flag("fuse_unk"),
                byte_fallback: flag("byte_fallback"),
                ignore_merges: flag("ignore_merges"),
            }),
            Some(Algorithm::WordPiece) => Self::WordPiece {
                unk_token: text("unk_token"),
                prefix: text("continuing_subword_prefix").unwrap_or(WORD_PIECE_PREFIX.into()),
                max_word_chars: spelled["max_input_chars_per_word"].as_u64().unwrap_or(MAX_WORD_CHARS),
            },
            Some(Algorithm::WordLevel) => Self::WordLevel { unk_token: text("unk_token") },
            Some(Algorithm::Unigram) => {
                Self::Unigram { unk_id: spelled["unk_id"].as_u64(), byte_fallback: flag("byte_fallback") }
            }
            None => Self::Unknown,
        }
    }

    /// Every option by its name in tokenizer.json, for a message or a fix. Those that the algorithm lacks are unset.
    pub fn spelled_options(&self) -> [(&'static str, Value); 9] {
        let unless_empty = |text: &str| if text.is_empty() { Value::Null } else { text.into() };
        let max_word_chars =
            if let Self::WordPiece { max_word_chars, .. } = self { *max_word_chars } else { MAX_WORD_CHARS };
        [
            ("ignore_merges", self.ignores_merges().into()),
            ("continuing_subword_prefix", unless_empty(self.prefix())),
            ("end_of_word_suffix", unless_empty(self.as_bpe().map_or("", |bpe| &bpe.suffix))),
            ("byte_fallback", self.falls_back_on_bytes().into()),
            ("unk_token", self.unk_token().into()),
            ("unk_id", if let Self::Unigram { unk_id, .. } = self { (*unk_id).into() } else { Value::Null }),
            ("fuse_unk", self.as_bpe().is_some_and(|bpe| bpe.fuse_unk).into()),
            ("max_input_chars_per_word", max_word_chars.into()),
            ("dropout", self.dropout().into()),
        ]
    }

    pub fn algorithm(&self) -> Option<Algorithm> {
        match self {
            Self::Bpe(_) => Some(Algorithm::Bpe),
            Self::WordPiece { .. } => Some(Algorithm::WordPiece),
            Self::WordLevel { .. } => Some(Algorithm::WordLevel),
            Self::Unigram { .. } => Some(Algorithm::Unigram),
            Self::Unknown => None,
        }
    }

    pub fn as_bpe(&self) -> Option<&BpeOptions> {
        if let Self::Bpe(options) = self { Some(options) } else { None }
    }

    pub fn is_bpe(&self) -> bool {
        self.as_bpe().is_some()
    }

    /// Always `None` for Unigram, which names its unknown token by id.
    pub fn unk_token(&self) -> Option<&str> {
        match self {
            Self::Bpe(BpeOptions { unk_token, .. })
            | Self::WordPiece { unk_token, .. }
            | Self::WordLevel { unk_token } => unk_token.as_deref(),
            Self::Unigram { .. } | Self::Unknown => None,
        }
    }

    /// What marks a token that continues a word.
    pub fn prefix(&self) -> &str {
        match self {
            Self::Bpe(BpeOptions { prefix, .. }) | Self::WordPiece { prefix, .. } => prefix,
            Self::WordLevel { .. } | Self::Unigram { .. } | Self::Unknown => "",
        }
    }

    pub fn falls_back_on_bytes(&self) -> bool {
        matches!(self, Self::Bpe(BpeOptions { byte_fallback: true, .. }) | Self::Unigram { byte_fallback: true, .. })
    }

    pub fn ignores_merges(&self) -> bool {
        self.as_bpe().is_some_and(|bpe| bpe.ignore_merges)
    }

    /// The rate of dropout, if it is above zero and so makes the ids random.
    pub fn dropout(&self) -> Option<f64> {
        self.as_bpe()?.dropout.filter(|rate| *rate > 0.0)
    }
}

impl Hash for BpeOptions {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { dropout, unk_token, prefix, suffix, fuse_unk, byte_fallback, ignore_merges } = self;
        // Adding zero turns -0.0 into the 0.0 that it equals.
        let dropout = dropout.map(|rate| (rate + 0.0).to_bits());
        (dropout, unk_token, prefix, suffix, fuse_unk, byte_fallback, ignore_merges).hash(state);
    }
}
