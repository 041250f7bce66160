//! Why a text is not read as JSON.

use crate::limits::Exceeded;

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    Syntax(SyntaxError),
    Limit(Exceeded),
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
    /// The text is JSON as far as it goes, but stops before the end.
    pub cut_short: bool,
}
