//! Glob patterns over tokenizer names.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::UsageError;

/// A pattern matches a name if it matches a run of whole parts: `checkpoint-*` matches `run/checkpoint-5/tokenizer`.
/// `*` crosses `/`, and a leading `/` ties the pattern to the start of the name.
#[derive(Debug)]
pub struct NamePatterns(GlobSet);

impl NamePatterns {
    pub fn new(patterns: &[String]) -> Result<Self, UsageError> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let trimmed = pattern.trim_end_matches('/');
            let starts = match trimmed.strip_prefix("./").or_else(|| trimmed.strip_prefix('/')) {
                // Names start with the path as typed when several are scanned.
                Some(tied) => [tied.to_owned(), trimmed.to_owned()],
                None => [trimmed.to_owned(), format!("*/{trimmed}")],
            };
            for glob in starts.iter().flat_map(|start| [start.clone(), format!("{start}/*"), format!("{start}@*")]) {
                let glob = GlobBuilder::new(&glob).backslash_escape(true).build();
                set.add(glob.map_err(|error| UsageError(format!("bad pattern '{pattern}': {}", error.kind())))?);
            }
        }
        set.build().map(Self).map_err(|error| UsageError(format!("bad patterns: {}", error.kind())))
    }

    pub fn matches(&self, name: &str) -> bool {
        !self.0.is_empty() && self.0.is_match(name)
    }
}
