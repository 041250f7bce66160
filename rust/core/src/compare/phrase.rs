//! A change in words, before it is known of whom it is said.

use crate::text::wording::join;

/// The predicate of a sentence whose subject is one release or several.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phrase {
    /// In the plural. Its singular ends in an added `s`.
    verb: &'static str,
    object: String,
}

impl Phrase {
    pub fn new(verb: &'static str, object: impl Into<String>) -> Self {
        Self { verb, object: object.into() }
    }

    pub(super) fn followed_by(self, more: &str) -> Self {
        Self { object: self.object + more, ..self }
    }

    /// A subject of several words, such as "5.0 to 5.7", is a plural.
    pub fn said_of(&self, subjects: &[impl AsRef<str>]) -> String {
        let subject = join(&subjects.iter().map(AsRef::as_ref).collect::<Vec<_>>());
        let ending = if subject.contains(' ') { "" } else { "s" };
        format!("{subject} {}{ending} {}", self.verb, self.object)
    }
}
