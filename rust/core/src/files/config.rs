//! Small files that are kept whole.

use std::sync::Arc;

use super::{Damage, damage};
use crate::formats::json::{Document, Duplicate, Value};

/// A small JSON file.
#[derive(Debug)]
pub struct Config {
    /// Not always an object.
    pub root: Value,
    pub duplicates: Vec<Duplicate>,
    /// The offset of the first `NaN` or `Infinity`.
    pub non_finite: Option<usize>,
    /// The offset of the first escape of half a surrogate pair.
    pub lone_surrogate: Option<usize>,
}

impl Config {
    pub(super) fn new(document: Document<'_>) -> Self {
        let mut duplicates = Vec::new();
        let root = document.root.to_value_noting(&mut Vec::new(), &mut duplicates);
        Self { root, duplicates, non_finite: document.non_finite, lone_surrogate: document.lone_surrogate }
    }

    /// The value of a top-level key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.root.get(key)
    }
}

/// A text file with its own line ends, so that offsets hold. A byte order mark stays, as it does for Python's `open`.
#[derive(Debug)]
pub struct Text {
    pub text: String,
    /// Damage that its reader takes for content.
    pub unnoticed_damage: Option<Arc<Damage>>,
}

impl Text {
    pub(super) fn new(text: &str) -> Self {
        Self { text: text.to_owned(), unnoticed_damage: damage::unnoticed_in_template(text) }
    }
}

pub fn universal_newlines(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}
