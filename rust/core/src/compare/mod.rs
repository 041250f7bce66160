//! Whether two effective tokenizers give the same ids, judged by meaning and not by spelling.
//!
//! Both are put in a canonical form. Equal forms are `same` at almost no cost. Otherwise probe texts are encoded with
//! both, to find one that shows the difference and the stage that causes it.

mod added;
mod canonical;
mod decoding;
mod describe;
mod encoder;
mod framing;
mod probes;
mod proof;
mod search;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use added::is_class_default;
pub use canonical::{ModelOptions, same_step};
pub use describe::Phrase;
pub use framing::framing_tokens;

use crate::cache::Cache;
use crate::limits;
use crate::loaders::Outcome;
use crate::tokenizer::{Backend, Named, PythonBackend, Tokenizer};
use canonical::Form;
use encoder::Compiler;

/// How one tokenizer's ids and decoded text differ from a reference's.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Drift {
    /// For single texts.
    pub tokens: Tokens,
    /// The stages that a text shows to differ or, failing any, those that could not be settled.
    pub changes: Vec<Change>,
    /// Set only where single texts get the same tokens around them.
    pub pairs: Option<PairChange>,
    pub decoding: Option<DecodingChange>,
    /// The limit that cut the comparison short, as a sentence.
    pub exceeded: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tokens {
    #[default]
    Same,
    MayDiffer,
    Differs,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    pub stage: Stage,
    /// What the other tokenizer does that the reference does not.
    pub phrase: Phrase,
    pub witness: Option<Witness>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The normalizer and the pre-tokenizer, which releases trade for one another.
    Splitting,
    AddedTokens,
    Model,
    PostProcessor,
    /// A tokenizer that is not a pipeline of the `tokenizers` library.
    Code,
}

/// A text for which the ids differ.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Witness {
    pub text: String,
    pub kind: TextKind,
    /// The texts that it stands for, such as "text with a leading space".
    pub affected: &'static str,
    /// The reference's tokens and the other's, without those that the post-processor adds. `None` where encoding raises.
    pub tokens: [Option<Vec<Token>>; 2],
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub id: u32,
    pub text: String,
}

/// The most common first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TextKind {
    /// Single-spaced words, digits and punctuation on one line.
    Plain,
    /// A special token and the plain text around it.
    BesideSpecial,
    Unusual,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PairChange {
    /// The reference's layout and the other's, such as `[CLS] A [SEP] B [SEP]`.
    pub layouts: [String; 2],
    /// The ids are the same, and the layouts show each part's type id.
    pub only_type_ids: bool,
}

/// Ids that the two tokenizers turn into different text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DecodingChange {
    pub cause: DecodingCause,
    pub phrase: Phrase,
    pub kind: TextKind,
    /// What the reference and the other give, with special tokens skipped.
    pub texts: [String; 2],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecodingCause {
    Decoder,
    CleanUp,
    SpecialFlag,
}

impl Tokens {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::MayDiffer => "may-differ",
            Self::Differs => "differs",
        }
    }
}

impl Drift {
    /// The most ordinary text known to get other ids.
    pub fn witness_text(&self) -> Option<&str> {
        self.changes.iter().find_map(|change| Some(change.witness.as_ref()?.text.as_str()))
    }

    fn unsettled(stage: Stage, phrase: Phrase) -> Self {
        Self { tokens: Tokens::MayDiffer, changes: vec![Change { stage, phrase, witness: None }], ..Self::default() }
    }
}

/// Compares tokenizers, and remembers its work. One serves all the threads of a scan.
pub struct Comparer {
    compiler: Compiler,
    results: Cache<blake3::Hash, Arc<Drift>>,
}

impl Default for Comparer {
    fn default() -> Self {
        Self { compiler: Compiler::default(), results: Cache::new(limits::CACHED_DRIFTS) }
    }
}

impl Comparer {
    /// Compares each outcome with the first, where the tokenizer works on both.
    pub fn compare_releases(&self, outcomes: &[Outcome]) -> Vec<Option<Arc<Drift>>> {
        let compare = |(index, outcome): (usize, &Outcome)| {
            let reference = outcomes[0].working().filter(|_| index > 0)?;
            Some(self.compare(reference, outcome.working()?))
        };
        outcomes.iter().enumerate().map(compare).collect()
    }

    fn compare(&self, reference: &Tokenizer, other: &Tokenizer) -> Arc<Drift> {
        let mut drift = self.compare_backends(reference, other);
        // Chat templates and training code end each text with whatever this token is.
        let end_tokens =
            [reference, other].map(|tokenizer| tokenizer.named("eos_token").map_or("", |token| &token.content));
        if end_tokens[0] != end_tokens[1] {
            Arc::make_mut(&mut drift).tokens = Tokens::Differs;
        }
        drift
    }

    fn compare_backends(&self, reference: &Tokenizer, other: &Tokenizer) -> Arc<Drift> {
        let (Some(before), Some(after)) = (Form::new(reference), Form::new(other)) else {
            return Arc::new(compare_code(reference, other));
        };
        let stages = before.changed_stages(&after);
        if stages.is_empty() && !decoding::may_change(&before, &after) {
            return Arc::new(search::without_witness(&before, &after, &[]));
        }
        let mut key = blake3::Hasher::new();
        before.hash(&mut key);
        after.hash(&mut key);
        self.results
            .get_or_insert_with(key.finalize(), 1, || Arc::new(search::run(&before, &after, &stages, &self.compiler)))
    }
}

/// Whether it is certain that `after` gives the ids and has the named tokens of `before`, for texts and for pairs.
pub fn same_tokens(before: &Tokenizer, after: &Tokenizer) -> bool {
    let drift = Comparer::default().compare(before, after);
    drift.changes.is_empty()
        && drift.pairs.as_ref().is_none_or(|pairs| pairs.only_type_ids)
        && changed_roles(before, after).all(|(was, _)| was.is_none())
        && changed_roles(after, before).all(|(now, _)| now.is_none())
}

/// The named tokens that differ in text or id: the reference's and the other's. An empty name counts as none.
pub fn changed_roles<'a>(
    reference: &'a Tokenizer,
    other: &'a Tokenizer,
) -> impl Iterator<Item = (Option<&'a Named>, Option<&'a Named>)> {
    let find = |tokenizer: &'a Tokenizer, role| tokenizer.named(role).filter(|token| !token.content.is_empty());
    let gained = other.named.iter().filter(|token| reference.named(&token.role).is_none());
    let tokens = reference.named.iter().chain(gained);
    tokens.map(move |token| (find(reference, &token.role), find(other, &token.role))).filter(|(before, after)| {
        before.map(|token| (&token.content, token.id)) != after.map(|token| (&token.content, token.id))
    })
}

/// Python code is not run, so it is `same` only where the code and all that it reads are known to be the same.
fn compare_code(reference: &Tokenizer, other: &Tokenizer) -> Drift {
    let phrase = match (&reference.backend, &other.backend) {
        (Backend::Python(before), Backend::Python(after)) => {
            if before.digest != after.digest {
                Phrase::new("split", "text with different Python code")
            } else if !same_files(before, after) {
                Phrase::new("read", "a different vocabulary")
            } else if let Some(change) = added::changes(reference, other).first() {
                return Drift::unsettled(Stage::AddedTokens, describe::added_token(change, 0));
            } else {
                return Drift { decoding: decoding::clean_up_change(reference, other), ..Drift::default() };
            }
        }
        (Backend::Pipeline(_), Backend::Python(_)) => {
            Phrase::new("split", "text with Python code in place of the tokenizers library")
        }
        (Backend::Python(_), Backend::Pipeline(_)) => {
            Phrase::new("split", "text with the tokenizers library in place of Python code")
        }
        _ => Phrase::new("build", "the vocabulary in a way that cannot be compared from the files"),
    };
    Drift::unsettled(Stage::Code, phrase)
}

fn same_files(before: &PythonBackend, after: &PythonBackend) -> bool {
    let hashes = |backend: &PythonBackend| {
        let pieces = backend.sentencepiece.as_ref().map(|model| model.vocabulary.hash);
        (backend.vocabulary.as_ref().map(|vocabulary| vocabulary.hash), pieces)
    };
    hashes(before) == hashes(after)
}
