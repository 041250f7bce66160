//! The patterns of `Replace` and `Split`. The library's own put no useful bound on a search, and hide its failure.

use fancy_regex::{Regex, RegexBuilder};
use tokenizers::Offsets;
use tokenizers::pattern::Pattern as Search;

use super::halt::{Halt, Limit};
use crate::limits::PROBE_REGEX_STEPS;
use crate::tokenizer::steps::Pattern;

/// A pattern whose search stops at a limit.
pub(super) struct Bounded(Regex);

impl Bounded {
    pub fn new(pattern: &Pattern) -> Result<Self, Halt> {
        let mut builder = RegexBuilder::new(&pattern.as_regex());
        builder.oniguruma_mode(true).multi_line(true).backtrack_limit(PROBE_REGEX_STEPS);
        builder.build().map(Self).map_err(|_| Halt::Unsupported)
    }

    pub fn replace(&self, text: &str, content: &str) -> Result<String, Halt> {
        let stretches = self.find_matches(text)?.into_iter();
        Ok(stretches.map(|((start, end), matched)| if matched { content } else { &text[start..end] }).collect())
    }
}

impl Search for &Bounded {
    fn find_matches(&self, text: &str) -> tokenizers::Result<Vec<(Offsets, bool)>> {
        Ok((&self.0).find_matches(text).map_err(|_| Halt::Exceeded(Limit::Backtracking))?)
    }
}
