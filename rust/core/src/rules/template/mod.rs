//! Chat templates.

use super::Family;

pub(super) static FAMILY: Family = Family { name: "template", summary: "Chat templates.", rules: &[] };
