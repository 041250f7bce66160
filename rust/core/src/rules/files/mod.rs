//! Files that are damaged, misnamed or not what their name says.

use super::Family;

pub(super) static FAMILY: Family =
    Family { name: "files", summary: "Files that are damaged, misnamed or not what their name says.", rules: &[] };
