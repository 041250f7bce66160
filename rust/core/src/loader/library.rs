//! What the `tokenizers` library refuses of the parts that a class hands it.

use super::attempt::{Attempt, Place};
use super::route::Inputs;
use super::{CauseKind, MergeList, Pipeline};
use crate::files::names::{MERGES, TOKENIZER_JSON, VOCAB_JSON};
use crate::files::{Algorithm, Part, TokenizerJson};
use crate::wording::quoted;

pub(super) fn check(attempt: &mut Attempt, inputs: &Inputs, pipeline: &Pipeline) {
    match inputs.tokenizer_json {
        Some(file) => check_tokenizer_json(attempt, file, pipeline),
        None if inputs.sentencepiece.is_none() => check_vocabulary_files(attempt, pipeline),
        None => {}
    }
}

fn check_tokenizer_json(attempt: &mut Attempt, file: &TokenizerJson, pipeline: &Pipeline) {
    let reads_whole = !pipeline.rebuilt
        || attempt.behaviour.rebuilding_checks_whole_file
        || file.algorithm == Some(Algorithm::Unigram);
    let takes_merges = matches!(pipeline.merges, MergeList::Listed(_));
    for rejection in &file.rejected {
        let is_read = match rejection.part {
            Part::AddedTokens => reads_whole,
            Part::Merges => reads_whole || takes_merges,
            _ => true,
        };
        if is_read {
            let place = Place::pointer(TOKENIZER_JSON, &rejection.pointer);
            attempt.fail(CauseKind::RejectedByLibrary, place, &rejection.message);
        }
    }
    if file.merges_are_pairs && !attempt.behaviour.reads_merge_pairs {
        let reason = "the merges are written as pairs, which the `tokenizers` library reads only from 0.20 on";
        attempt.fail(CauseKind::MergesAsPairs, Place::pointer(TOKENIZER_JSON, "/model/merges"), reason);
    }
    if file.model_options["dropout"].as_f64() == Some(0.0) && !attempt.behaviour.accepts_zero_dropout {
        let reason = "`dropout` is zero, where this release's `tokenizers` library only accepts null";
        attempt.fail(CauseKind::RejectedByLibrary, Place::pointer(TOKENIZER_JSON, "/model/dropout"), reason);
    }
    if prefix(&file.model_options) != prefix(&pipeline.model)
        && let Some(token) = unknown_merge_token(pipeline)
    {
        let reason =
            format!("the class ignores `continuing_subword_prefix`, so a merge needs the missing token {token}");
        attempt.fail(CauseKind::ClassMismatch, Place::setting("tokenizer_class"), reason);
    }
}

fn check_vocabulary_files(attempt: &mut Attempt, pipeline: &Pipeline) {
    let folder = attempt.folder;
    if !matches!(pipeline.merges, MergeList::Listed(_)) {
        return;
    }
    if folder.vocab_json.content().is_some_and(|vocab| !vocab.is_object) {
        attempt.fail(CauseKind::DamagedFile, Place::file(VOCAB_JSON), "vocab.json does not hold an object");
    }
    // The Python reader of v4 skips the first line unseen.
    let malformed = folder.merges.content().and_then(|file| file.malformed_line);
    if let Some(line) = malformed.filter(|line| *line > 1 || attempt.has_backends()) {
        let reason = format!("line {line} of merges.txt is not a pair of tokens");
        attempt.fail(CauseKind::RejectedByLibrary, Place::file(MERGES), reason);
    } else if let Some(token) = unknown_merge_token(pipeline) {
        let reason = format!("a merge needs the token {token}, which vocab.json lacks");
        attempt.fail(CauseKind::RejectedByLibrary, Place::file(MERGES), reason);
    }
}

fn prefix(model: &serde_json::Value) -> &str {
    model["continuing_subword_prefix"].as_str().unwrap_or_default()
}

fn unknown_merge_token(pipeline: &Pipeline) -> Option<String> {
    let MergeList::Listed(merges) = &pipeline.merges else { return None };
    Some(quoted(&merges.unknown_token(&pipeline.vocabulary, prefix(&pipeline.model))?.token))
}
