//! The small parts of tokenizer.json, checked by handing them to the tokenizers library itself.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fancy_regex::{Expr, ParseError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokenizers::{
    DecoderWrapper, NormalizerWrapper, PaddingParams, PostProcessorWrapper, PreTokenizerWrapper, TruncationParams,
};

use super::rejection::{Part, Rejection, shown};
use crate::formats::json::{View, pointer};

/// A key of tokenizer.json, and the library's reader of its value.
#[derive(Clone, Copy)]
pub(super) struct Key {
    name: &'static str,
    part: Part,
    refusal: fn(&Value, &mut Vec<String>) -> Option<String>,
}

pub(super) const NORMALIZER: Key = Key::new::<NormalizerWrapper>("normalizer", Part::Normalizer);
pub(super) const PRE_TOKENIZER: Key = Key::new::<PreTokenizerWrapper>("pre_tokenizer", Part::PreTokenizer);
pub(super) const POST_PROCESSOR: Key = Key::new::<PostProcessorWrapper>("post_processor", Part::PostProcessor);
pub(super) const DECODER: Key = Key::new::<DecoderWrapper>("decoder", Part::Decoder);
pub(super) const TRUNCATION: Key = Key::new::<TruncationParams>("truncation", Part::Truncation);
pub(super) const PADDING: Key = Key::new::<PaddingParams>("padding", Part::Padding);

impl Key {
    const fn new<T: DeserializeOwned>(name: &'static str, part: Part) -> Self {
        Self { name, part, refusal: refusal::<T> }
    }
}

/// The key's value, which is null if it is absent, and the library's reason to refuse it.
pub(super) fn read(root: View<'_>, key: Key) -> (Value, Option<Rejection>) {
    let spelled = root.get(key.name).map(|step| step.to_value().to_serde()).unwrap_or_default();
    if spelled.is_null() {
        return (spelled, None);
    }
    let (mut path, mut defused) = (vec![key.name.to_owned()], spelled.clone());
    let problem = defuse(&mut defused, &mut path).err().or_else(|| (key.refusal)(&defused, &mut path));
    (spelled, problem.map(|problem| Rejection::new(key.part, pointer(path), format!("`{}` {problem}", key.name))))
}

/// Why the library refuses `step`. Extends `path` to the step of a sequence that is to blame.
fn refusal<T: DeserializeOwned>(step: &Value, path: &mut Vec<String>) -> Option<String> {
    // Some steps borrow from their input, so they cannot be read from a `Value`.
    let error = serde_json::from_str::<T>(&step.to_string()).err()?.to_string();
    let sequence = step.as_object().filter(|_| step["type"] == "Sequence");
    if let Some((key, steps)) = sequence.into_iter().flatten().find_map(|(key, value)| Some((key, value.as_array()?))) {
        for (index, step) in steps.iter().enumerate() {
            path.extend([key.clone(), index.to_string()]);
            if let Some(problem) = refusal::<T>(step, path) {
                return Some(problem);
            }
            path.truncate(path.len() - 2);
        }
    }
    let detail = error.split(" at line ").next().filter(|detail| !detail.starts_with("data did not match"));
    Some(match (step.get("type").map(shown), detail) {
        (Some(name), Some(detail)) => format!("has a {name} step that is malformed ({detail})"),
        (Some(name), None) => format!("has a step of type {name}, which the library does not know with these fields"),
        (None, Some(detail)) => format!("is malformed ({detail})"),
        (None, None) => "has a step without a `type`".into(),
    })
}

/// Checks patterns and character maps here, and puts stand-ins in their place. Compiling a pattern takes longer than
/// reading the file, our regex engine is not the one that Python's wheel has, and a bad map makes the library panic.
fn defuse(step: &mut Value, path: &mut Vec<String>) -> Result<(), String> {
    if step["type"] == "Precompiled" || step.get("precompiled_charsmap").is_some() {
        if !step["precompiled_charsmap"].as_str().is_some_and(is_character_map) {
            return Err("has a `Precompiled` step without a valid `precompiled_charsmap`".into());
        }
        *step = json!({"type": "NFC"});
    } else if let Some(pattern) = step["Regex"].as_str() {
        if is_unbalanced(pattern) {
            return Err("has a regular expression with a bracket that is never closed".into());
        }
        *step = json!({"String": " "});
    }
    let children: Vec<_> = match step {
        Value::Array(items) => items.iter_mut().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(members) => members.iter_mut().map(|(key, value)| (key.clone(), value)).collect(),
        _ => Vec::new(),
    };
    for (segment, child) in children {
        path.push(segment);
        defuse(child, path)?;
        path.pop();
    }
    Ok(())
}

/// A map is the size of a trie, the trie, and then the replacement strings.
fn is_character_map(base64: &str) -> bool {
    let bytes = BASE64_STANDARD.decode(base64).unwrap_or_default();
    let strings =
        bytes.split_first_chunk().and_then(|(size, rest)| rest.get(u32::from_le_bytes(*size) as usize / 4 * 4..));
    strings.is_some_and(|strings| str::from_utf8(strings).is_ok())
}

/// An unclosed bracket is the only mistake that our regex engine and Oniguruma are sure to refuse alike.
fn is_unbalanced(pattern: &str) -> bool {
    matches!(
        Expr::parse_tree(pattern),
        Err(fancy_regex::Error::ParseError(_, ParseError::UnclosedOpenParen | ParseError::InvalidClass))
    )
}
