//! The plain settings of tokenizer_config.json: their values in effect, and those that raise.

use compact_str::CompactString;

use super::attempt::{Attempt, Place};
use super::data::{Class, Defaults};
use super::{CauseKind, Side, Verdict};
use crate::files::names::CHAT_TEMPLATE_JINJA;
use crate::json::Value;
use crate::wording::quoted;

const INPUT_NAMES: &str = "model_input_names";

pub(super) fn check(attempt: &mut Attempt, class: &Class, defaults: &Defaults) {
    for key in attempt.config.and_then(|config| config.root.as_object()).into_iter().flat_map(|members| members.keys())
    {
        if attempt.data.methods.contains(key.as_str()) || class.methods.contains(&key.as_str()) {
            let reason = format!("the key {} has the name of one of the tokenizer's methods", quoted(key));
            attempt.fail(CauseKind::KeyShadowsMethod, Place::setting(key), reason);
        }
    }
    for key in ["padding_side", "truncation_side"] {
        if attempt.setting(key).is_some() && side(attempt, key).is_none() {
            attempt.fail(
                CauseKind::InvalidSetting,
                Place::setting(key),
                format!("`{key}` is neither `left` nor `right`"),
            );
        }
    }
    if let Some(value) = attempt.setting("split_special_tokens").filter(|value| class.fast && value.as_bool().is_none())
    {
        let reason = format!("`split_special_tokens` is {}, not true or false", value.kind());
        attempt.fail(CauseKind::InvalidSetting, Place::setting("split_special_tokens"), reason);
    }
    let is_replaced = defaults.rebuilds && !attempt.folder.tokenizer_json.is_absent();
    if attempt.has_backends() && class.fast && !is_replaced && attempt.is_set("post_processor") {
        let reason = "`post_processor` belongs in tokenizer.json, and here it is taken for an argument";
        attempt.fail(CauseKind::InvalidSetting, Place::setting("post_processor"), reason);
    }
    check_templates(attempt);
    check_encoding(attempt);
    if attempt.is_set("fast_tokenizer_files") {
        let reason =
            "`fast_tokenizer_files` picks another file than tokenizer.json by release, and that file is not read";
        attempt.note(Verdict::Unknown, CauseKind::NotModelled, Place::setting("fast_tokenizer_files"), reason);
    }
}

fn check_templates(attempt: &mut Attempt) {
    let folder = attempt.folder;
    if attempt.behaviour.templates.reads_files {
        let additional = folder.additional_chat_templates.iter().map(|(name, file)| (name.as_str(), file));
        let mut has_file = false;
        for (name, file) in additional.chain([(CHAT_TEMPLATE_JINJA, &folder.chat_template_jinja)]) {
            attempt.open(name, file);
            has_file |= !file.is_absent();
        }
        if has_file {
            return;
        }
    }
    let templates = attempt.setting("chat_template").and_then(Value::as_array).unwrap_or_default();
    if let Some(index) = templates.iter().position(|item| item.get("name").is_none() || item.get("template").is_none())
    {
        let reason = "`chat_template` is a list, and an item is not an object with a `name` and a `template`";
        attempt.fail(CauseKind::InvalidSetting, Place::setting("chat_template").child(&index.to_string()), reason);
    }
}

/// Settings that are only looked at when text is encoded.
fn check_encoding(attempt: &mut Attempt) {
    let key = if attempt.setting("model_max_length").is_some() { "model_max_length" } else { "max_len" };
    if let Some(value) = attempt.given(key).filter(|value| value.as_f64().is_none() && value.as_bool().is_none()) {
        let reason = format!("`{key}` is {}, not a number, so encoding any text raises", value.kind());
        attempt.note(Verdict::Unusable, CauseKind::InvalidSetting, Place::setting(key), reason);
    }
    let is_collection = |value: &Value| matches!(value, Value::Array(_) | Value::String(_) | Value::Object(_));
    if let Some(value) = attempt.setting(INPUT_NAMES).filter(|value| !is_collection(value)) {
        let verdict = if attempt.behaviour.copies_input_names { Verdict::Fails } else { Verdict::Unusable };
        let reason = format!("`{INPUT_NAMES}` is {}, not a list of names", value.kind());
        attempt.note(verdict, CauseKind::InvalidSetting, Place::setting(INPUT_NAMES), reason);
    }
}

fn side(attempt: &Attempt, key: &str) -> Option<Side> {
    [Side::Left, Side::Right]
        .into_iter()
        .find(|side| attempt.setting(key).and_then(Value::as_str) == Some(side.as_str()))
}

/// The padding side and the truncation side.
pub(super) fn sides(attempt: &Attempt, defaults: &Defaults) -> (Side, Side) {
    let file = attempt.folder.tokenizer_json.content().filter(|_| defaults.takes_file_padding_side);
    let direction = |options: &serde_json::Value| {
        options.is_object().then(|| if options["direction"] == "Left" { Side::Left } else { Side::Right })
    };
    let padding = side(attempt, "padding_side").or_else(|| direction(&file?.padding));
    let truncation = side(attempt, "truncation_side").or_else(|| direction(&file?.truncation));
    (padding.unwrap_or(defaults.padding_side), truncation.unwrap_or(defaults.truncation_side))
}

pub(super) fn input_names(attempt: &Attempt, defaults: &Defaults) -> Vec<CompactString> {
    match attempt.setting(INPUT_NAMES).and_then(Value::as_array) {
        Some(names) => names.iter().filter_map(Value::as_str).map(Into::into).collect(),
        None => defaults.input_names.iter().copied().map(Into::into).collect(),
    }
}
