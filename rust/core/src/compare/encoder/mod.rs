//! Encodes short texts as the `tokenizers` library does.
//!
//! The library's normalizers and pre-tokenizers do run. Its models are written again over our own vocabulary, as
//! building one costs 25 times the parse of its file.

mod bpe;
mod matcher;
mod model;
mod steps;
mod unigram;

use tokenizers::{OffsetReferential, OffsetType, PreTokenizedString};

pub(super) use model::Model;
pub(super) use steps::{Compiler, Steps};

use super::canonical::Form;
use crate::tokenizer::Tokenizer;
use matcher::Matcher;

/// Why probes cannot be run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Halt {
    /// A step that the library refuses, or whose pattern our engine lacks the syntax for.
    Unsupported,
    /// It names the limit.
    Exceeded(String),
}

impl From<tokenizers::Error> for Halt {
    fn from(error: tokenizers::Error) -> Self {
        error.downcast::<Self>().map_or(Self::Unsupported, |halt| *halt)
    }
}

impl std::fmt::Display for Halt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Unsupported => "a step cannot be run",
            Self::Exceeded(limit) => limit,
        })
    }
}

impl std::error::Error for Halt {}

/// What the model is given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Piece {
    Added(u32),
    Word(String),
}

/// All that comes before the model: added tokens, the normalizer and the pre-tokenizer.
pub(super) struct Splitter {
    normalizer: Steps,
    pre_tokenizer: Steps,
    raw: Matcher,
    normalized: Matcher,
}

impl Splitter {
    /// From the steps of `form` and the added tokens of `tokenizer`, which may be another's.
    pub fn new(form: &Form, tokenizer: &Tokenizer, compiler: &Compiler) -> Result<Self, Halt> {
        let normalizer = compiler.normalizer(&form.normalizer)?;
        Ok(Self {
            raw: Matcher::new(tokenizer, None)?,
            normalized: Matcher::new(tokenizer, Some(&normalizer))?,
            pre_tokenizer: compiler.pre_tokenizer(&form.pre_tokenizer)?,
            normalizer,
        })
    }

    pub fn split(&self, text: &str) -> Result<Vec<Piece>, Halt> {
        let mut parts = PreTokenizedString::from(text);
        parts.split(|_, part| Ok(self.raw.split(part)?))?;
        parts.split(|_, mut part| {
            self.normalizer.normalize(&mut part)?;
            Ok(self.normalized.split(part)?)
        })?;
        self.pre_tokenizer.pre_tokenize(&mut parts)?;
        let parts = parts.get_splits(OffsetReferential::Normalized, OffsetType::None).into_iter();
        Ok(parts
            .map(|(word, _, tokens)| match tokens.as_deref() {
                Some([token]) => Piece::Added(token.id),
                _ => Piece::Word(word.to_owned()),
            })
            .collect())
    }
}
