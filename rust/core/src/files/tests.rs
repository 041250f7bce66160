//! Summaries of small files, through the one door that a scan uses.

use super::*;
use crate::tokenizer::{Merges, UnknownMergeToken, Vocabulary};

fn folder(name: &str, bytes: impl AsRef<[u8]>) -> Folder {
    let bytes = bytes.as_ref();
    let mut folder = Folder::new("test", Vec::new());
    folder.insert(name, Kind::of(name).unwrap().summarize(bytes).unwrap());
    folder
}

fn recovered(text: impl AsRef<[u8]>) -> Option<String> {
    folder(names::MODEL_CONFIG, text).model_config.content().map(|config| config.root.to_string())
}

#[test]
fn a_vocabularys_hash_ignores_format_and_order() {
    let from_json = folder(names::VOCAB_JSON, r#"{"c": 9, "b": 1, "\u0061": 0, "c": 2}"#).vocab_json.clone();
    let from_lines = folder(names::VOCAB_TXT, "a\r\nb\r\nc\r\n").vocab_txt.clone();
    let hash = from_json.read().unwrap().vocabulary.hash;
    assert_eq!(hash, from_lines.read().unwrap().vocabulary.hash);
    assert_ne!(hash, Vocabulary::from_iter([("ab", 0), ("", 1), ("c", 2)]).hash);
    assert_ne!(hash, Vocabulary::from_iter([("a", 0), ("b", 1), ("c", 3)]).hash);
}

#[test]
fn a_vocabulary_with_holes_is_searched_both_ways() {
    let vocabulary = Vocabulary::from_iter([("far", u32::MAX), ("a", 0), ("b", 2)]);
    assert_eq!([0, 1, 2, u32::MAX].map(|id| vocabulary.token(id)), [Some("a"), None, Some("b"), Some("far")]);
    assert_eq!((vocabulary.id("b"), vocabulary.id("c"), vocabulary.max_id()), (Some(2), None, Some(u32::MAX)));
}

#[test]
fn tokens_of_every_length_are_told_apart() {
    let tokens: Vec<_> = (0..40).flat_map(|length| ["", "\0", "b"].map(|end| "a".repeat(length) + end)).collect();
    let vocabulary = Vocabulary::from_scored(tokens.iter().map(|token| (token, 0.0)));
    for (token, id) in tokens.iter().zip(0..) {
        assert_eq!((vocabulary.id(token), vocabulary.id(&format!("{token}c"))), (Some(id), None));
    }
}

#[test]
fn a_merge_drops_the_prefix_of_its_right_half() {
    let vocabulary = Vocabulary::from_iter([("a", 0), ("##b", 1), ("ab", 2)]);
    let merges = Merges::from_iter([("a", "##b")]);
    assert_eq!(merges.unknown_token(&vocabulary, "##"), None);
    assert_eq!(merges.unknown_token(&vocabulary, ""), Some(UnknownMergeToken { rank: 0, token: "a##b".into() }));
}

#[test]
fn the_table_of_added_tokens_is_read_as_python_reads_it() {
    let text = r#"{"added_tokens_decoder": {"7": 1, " 1_0 ": {"content": "b"}, "x": {}, "7": {"special": true}}}"#;
    let file = folder(names::TOKENIZER_CONFIG, text).tokenizer_config.clone();
    let config = file.read().unwrap();
    let entries: Vec<_> = config.entries().iter().map(|entry| (entry.id, entry.token.normalized)).collect();
    assert_eq!(entries, [(7, false), (10, true)]);
    assert_eq!(config.malformed_entries, [MalformedEntry { key: "x".into(), problem: EntryProblem::KeyNotInteger }]);
    assert_eq!(config.duplicates[0].pointer, "/added_tokens_decoder/7");
}

#[test]
fn a_line_number_is_told_from_the_value_that_it_runs_into() {
    let text = r#"1{2 "a": [3 4,4 55 ],6 "b 7": 7,7 "c": 888}"#;
    assert_eq!(recovered(text).unwrap(), r#"{"a": [4, 5], "b 7": 7, "c": 88}"#);
}

#[test]
fn recovery_leaves_the_inside_of_strings_alone() {
    let text = r#"{'a': "it's // True, ]", 'b': '"\'\xe9\U0001f600', "c": "\\|",}"#;
    assert_eq!(recovered(text).unwrap(), r#"{"a": "it's // True, ]", "b": "\"'é😀", "c": "\\|"}"#);
}

#[test]
fn a_file_cut_at_any_byte_is_called_cut_short() {
    let text = r#"{"é": [-1.5e+3, true, null, "\u00e9\n"], "b": {}}"#.as_bytes();
    for end in 1..text.len() {
        let file = folder(names::MODEL_CONFIG, &text[..end]).model_config.clone();
        assert_eq!(file.damage().unwrap().kinds, [DamageKind::CutShort], "{end}");
        assert!(file.content().is_none());
    }
}

#[test]
fn a_sentencepiece_model_is_read_and_its_impostors_are_named() {
    let model = b"\x0a\x09\x0a\x05<unk>\x18\x02\x0a\x08\x0a\x01a\x15\x00\x00\x80\xbf\x12\x05\x18\x02\x98\x02\x01";
    let read = |bytes: &[u8]| folder("spiece.model", bytes).sentencepiece_file("spiece.model");
    let file = read(model);
    let parsed = file.read().unwrap();
    assert_eq!((parsed.vocabulary.id("a"), parsed.vocabulary.scores()), (Some(1), &[0.0, -1.0][..]));
    assert_eq!(parsed.piece_types, [PieceType::Unknown, PieceType::Normal]);
    assert_eq!((parsed.model_type, parsed.byte_fallback), (SentencePieceModel::Bpe, true));

    let kinds = [&model[..15], b"IQ== 0\nIg== 1\n", b"", b"{}"].map(|bytes| read(bytes).damage().unwrap().kind);
    assert_eq!(kinds, [DamageKind::CutShort, DamageKind::Tiktoken, DamageKind::Empty, DamageKind::NotSentencePiece]);
}
