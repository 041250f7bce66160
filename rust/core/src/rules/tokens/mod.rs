//! Special and added tokens, and their ids.

use super::Family;

pub(super) static FAMILY: Family =
    Family { name: "tokens", summary: "Special and added tokens, and their ids.", rules: &[] };
