//! Files that are damaged, misnamed or not what their name says.

mod damaged_file;
mod duplicate_key;
mod lfs_pointer;
mod misnamed_file;
mod non_standard_json;
mod rejected_by_tokenizers;
mod unreadable;

use super::Family;

pub(super) static FAMILY: Family = Family {
    name: "files",
    summary: "Files that are damaged, misnamed or not what their name says.",
    rules: &[
        &damaged_file::RULE,
        &lfs_pointer::RULE,
        &rejected_by_tokenizers::RULE,
        &misnamed_file::RULE,
        &duplicate_key::RULE,
        &non_standard_json::RULE,
    ],
};
