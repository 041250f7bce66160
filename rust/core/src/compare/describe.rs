//! Puts a change into words.

use std::fmt::Write;

use serde_json::Value;

use super::added::{self, AddedChange};
use super::canonical::Form;
use super::framing::Part;
use super::{Stage, Witness};
use crate::report::wording::{join, list, quoted};
use crate::tokenizer::MergeList;
use crate::tokenizer::step::kind;

/// The predicate of a sentence whose subject is one release or several.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phrase {
    /// In the plural. Its singular ends in an added `s`.
    verb: &'static str,
    object: String,
}

impl Phrase {
    pub fn new(verb: &'static str, object: impl Into<String>) -> Self {
        Self { verb, object: object.into() }
    }

    /// A subject of several words, such as "5.0 to 5.7", is a plural.
    pub fn said_of(&self, subjects: &[impl AsRef<str>]) -> String {
        let subject = join(&subjects.iter().map(AsRef::as_ref).collect::<Vec<_>>());
        let ending = if subject.contains(' ') { "" } else { "s" };
        format!("{subject} {}{ending} {}", self.verb, self.object)
    }
}

pub(super) fn stage(stage: Stage, before: &Form, after: &Form, witness: Option<&Witness>) -> Phrase {
    match stage {
        Stage::Splitting | Stage::Code => {
            let (dropped, gained) = step_changes(before, after);
            steps(&dropped, &gained)
        }
        Stage::AddedTokens => {
            let changes = added::changes(before.tokenizer, after.tokenizer);
            let in_witness =
                |change: &&AddedChange| witness.is_some_and(|witness| witness.text.contains(change.content));
            let shown = changes.iter().filter(in_witness).max_by_key(|change| change.content.len());
            let shown = shown.or_else(|| changes.iter().find(|change| change.is_invented())).or(changes.first());
            shown.map_or(Phrase::new("change", "the added tokens"), |shown| added_token(shown, changes.len() - 1))
        }
        Stage::Model => model(before, after),
        Stage::PostProcessor => post_processor(before, after),
    }
}

/// A step, and what it is a part of.
type Labelled<'a> = (&'a Value, &'static str);

/// The steps of the normalizer and the pre-tokenizer that only the reference has, and that only the other has.
pub(super) fn step_changes<'a>(before: &'a Form, after: &'a Form) -> (Vec<Labelled<'a>>, Vec<Labelled<'a>>) {
    let labelled = |form: &'a Form| {
        let normalizer = form.normalizer.iter().map(|step| (step, "normalizer"));
        normalizer.chain(form.pre_tokenizer.iter().map(|step| (step, "pre-tokenizer"))).collect()
    };
    without_shared(labelled(before), labelled(after))
}

pub(super) fn decoder<'a>(before: &'a Form, after: &'a Form) -> Phrase {
    let labelled = |form: &'a Form| form.decoder.iter().map(|step| (step, "decoder")).collect();
    let (dropped, gained) = without_shared(labelled(before), labelled(after));
    steps(&dropped, &gained)
}

fn without_shared<T: PartialEq>(mut before: Vec<T>, mut after: Vec<T>) -> (Vec<T>, Vec<T>) {
    before.retain(|item| after.iter().position(|other| other == item).map(|index| after.remove(index)).is_none());
    (before, after)
}

fn steps(dropped: &[Labelled], gained: &[Labelled]) -> Phrase {
    match (dropped, gained) {
        ([], []) => Phrase::new("run", "the same steps in another order"),
        (_, []) => Phrase::new("drop", step_names(dropped)),
        ([], _) => Phrase::new("add", step_names(gained)),
        ([(before, role)], [(after, other_role)]) if role == other_role && kind(before) == kind(after) => {
            let mut options = after.as_object().into_iter().flatten();
            let name = step_names(dropped);
            match options.find(|(key, value)| before.get(key.as_str()) != Some(value)) {
                Some((key, value)) if key != "pattern" && key != "precompiled_charsmap" => {
                    option_change(&format!("{} of {name}", quoted(key)), &before[key], value)
                }
                Some((key, _)) => Phrase::new("change", format!("`{key}` of {name}")),
                None => Phrase::new("change", name),
            }
        }
        _ => Phrase::new("replace", format!("{} with {}", step_names(dropped), step_names(gained))),
    }
}

/// Such as "the Prepend and Replace normalizers and the Metaspace pre-tokenizer".
fn step_names(steps: &[Labelled]) -> String {
    let group = |steps: &[Labelled]| {
        let mut kinds: Vec<&str> = steps.iter().map(|(step, _)| kind(step)).collect();
        kinds.dedup();
        match (&kinds[..], steps.len()) {
            ([kind @ ("BertNormalizer" | "BertPreTokenizer" | "BPEDecoder")], 1) => format!("the {kind}"),
            (_, count) => format!("the {} {}{}", list(&kinds), steps[0].1, if count > 1 { "s" } else { "" }),
        }
    };
    list(&steps.chunk_by(|a, b| a.1 == b.1).map(group).collect::<Vec<_>>())
}

fn option_change(name: &str, before: &Value, after: &Value) -> Phrase {
    let [before, after] = [before, after].map(|value| value.as_str().map_or_else(|| value.to_string(), quoted));
    Phrase::new("change", format!("{name} from {before} to {after}"))
}

/// `others` counts the other added tokens that change.
pub(super) fn added_token(change: &AddedChange, others: usize) -> Phrase {
    let token = quoted(change.content);
    let mut phrase = match (change.before, change.after) {
        (Some(before), Some(after)) if before.id != after.id => {
            Phrase::new("move", format!("the added token {token} from id {} to {}", before.id, after.id))
        }
        (Some(before), Some(after)) => {
            let (before, after) = (&before.token, &after.token);
            let flags = [
                ("lstrip", before.lstrip, after.lstrip),
                ("rstrip", before.rstrip, after.rstrip),
                ("single_word", before.single_word, after.single_word),
                ("normalized", before.normalized, after.normalized),
            ];
            match flags.into_iter().find(|(_, before, after)| before != after) {
                Some((flag, before, after)) => {
                    option_change(&format!("`{flag}` of the added token {token}"), &before.into(), &after.into())
                }
                None => Phrase::new("change", format!("whether `split_special_tokens` splits {token}")),
            }
        }
        (Some(_), None) => Phrase::new("lose", format!("the added token {token}")),
        (None, _) => Phrase::new("gain", format!("the added token {token}")),
    };
    if others > 0 {
        let _ = write!(phrase.object, " (one of {} added tokens that change)", others + 1);
    }
    phrase
}

fn model(before: &Form, after: &Form) -> Phrase {
    let (ours, theirs) = (before.options_in_effect(), after.options_in_effect());
    if ours.algorithm != theirs.algorithm {
        return Phrase::new(
            "read",
            format!("the {} vocabulary as {}", ours.algorithm.as_str(), theirs.algorithm.as_str()),
        );
    }
    if before.vocabulary().hash != after.vocabulary().hash {
        let sizes = [before, after].map(|form| form.vocabulary().len());
        return match sizes {
            [ours, theirs] if ours == theirs => Phrase::new("use", "a different vocabulary of the same size"),
            [ours, theirs] => Phrase::new("use", format!("a vocabulary of {theirs} tokens in place of {ours}")),
        };
    }
    let mut options = ours.entries().into_iter().zip(theirs.entries());
    if let Some(((key, ours), (_, theirs))) = options.find(|(ours, theirs)| ours != theirs) {
        return option_change(&format!("the model's `{key}`"), &ours, &theirs);
    }
    match (&before.pipeline.merges, &after.pipeline.merges) {
        _ if before.same_merges(after) => Phrase::new("score", "the vocabulary's tokens differently"),
        (_, MergeList::None) => Phrase::new("drop", "the merges"),
        (MergeList::ByScore, MergeList::ById) => Phrase::new("rank", "merges by id in place of score"),
        (MergeList::ById, MergeList::ByScore) => Phrase::new("rank", "merges by score in place of id"),
        _ => Phrase::new("use", "different merges"),
    }
}

fn post_processor(before: &Form, after: &Form) -> Phrase {
    let (Some(ours), Some(theirs)) = (before.single_layout(), after.single_layout()) else {
        return Phrase::new("use", "a different post-processor, and one of the two cannot run");
    };
    let names = |form: &Form, parts: &[Part], with_ids: bool| {
        let name = |part: &Part| match *part {
            Part::Token(id) if with_ids => format!("{} (id {id})", quoted(&form.token(id).text)),
            Part::Token(id) => quoted(&form.token(id).text),
            Part::First | Part::Second => "a copy of the text".to_owned(),
        };
        list(&parts.iter().map(name).collect::<Vec<_>>())
    };
    let (dropped, gained) = without_shared(ours, theirs);
    match (&dropped[..], &gained[..]) {
        ([], []) => Phrase::new("add", "the same tokens around the text in another order"),
        (_, []) => Phrase::new("no longer add", names(before, &dropped, false)),
        ([], _) => Phrase::new("now add", names(after, &gained, false)),
        _ => {
            let (new, old) = (names(after, &gained, true), names(before, &dropped, true));
            Phrase::new("add", format!("{new} in place of {old}"))
        }
    }
}
