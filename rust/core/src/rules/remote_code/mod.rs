//! Tokenizers that ask to run the repository's own code.

use super::Family;

pub(super) static FAMILY: Family =
    Family { name: "remote-code", summary: "Tokenizers that ask to run the repository's own code.", rules: &[] };
