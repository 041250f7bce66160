//! Secrets and private details saved by accident.

use super::Family;

pub(super) static FAMILY: Family =
    Family { name: "privacy", summary: "Secrets and private details saved by accident.", rules: &[] };
