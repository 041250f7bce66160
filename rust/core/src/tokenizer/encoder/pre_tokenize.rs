//! Runs pre-tokenizers.

use std::cell::Cell;
use std::sync::Arc;

use tokenizers::pattern::Invert;
use tokenizers::pre_tokenizers as library;
use tokenizers::{PreTokenizedString, PreTokenizer as _, PreTokenizerWrapper, SplitDelimiterBehavior};

use super::halt::{Halt, Room};
use super::regex::Bounded;
use crate::tokenizer::steps::{Behavior, ByteLevel, Metaspace, PreTokenizer, PrependScheme, Split};

pub(super) struct PreTokenizers(pub Vec<Arc<Compiled>>);

pub(super) enum Compiled {
    Library(PreTokenizerWrapper),
    Split { pattern: Bounded, behavior: SplitDelimiterBehavior, invert: bool },
}

impl Compiled {
    pub fn new(step: &PreTokenizer) -> Result<Self, Halt> {
        Ok(Self::Library(match *step {
            PreTokenizer::Bert => library::bert::BertPreTokenizer.into(),
            PreTokenizer::ByteLevel(options) => library::byte_level::ByteLevel::from(options).into(),
            PreTokenizer::CharDelimiterSplit { delimiter } => {
                library::delimiter::CharDelimiterSplit::new(delimiter).into()
            }
            PreTokenizer::Digits { individual_digits } => library::digits::Digits::new(individual_digits).into(),
            // The library panics on a length of zero.
            PreTokenizer::FixedLength { length: 0 } => return Err(Halt::Raises),
            PreTokenizer::FixedLength { length } => library::fixed_length::FixedLength::new(length).into(),
            PreTokenizer::Metaspace(options) => library::metaspace::Metaspace::from(options).into(),
            PreTokenizer::Punctuation { behavior } => library::punctuation::Punctuation::new(behavior.into()).into(),
            PreTokenizer::Split(Split { ref pattern, behavior, invert }) => {
                return Ok(Self::Split { pattern: Bounded::new(pattern)?, behavior: behavior.into(), invert });
            }
            PreTokenizer::UnicodeScripts => library::unicode_scripts::UnicodeScripts::new().into(),
            PreTokenizer::Whitespace => library::whitespace::Whitespace.into(),
            PreTokenizer::WhitespaceSplit => library::whitespace::WhitespaceSplit.into(),
            PreTokenizer::Unknown(_) => return Err(Halt::Unsupported),
        }))
    }
}

impl PreTokenizers {
    pub fn pre_tokenize(&self, parts: &mut PreTokenizedString, room: Room) -> Result<(), Halt> {
        for step in &self.0 {
            match &**step {
                Compiled::Library(pre_tokenizer) => pre_tokenizer.pre_tokenize(parts)?,
                Compiled::Split { pattern, behavior, invert: true } => {
                    parts.split(|_, part| part.split(Invert(pattern), *behavior))?;
                }
                Compiled::Split { pattern, behavior, .. } => parts.split(|_, part| part.split(pattern, *behavior))?,
            }
            // `normalize` is the one way to visit the parts without copying them.
            let total = Cell::new(0);
            parts.normalize(|part| {
                total.set(total.get() + part.len());
                Ok(())
            })?;
            room.check(total.get())?;
        }
        Ok(())
    }
}

impl From<ByteLevel> for library::byte_level::ByteLevel {
    fn from(options: ByteLevel) -> Self {
        Self::new(options.add_prefix_space, options.trim_offsets, options.use_regex)
    }
}

impl From<Metaspace> for library::metaspace::Metaspace {
    fn from(options: Metaspace) -> Self {
        let scheme = match options.prepend_scheme {
            PrependScheme::First => library::metaspace::PrependScheme::First,
            PrependScheme::Never => library::metaspace::PrependScheme::Never,
            PrependScheme::Always => library::metaspace::PrependScheme::Always,
        };
        Self::new(options.replacement, scheme, options.split)
    }
}

impl From<Behavior> for SplitDelimiterBehavior {
    fn from(behavior: Behavior) -> Self {
        match behavior {
            Behavior::Removed => Self::Removed,
            Behavior::Isolated => Self::Isolated,
            Behavior::MergedWithPrevious => Self::MergedWithPrevious,
            Behavior::MergedWithNext => Self::MergedWithNext,
            Behavior::Contiguous => Self::Contiguous,
        }
    }
}
