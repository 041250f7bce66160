//! A token that is cut out of a text before the other steps see it.

use compact_str::CompactString;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AddedToken {
    pub content: CompactString,
    pub special: bool,
    pub normalized: bool,
    pub lstrip: bool,
    pub rstrip: bool,
    pub single_word: bool,
}

impl AddedToken {
    /// The token that a bare text stands for, as in added_tokens.json.
    pub fn bare(content: &str, special: bool) -> Self {
        Self { content: content.into(), special, normalized: !special, ..Self::default() }
    }
}
