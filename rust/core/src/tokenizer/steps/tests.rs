//! Steps are read as the `tokenizers` library reads them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokenizers::{DecoderWrapper, NormalizerWrapper, PostProcessorWrapper, PreTokenizerWrapper};

use super::*;

/// Reading and writing a step must give what the library gives, with the keys in the same order.
fn assert_respelled_alike<Ours: Step, Library: Serialize + DeserializeOwned>(steps: &Value) {
    for spelled in steps.as_array().unwrap() {
        let library: Library = serde_json::from_str(&spelled.to_string()).unwrap();
        assert_eq!(Steps::<Ours>::parse(spelled).to_json().to_string(), serde_json::to_string(&library).unwrap());
    }
}

#[test]
fn normalizers_are_read_as_by_the_library() {
    assert_respelled_alike::<Normalizer, NormalizerWrapper>(&json!([
        {"type": "BertNormalizer", "lowercase": false, "clean_text": true, "handle_chinese_chars": true},
        {"clean_text": true, "handle_chinese_chars": false, "strip_accents": true, "lowercase": true},
        {"type": "Sequence", "normalizers": [{"type": "NFKC"}, {"normalizers": [{"prepend": "▁"}]}]},
        {"type": "NFC", "prepend": "a"},
        {"type": "Other", "strip_left": true, "strip_right": false},
        {"pattern": {"String": " "}, "content": "▁"},
        {"type": "ByteLevel"},
    ]));
}

#[test]
fn pre_tokenizers_are_read_as_by_the_library() {
    assert_respelled_alike::<PreTokenizer, PreTokenizerWrapper>(&json!([
        {"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true},
        {"type": "Metaspace", "replacement": "▁", "add_prefix_space": true},
        {"type": "Metaspace", "replacement": "_", "prepend_scheme": "first", "split": false},
        {"type": "Split", "pattern": {"Regex": "a+"}, "behavior": "MergedWithNext", "invert": true},
        {"type": "Punctuation"},
        {"type": "FixedLength"},
        {"type": "CharDelimiterSplit", "delimiter": "-"},
        {"type": "Sequence", "pretokenizers": [{"type": "BertPreTokenizer"}, {"type": "UnicodeScripts"}]},
    ]));
}

#[test]
fn the_fields_of_a_post_processor_overrule_its_type() {
    assert_respelled_alike::<PostProcessor, PostProcessorWrapper>(&json!([
        {"type": "RobertaProcessing", "sep": ["b", 1], "cls": ["a", 0]},
        {"type": "BertProcessing", "sep": ["b", 1], "cls": ["a", 0], "trim_offsets": true, "add_prefix_space": false},
        {
            "single": [{"SpecialToken": {"id": "a", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}],
            "pair": [{"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {"a": {"id": "a", "ids": [0], "tokens": ["a"]}},
        },
    ]));
}

#[test]
fn decoders_are_read_as_by_the_library() {
    assert_respelled_alike::<Decoder, DecoderWrapper>(&json!([
        {"suffix": "</w>"},
        {"prefix": "##", "cleanup": true},
        {"type": "CTC", "pad_token": "<pad>", "word_delimiter_token": "|", "cleanup": false},
        {"type": "Sequence", "decoders": [{"type": "Fuse"}, {"content": " ", "start": 1, "stop": 0}]},
    ]));
}

#[test]
fn a_step_that_is_not_known_keeps_its_spelling_and_its_place() {
    let spelled = json!({"type": "Sequence", "normalizers": [{"type": "NFC"}, {"type": "Prepend", "prepend": 1}, 7]});
    let steps = Steps::<Normalizer>::parse(&spelled);
    assert_eq!((steps.to_json(), steps.iter().count()), (spelled, 3));
    let unknown = steps.locate(&|step| matches!(step, Normalizer::Unknown(_)).then(|| step.name()));
    assert_eq!(unknown, Some(("/normalizers/1".to_owned(), "Prepend".to_owned())));
}
