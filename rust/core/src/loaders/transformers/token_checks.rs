//! What a class's constructor refuses among its special tokens.

use foldhash::HashSet;

use super::arguments::{Arguments, Slot};
use super::attempt::{Attempt, Place};
use super::captured::classes::{Defaults, Recipe};
use super::special_tokens::{EXTRA_ID, SpecialTokens};
use super::steps::Lacking;
use crate::formats::json::Value;
use crate::loaders::{Fault, Verdict};
use crate::tokenizer::{ROLES, Vocabulary};

pub(super) fn check_given(attempt: &mut Attempt, arguments: &Arguments, class: &'static str, defaults: &Defaults) {
    for (role, slot) in ROLES.into_iter().zip(&arguments.roles) {
        // On v4 a null BOS or EOS raises only if its `add_*_token` flag is set, which `check_lacking` covers.
        let follows_flag = !attempt.has_backends() && matches!(role, "bos_token" | "eos_token");
        if matches!(slot, Slot::Null) && defaults.required_tokens.contains(&role) && !follows_flag {
            attempt.fail(Place::setting(role), Fault::RequiredTokenNull { role, class });
        }
    }
    if defaults.counts_extra_ids && !attempt.has_backends() {
        let default = defaults.extra_tokens.iter().filter(|token| token.starts_with(EXTRA_ID)).count();
        let wanted =
            attempt.setting("extra_ids").and_then(Value::as_i64).map_or(default, |count| count.try_into().unwrap_or(0));
        let listed = arguments.extra.iter().flatten().map(|given| given.content);
        let listed = listed.filter(|content| content.contains(EXTRA_ID)).collect::<HashSet<_>>().len();
        if listed > 0 && wanted > 0 && listed != wanted {
            attempt.fail(Place::setting("extra_ids"), Fault::ExtraIdsMiscounted { wanted, listed });
        }
    }
}

/// Notes the tokens that the post-processor asks for and that are not there.
pub(super) fn check_lacking(attempt: &mut Attempt, lacking: &Lacking, special: &SpecialTokens) {
    // Without tokenizer.json, v5's base class heeds the flag even if the class then sets its own post-processor.
    let base_lacks_bos = attempt.folder.tokenizer_json.is_absent()
        && attempt.is_set("add_bos_token")
        && special.content("bos_token").is_none()
        && attempt.has_backends();
    let mut roles = lacking.roles.iter().map(String::as_str).chain(base_lacks_bos.then_some("bos_token"));
    // No v5 release raises for a missing `eos_token`.
    let raises = |role: &&str| *role == "bos_token" || !attempt.has_backends();
    if let Some(role) = roles.find(raises).filter(|_| attempt.facts.flag_without_token_raises()) {
        attempt.fail(Place::setting(role), Fault::FramingTokenNull { role: role.into() });
    }
    if let Some(token) = &lacking.token {
        attempt.fail(Place::setting("tokenizer_class"), Fault::FramingTokenUnknown { token: token.into() });
    }
}

/// A class that builds its post-processor looks up the ids of BOS and EOS. An empty token falls back on the unknown
/// one, and an empty unknown token on itself.
pub(super) fn check_empty(attempt: &mut Attempt, recipe: &Recipe, special: &SpecialTokens) {
    let is_empty = |role| special.content(role) == Some("");
    let builds_template = recipe.steps[3].get().is_own_template();
    if builds_template && is_empty("unk_token") && (is_empty("bos_token") || is_empty("eos_token")) {
        attempt.returns_false = attempt.facts.hides_runtime_errors();
        let verdict = if attempt.returns_false { Verdict::Unusable } else { Verdict::Fails };
        attempt.note(verdict, Place::setting("unk_token"), Fault::EmptyUnknownToken);
    }
}

pub(super) fn check_in_vocabulary(
    attempt: &mut Attempt,
    defaults: &Defaults,
    special: &SpecialTokens,
    vocabulary: &Vocabulary,
) {
    for role in &defaults.tokens_in_vocabulary {
        if let Some(token) = special.content(role).filter(|token| !vocabulary.contains(token)) {
            attempt.fail(Place::setting("tokenizer_class"), Fault::NamedTokenUnknown { role, token: token.into() });
        }
    }
}
