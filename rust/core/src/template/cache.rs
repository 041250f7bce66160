//! Remembers the work done for a template, as most tokenizers share theirs with many others.

use std::sync::Arc;

use super::inspect::Inspection;
use super::review::Review;
use crate::files::Hash;
use crate::loader::behaviour::Templates;
use crate::source;

/// Entries hold no template text and take a few kilobytes at most.
const ENTRIES: usize = 8192;

/// One for a whole scan.
pub struct Cache {
    /// By the exact text, since offsets depend on its line ends.
    pub(super) inspections: source::Cache<Hash, Arc<Inspection>>,
    /// By the text, the release's behaviour, and the tokens that the text reads.
    pub(super) reviews: source::Cache<(Hash, Templates, Hash), Arc<Review>>,
}

impl Default for Cache {
    fn default() -> Self {
        Self { inspections: source::Cache::new(ENTRIES), reviews: source::Cache::new(ENTRIES) }
    }
}
