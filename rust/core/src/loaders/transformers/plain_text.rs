//! Tokenizers that load, and then raise on plain words and digits.

use serde_json::Value;

use super::attempt::{Attempt, Place};
use super::captured::classes::Defaults;
use crate::files::names::TOKENIZER_JSON;
use crate::loaders::{Fault, Verdict};
use crate::tokenizer::step::{byte_token, flattened};
use crate::tokenizer::{Pipeline, Source, Tokenizer};

const PLAIN_WORDS: [&str; 5] = ["hello", "world", "the", "cat", "2024"];

pub(super) fn check(attempt: &mut Attempt, class: &'static str, defaults: &Defaults, tokenizer: &Tokenizer) {
    let mut note = |place, fault| attempt.note(Verdict::Unusable, place, fault);
    if !defaults.takes_plain_text {
        note(Place::setting("tokenizer_class"), Fault::NeedsMoreThanText { class });
    }
    let Some(pipeline) = tokenizer.pipeline() else { return };
    if let Some(token) = undefined_token(&pipeline.post_processor) {
        note(Place::key(TOKENIZER_JSON, "post_processor"), Fault::FramingTokenUndefined { token: token.into() });
    }
    if lacks_unknown_token(pipeline) && !covers_plain_words(pipeline) {
        let follows_file = pipeline.source == Source::TokenizerJson && !pipeline.rebuilt;
        let place = if follows_file { Place::key(TOKENIZER_JSON, "model") } else { Place::setting("tokenizer_class") };
        note(place, Fault::CannotSpell { class, unknown_token: pipeline.model["unk_token"].as_str().map(Into::into) });
    }
}

fn undefined_token(post_processor: &Value) -> Option<&str> {
    flattened(post_processor).into_iter().find_map(|step| {
        let mut added = step["single"].as_array()?.iter().filter_map(|piece| piece["SpecialToken"]["id"].as_str());
        added.find(|token| step["special_tokens"].get(token).is_none())
    })
}

/// Whether the model has nothing to give for text that it cannot spell.
fn lacks_unknown_token(pipeline: &Pipeline) -> bool {
    if pipeline.model["type"] == "Unigram" {
        return pipeline.model["unk_id"].is_null();
    }
    pipeline.model["unk_token"].as_str().is_some_and(|token| !pipeline.vocabulary.contains(token))
}

fn covers_plain_words(pipeline: &Pipeline) -> bool {
    let (model, vocabulary) = (&pipeline.model, &pipeline.vocabulary);
    let space = space_marker(pipeline);
    let prefix = model["continuing_subword_prefix"].as_str().unwrap_or_default();
    let suffix = model["end_of_word_suffix"].as_str().unwrap_or_default();
    let spells = |piece: &str| {
        let has_bytes = || piece.bytes().all(|byte| vocabulary.contains(&byte_token(byte)));
        vocabulary.contains(piece) || model["byte_fallback"] == true && has_bytes()
    };
    PLAIN_WORDS.iter().all(|word| {
        let word = [space, word].concat();
        match model["type"].as_str() {
            Some("WordLevel") => vocabulary.contains(&word),
            Some("WordPiece") => has_word_pieces(pipeline, &word, prefix),
            _ => word.char_indices().all(|(at, letter)| {
                let (before, after) =
                    (if at > 0 { prefix } else { "" }, if at + 1 == word.len() { suffix } else { "" });
                spells(&format!("{before}{letter}{after}"))
            }),
        }
    })
}

/// What the space before a word has become when the model sees the word.
fn space_marker(pipeline: &Pipeline) -> &str {
    let replaced = flattened(&pipeline.normalizer).into_iter().find(|step| step["pattern"]["String"] == " ");
    let mut marker = replaced.and_then(|step| step["content"].as_str()).unwrap_or(" ");
    for step in flattened(&pipeline.pre_tokenizer) {
        marker = match (marker, step["type"].as_str()) {
            (" ", Some("ByteLevel")) => "Ġ",
            (" ", Some("Metaspace")) => step["replacement"].as_str().unwrap_or("▁"),
            (" ", Some("Whitespace" | "WhitespaceSplit" | "BertPreTokenizer")) => "",
            (" ", Some("Split")) if step["behavior"] == "Removed" => "",
            ("", Some("Metaspace")) if step["prepend_scheme"] != "never" => step["replacement"].as_str().unwrap_or("▁"),
            _ => marker,
        };
    }
    marker
}

fn has_word_pieces(pipeline: &Pipeline, word: &str, prefix: &str) -> bool {
    let mut start = 0;
    while start < word.len() {
        let before = if start > 0 { prefix } else { "" };
        let mut ends = (start + 1..=word.len()).rev().filter(|&end| word.is_char_boundary(end));
        match ends.find(|&end| pipeline.vocabulary.contains(&[before, &word[start..end]].concat())) {
            Some(end) => start = end,
            None => return false,
        }
    }
    true
}
