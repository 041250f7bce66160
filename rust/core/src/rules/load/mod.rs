//! Reasons why a release cannot load the tokenizer, or loads one that is unusable.

mod class_mismatch;
mod encoding_raises;
mod extra_special_tokens_list;
mod from_slow;
mod invalid_added_token;
mod invalid_model_config;
mod invalid_setting;
mod invalid_special_token;
mod key_shadows_method;
mod load_not_modelled;
mod merges_as_pairs;
mod missing_class;
mod missing_vocabulary;
mod stale_file_path;
mod unknown_class;

use super::{Context, Family, Finding};
use crate::formats::json::Value;
use crate::loaders::transformers::PORTABLE_CLASS;
use crate::loaders::{Cause, CauseKind, Outcome, Verdict};
use crate::report::fix::Edit;

pub(super) static FAMILY: Family = Family {
    name: "load",
    summary: "Reasons why a release cannot load the tokenizer, or loads one that is unusable.",
    rules: &[
        &unknown_class::RULE,
        &missing_class::RULE,
        &class_mismatch::RULE,
        &missing_vocabulary::RULE,
        &from_slow::RULE,
        &stale_file_path::RULE,
        &merges_as_pairs::RULE,
        &extra_special_tokens_list::RULE,
        &invalid_special_token::RULE,
        &invalid_added_token::RULE,
        &invalid_model_config::RULE,
        &invalid_setting::RULE,
        &key_shadows_method::RULE,
        &encoding_raises::RULE,
        &load_not_modelled::RULE,
    ],
};

/// One cause on one release.
struct Obstacle<'a> {
    cause: &'a Cause,
    outcome: &'a Outcome,
    /// The value that the cause points at, if it is in a config.
    value: Option<&'a Value>,
}

fn obstacles<'a>(context: &Context<'a>, kind: CauseKind) -> impl Iterator<Item = Obstacle<'a>> + use<'a> {
    let folder = context.folder;
    context.outcomes.iter().flat_map(move |outcome| {
        outcome.causes_of(kind).map(move |cause| {
            let config = folder.configs().find(|(name, _)| *name == cause.file);
            let value = config.and_then(|(_, config)| config.root.at(cause.pointer.as_deref()?));
            Obstacle { cause, outcome, value }
        })
    })
}

impl Obstacle<'_> {
    fn finding(&self) -> Finding {
        let reason = self.cause.reason();
        let message = match self.cause.verdict {
            Verdict::Fails => format!("loading fails: {reason}"),
            Verdict::Unusable => format!("it loads but is unusable: {reason}"),
            _ => reason,
        };
        Finding::of_cause(self.cause, message).on(self.outcome.loader)
    }

    fn pointer(&self) -> &str {
        self.cause.pointer.as_deref().unwrap_or_default()
    }

    /// The top-level key that the cause lies in.
    fn key(&self) -> &str {
        self.pointer().split('/').nth(1).unwrap_or_default()
    }

    fn remove(&self) -> Edit {
        Edit::remove(&self.cause.file, self.pointer())
    }

    fn set(&self, value: impl Into<Value>) -> Edit {
        Edit::set(&self.cause.file, self.pointer(), value)
    }
}
