//! Reasons why a release cannot load the tokenizer, or loads one that is unusable.

mod invalid_model_config;

use super::Family;

pub(super) static FAMILY: Family = Family {
    name: "load",
    summary: "Reasons why a release cannot load the tokenizer, or loads one that is unusable.",
    rules: &[&invalid_model_config::RULE],
};
