//! Options in tokenizer_config.json that load, but mislead or do harm.

use super::Family;

pub(super) static FAMILY: Family = Family {
    name: "settings",
    summary: "Options in tokenizer_config.json that load, but mislead or do harm.",
    rules: &[],
};
