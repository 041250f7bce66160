//! The steps and options saved in tokenizer.json.

use super::Family;

pub(super) static FAMILY: Family =
    Family { name: "pipeline", summary: "The steps and options saved in tokenizer.json.", rules: &[] };
