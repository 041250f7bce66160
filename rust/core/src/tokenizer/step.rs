//! Looks into a pipeline step as tokenizer.json spells it, which may be a `Sequence` of others.

use serde_json::Value;

const LISTS: [&str; 4] = ["normalizers", "pretokenizers", "processors", "decoders"];
/// The characters that a step's regular expression must escape to match them.
pub const REGEX_SYNTAX: &str = r"\.^$|?*+()[]{}";

pub fn kind(step: &Value) -> &str {
    step["type"].as_str().unwrap_or_default()
}

pub fn flag(step: &Value, key: &str, default: bool) -> bool {
    step[key].as_bool().unwrap_or(default)
}

/// The steps in the order that they run, without the sequences around them.
pub fn flattened(step: &Value) -> Vec<&Value> {
    match sequence(step) {
        Some((_, inner)) => inner.iter().flat_map(flattened).collect(),
        None => vec![step],
    }
}

/// The first step of a type, with its pointer relative to `step`.
pub fn find<'a>(step: &'a Value, wanted: &str) -> Option<(String, &'a Value)> {
    if kind(step) == wanted {
        return Some((String::new(), step));
    }
    let (key, inner) = sequence(step)?;
    inner.iter().enumerate().find_map(|(index, inner)| {
        let (pointer, found) = find(inner, wanted)?;
        Some((format!("/{key}/{index}{pointer}"), found))
    })
}

fn sequence(step: &Value) -> Option<(&'static str, &[Value])> {
    LISTS.into_iter().find_map(|key| Some((key, step[key].as_array()?.as_slice())))
}

/// How many ids the templates of a post-processor put around a single text.
pub fn framing_length(post_processor: &Value) -> usize {
    let length = |template: &Value| -> usize {
        let pieces = template["single"].as_array().into_iter().flatten();
        let names = pieces.filter_map(|piece| piece["SpecialToken"]["id"].as_str());
        names.filter_map(|name| template["special_tokens"][name]["ids"].as_array()).map(Vec::len).sum()
    };
    flattened(post_processor).into_iter().map(length).sum()
}

/// The regular expression that matches just this text.
pub fn literal_regex(text: &str) -> String {
    text.chars().flat_map(|c| REGEX_SYNTAX.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// The token that stands for a byte in a model with `byte_fallback`.
pub fn byte_token(byte: u8) -> String {
    format!("<0x{byte:02X}>")
}
