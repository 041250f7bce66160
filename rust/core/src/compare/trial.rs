//! Two pipelines side by side, ready to be tried on texts.

use std::time::Instant;

use super::form::Form;
use super::probes::{self, Probe};
use crate::limits;
use crate::tokenizer::encoder::{Compiler, Halt, Limit, Piece, Splitter, WordEncoder};

/// How many tokens of the vocabulary are tried as words, evenly spread.
pub(super) const VOCABULARY_SAMPLE: usize = 2048;
/// The longest token that is tried as a word.
pub(super) const WORD_BYTES: usize = 100;

/// The reference comes first in each pair.
pub(super) struct Trial<'a> {
    pub forms: [&'a Form<'a>; 2],
    pub models: [WordEncoder<'a>; 2],
    pub compiler: &'a Compiler,
    splitters: [Splitter; 2],
    started: Instant,
}

impl<'a> Trial<'a> {
    pub fn new(forms: [&'a Form<'a>; 2], compiler: &'a Compiler) -> Result<Self, Halt> {
        let started = Instant::now();
        let [before, after] = forms;
        let splitters = [before.splitter(before.tokenizer, compiler)?, after.splitter(after.tokenizer, compiler)?];
        Ok(Self { forms, models: forms.map(|form| WordEncoder::new(form.pipeline)), compiler, splitters, started })
    }

    /// What the reference and the other give their models.
    pub fn split(&self, text: &str) -> Result<[Vec<Piece>; 2], Halt> {
        if self.started.elapsed() > limits::PROBE_TIME {
            return Err(Halt::Exceeded(Limit::Time));
        }
        Ok([self.splitters[0].split(text)?, self.splitters[1].split(text)?])
    }

    pub fn spacings(&self) -> Vec<Probe> {
        probes::all_spacings(probes::special_tokens(self.forms[0].tokenizer).first().copied())
    }
}
