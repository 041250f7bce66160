//! Behaviour that changes from one release to another.

use super::Family;

pub(super) static FAMILY: Family =
    Family { name: "drift", summary: "Behaviour that changes from one release to another.", rules: &[] };
