//! Arguments that a stage gives the same ids although its form differs. They apply once no probe shows a difference.

use serde_json::Value;

use super::canonical::{Form, ModelOptions};
use super::encoder::{Halt, Piece};
use super::search::{Search, VOCABULARY_SAMPLE};
use super::{Stage, added, describe, probes};
use crate::tokenizer::step::kind;

/// The longest token that is tried as a word.
pub(super) const WORD_BYTES: usize = 100;
const SPACE_MARK: char = '▁';

/// The stages for which no argument holds.
pub(super) fn unsettled(search: &Search, stages: &[Stage]) -> Result<Vec<Stage>, Halt> {
    let [before, after] = search.forms.map(|form| form.tokenizer);
    let mut unsettled = Vec::new();
    for &stage in stages {
        let settled = match stage {
            Stage::Splitting => only_spacing_differs(search.forms) && same_words_for_all_spacings(search)?,
            Stage::AddedTokens => probes::sample(&added::changes(before, after), before, after).1,
            Stage::Model => same_model(search),
            Stage::PostProcessor | Stage::Code => false,
        };
        if !settled {
            unsettled.push(stage);
        }
    }
    Ok(unsettled)
}

/// Whether the steps that differ see only spaces and the ends of a text, and treat all other characters alike.
pub(super) fn only_spacing_differs([before, after]: [&Form; 2]) -> bool {
    let others = |form: &'_ Form| -> Vec<Value> {
        form.normalizer.iter().chain(&form.pre_tokenizer).filter(|step| !is_spacing(step)).cloned().collect()
    };
    let (dropped, gained) = describe::step_changes(before, after);
    others(before) == others(after) && !(dropped.is_empty() && gained.is_empty())
}

fn is_spacing(step: &Value) -> bool {
    let is_blank = |text: &str| text.chars().all(|letter| letter == ' ' || letter == SPACE_MARK);
    let holds_blank = |key: &str| step[key].as_str().is_some_and(is_blank);
    let matches_blank = || {
        let pattern = step["pattern"]["Regex"].as_str().unwrap_or_default().to_owned();
        let syntax = [r"\A", r"\z", r"\s", "{2,}", "+", "|"];
        is_blank(&syntax.iter().fold(pattern, |pattern, syntax| pattern.replace(syntax, "")))
    };
    match kind(step) {
        "Strip" | "WhitespaceSplit" => true,
        "Metaspace" => holds_blank("replacement"),
        "Prepend" => holds_blank("prepend"),
        "Replace" => holds_blank("content") && matches_blank(),
        "Split" => matches_blank(),
        _ => false,
    }
}

/// Such steps look at most two characters around them, so texts of four show all that they can do.
fn same_words_for_all_spacings(search: &Search) -> Result<bool, Halt> {
    // Where no token holds a mark past its start, it makes no difference whether words are cut before each mark.
    let cuts_are_free = search.forms[0].vocabulary().iter().all(|(token, _)| token.rfind(SPACE_MARK).unwrap_or(0) == 0);
    for probe in search.spacings() {
        let [ours, theirs] = search.split(&probe.text)?;
        if ours != theirs && !(cuts_are_free && cut_before_marks(ours) == cut_before_marks(theirs)) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn cut_before_marks(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut cut = Vec::new();
    for piece in pieces {
        let Piece::Word(word) = piece else {
            cut.push(piece);
            continue;
        };
        let mut start = 0;
        for end in word.match_indices(SPACE_MARK).map(|(end, _)| end).filter(|end| *end > 0).chain([word.len()]) {
            cut.push(Piece::Word(word[start..end].to_owned()));
            start = end;
        }
    }
    cut
}

/// Merges may be listed or derived, and `ignore_merges` does nothing where the merges reach every token.
fn same_model(search: &Search) -> bool {
    let [before, after] = search.forms;
    let [ours, theirs] = &search.models;
    let vocabulary = before.vocabulary();
    let but_ignore_merges = |form: &Form| ModelOptions { ignore_merges: false, ..form.options_in_effect() }.entries();
    // A token that is also added never reaches the model.
    let reaches_alike = |(token, id): (&str, u32)| {
        before.tokenizer.added.binary_search_by_key(&id, |added| added.id).is_ok()
            || token.len() <= WORD_BYTES && ours.encode_word(token) == theirs.encode_word(token)
    };
    before.model.algorithm == after.model.algorithm
        && before.same_vocabulary(after)
        && but_ignore_merges(before) == but_ignore_merges(after)
        && (before.same_merges(after) || ours.bpe.all_merges() == theirs.bpe.all_merges())
        && (before.model.ignore_merges == after.model.ignore_merges
            || vocabulary.len() <= VOCABULARY_SAMPLE && vocabulary.iter().all(reaches_alike))
}
