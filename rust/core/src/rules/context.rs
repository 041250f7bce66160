//! Everything that a rule may look at.

use std::sync::Arc;

use crate::drift::Drift;
use crate::files::Folder;
use crate::loader::{Effective, Outcome, Release};
use crate::template::Templates;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub folder: &'a Folder,
    /// One for each selected release, the reference first.
    pub outcomes: &'a [Outcome],
    /// Beside each outcome but the reference's, where the tokenizer works on both.
    pub drifts: &'a [Option<Arc<Drift>>],
    pub templates: &'a Templates<'a>,
}

impl<'a> Context<'a> {
    /// Each release that ends up with a tokenizer. Where files are unseen, it has settings and named tokens only.
    pub fn tokenizers(&self) -> impl Iterator<Item = (&'static Release, &'a Effective)> + use<'a> {
        self.outcomes.iter().filter_map(|outcome| Some((outcome.release, outcome.tokenizer.as_ref()?)))
    }

    /// Each release on which the tokenizer works, where its vocabulary is known.
    pub fn vocabularies(&self) -> impl Iterator<Item = (&'static Release, &'a Effective)> + use<'a> {
        let working = self.outcomes.iter().filter_map(|outcome| Some((outcome.release, outcome.working()?)));
        working.filter(|(_, tokenizer)| tokenizer.vocabulary().is_some())
    }

    pub fn releases_where(&self, holds: impl Fn(&Outcome) -> bool) -> Vec<&'static Release> {
        self.outcomes.iter().filter(|outcome| holds(outcome)).map(|outcome| outcome.release).collect()
    }
}
