//! `fix_mistral_regex`, with which a release replaces the split pattern of what it takes for Mistral's tokenizer.

use std::sync::Arc;

use super::attempt::{Attempt, Place};
use super::captured::switches::MistralRegex;
use crate::formats::json::Value;
use crate::loaders::Fault;
use crate::tokenizer::Pipeline;
use crate::tokenizer::steps::{ByteLevel, PreTokenizer, Steps};

pub const FLAG: &str = "fix_mistral_regex";
const SMALLEST_VOCABULARY: usize = 100_001;
pub const MISTRAL_TYPES: [&str; 5] = ["mistral", "mistral3", "voxtral", "ministral", "pixtral"];

impl MistralRegex {
    /// Whether a tokenizer with this pipeline, beside this config.json, is taken for Mistral's.
    pub fn applies(&self, pipeline: &Pipeline, model_config: &Value) -> bool {
        let version = model_config.get("transformers_version").and_then(Value::as_str).filter(|text| !text.is_empty());
        let type_decides = match version.map(parse_version) {
            Some(version) if version >= self.never_from => return false,
            Some(version) => version < self.type_decides_below,
            None => self.type_decides_without_version,
        };
        let model_type = model_config.get("model_type").and_then(Value::as_str);
        is_large(pipeline) && !(type_decides && model_type.is_some_and(|name| !MISTRAL_TYPES.contains(&name)))
    }
}

fn is_large(pipeline: &Pipeline) -> bool {
    pipeline.vocabulary.len() >= SMALLEST_VOCABULARY && !pipeline.pre_tokenizer.is_none()
}

fn parse_version(text: &str) -> [u32; 3] {
    let mut numbers = text.split(|character: char| !character.is_ascii_digit()).map(|part| part.parse().unwrap_or(0));
    std::array::from_fn(|_| numbers.next().unwrap_or(0))
}

pub(super) fn patch(attempt: &mut Attempt, pipeline: &mut Pipeline) {
    let Some(rules) = attempt.setting(FLAG).and_then(|_| attempt.facts.mistral_regex()) else { return };
    if rules.saved_flag_raises && is_large(pipeline) {
        return attempt.fail(Place::setting(FLAG), Fault::MistralFlagClashes);
    }
    let config = attempt.folder.model_config.content();
    if !attempt.is_set(FLAG) || !config.is_some_and(|config| rules.applies(pipeline, &config.root)) {
        return;
    }
    let split = Steps::parse(attempt.facts.mistral_split());
    let steps = Arc::make_mut(&mut pipeline.pre_tokenizer);
    if let Steps::Sequence(inner) = steps
        && let Some(first) = inner.first_mut()
    {
        *first = split;
    } else if attempt.has_backends() {
        let bytes = ByteLevel { add_prefix_space: false, trim_offsets: true, use_regex: false };
        let second = match std::mem::take(steps) {
            Steps::One(PreTokenizer::Metaspace(_)) => Steps::One(PreTokenizer::ByteLevel(bytes)),
            kept => kept,
        };
        *steps = Steps::Sequence(vec![split, second]);
    } else {
        attempt.fail(Place::setting(FLAG), Fault::MistralFlagNeedsSequence);
    }
}
