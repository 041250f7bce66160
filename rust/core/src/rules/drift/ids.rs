//! Words a change of ids: the step, the cause, the text affected and the remedy.

use std::cell::LazyCell;

use super::draft::{Compared, Draft, report_each};
use super::pin::{self, Pin};
use crate::drift::{Change, Stage, TextKind, Token, Witness, quoted, same_step};
use crate::files::{Folder, TokenizerJson};
use crate::loader::{Pipeline, Source};
use crate::rules::{Context, Report, Severity};

const SHOWN_TOKENS: usize = 6;

/// Each has a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    OrdinaryText,
    UnusualText,
    Unknown,
}

pub(super) fn report(context: &Context, report: &mut Report, reach: Reach) {
    let pin = LazyCell::new(|| pin::ids(context));
    report_each(context, report, |compared| {
        let changes = compared.drift.changes.iter().filter(|change| reach_of(change, context.folder) == reach);
        changes.map(|change| draft(compared, change, reach, &pin)).collect::<Vec<_>>()
    });
}

fn reach_of(change: &Change, folder: &Folder) -> Reach {
    match change.witness.as_ref().map(|witness| witness.kind) {
        Some(TextKind::Plain) => Reach::OrdinaryText,
        Some(TextKind::BesideSpecial) if has_chat_template(folder) => Reach::OrdinaryText,
        Some(_) => Reach::UnusualText,
        None => Reach::Unknown,
    }
}

fn has_chat_template(folder: &Folder) -> bool {
    let in_config = folder.tokenizer_config.read().and_then(|config| config.get("chat_template"));
    in_config.is_some_and(crate::json::Value::is_truthy)
        || folder.chat_template_jinja.exists()
        || folder.chat_template_json.exists()
        || !folder.additional_chat_templates.is_empty()
}

fn draft(compared: &Compared, change: &Change, reach: Reach, pin: &Pin) -> Draft {
    let (key, cause) = cause(compared, change.stage);
    let effect = match &change.witness {
        Some(_) if change.stage == Stage::PostProcessor => "The ids of every text change".to_owned(),
        Some(witness) => format!("The ids of {} change: {}", witness.affected, example(compared, witness)),
        None if change.stage == Stage::Code => "Whether the ids change was not checked".to_owned(),
        None => "No text was found whose ids change, but one may exist".to_owned(),
    };
    let help = match reach {
        Reach::Unknown if pin.fix.is_none() => "Run `scanner verify --text FILE` on text of your own".to_owned(),
        Reach::Unknown => format!("Run `scanner verify --text FILE` on text of your own. {}", pin.help),
        _ => pin.help.clone(),
    };
    Draft {
        subject: subject(change.stage).to_owned(),
        key: key.to_owned(),
        phrase: change.phrase.clone(),
        tail: format!("{}. {effect}", cause.map(|cause| format!(": {cause}")).unwrap_or_default()),
        help,
        severity: if reach == Reach::OrdinaryText { Severity::Error } else { Severity::Warning },
        fix: pin.fix.clone(),
    }
}

fn subject(stage: Stage) -> &'static str {
    match stage {
        Stage::Splitting => "splitting",
        Stage::AddedTokens => "added tokens",
        Stage::Model => "model",
        Stage::PostProcessor => "post-processor",
        Stage::Code => "code",
    }
}

/// The tokens that differ, without those that both start and end with.
fn example(compared: &Compared, witness: &Witness) -> String {
    let (text, reference) = (quoted(&witness.text), compared.reference.version());
    let (ours, theirs) = match &witness.tokens {
        [Some(ours), Some(theirs)] => (ours, theirs),
        [None, _] => return format!("{text} raises only on {reference}"),
        [_, None] => return format!("{text} now raises"),
    };
    let same = |(ours, theirs): &(&Token, &Token)| ours.id == theirs.id;
    let mut start = ours.iter().zip(theirs).take_while(same).count();
    let mut end = ours[start..].iter().rev().zip(theirs[start..].iter().rev()).take_while(same).count();
    // A token that comes or goes is shown beside a neighbour.
    if start + end == ours.len().min(theirs.len()) {
        if end > 0 { end -= 1 } else { start = start.saturating_sub(1) }
    }
    let (ours, theirs) = (&ours[start..ours.len() - end], &theirs[start..theirs.len() - end]);
    let with_ids = ours.iter().map(|token| &token.text).eq(theirs.iter().map(|token| &token.text));
    format!("{text} gives {} where {reference} gives {}", spell(theirs, with_ids), spell(ours, with_ids))
}

fn spell(tokens: &[Token], with_ids: bool) -> String {
    let spell =
        |token: &Token| quoted(&token.text) + &if with_ids { format!(" (id {})", token.id) } else { String::new() };
    let shown = tokens.iter().take(SHOWN_TOKENS).map(spell).chain(tokens.get(SHOWN_TOKENS).map(|_| "…".to_owned()));
    if tokens.is_empty() { "no token".to_owned() } else { shown.collect::<Vec<_>>().join(" ") }
}

/// The key of tokenizer_config.json that is most to blame, and why the releases disagree.
pub(super) fn cause(compared: &Compared, stage: Stage) -> (&'static str, Option<String>) {
    let Compared { reference, other, .. } = *compared;
    let (Some(before), Some(after)) = (reference.tokenizer.pipeline(), other.tokenizer.pipeline()) else {
        return ("tokenizer_class", None);
    };
    let version = reference.version();
    let converts_setting = || ["from_slow", "add_prefix_space"].into_iter().find(|key| is_set(compared, key));
    let (key, cause) = match (&before.source, &after.source, compared.folder.tokenizer_json.read()) {
        (Source::VocabularyFile(name), Source::TokenizerJson, _) => {
            (converts_setting(), format!("it reads tokenizer.json, while {version} converts {name}"))
        }
        (Source::TokenizerJson, Source::VocabularyFile(name), _) => {
            (converts_setting(), format!("it converts {name}, while {version} reads tokenizer.json"))
        }
        (Source::VocabularyFile(name), ..) => {
            (None, format!("there is no tokenizer.json, and each release converts {name} in its own way"))
        }
        (.., Some(file)) if stage == Stage::PostProcessor => post_processor_cause(compared, after, file),
        (.., Some(file)) if stage == Stage::Splitting => splitting_cause(compared, before, after, file),
        _ if stage == Stage::AddedTokens && compared.setting("added_tokens_decoder").is_some() && after.rebuilt => (
            Some("added_tokens_decoder"),
            format!(
                "{} takes its added tokens from `added_tokens_decoder`, and not from tokenizer.json",
                other.class()
            ),
        ),
        _ if stage == Stage::Model && after.rebuilt => {
            (None, format!("{} builds its own model from the vocabulary in tokenizer.json", other.class()))
        }
        _ => return ("tokenizer_class", other_class(compared)),
    };
    (key.unwrap_or("tokenizer_class"), Some(cause))
}

fn is_set(compared: &Compared, key: &str) -> bool {
    compared.setting(key).is_some_and(|value| !value.is_null() && (key != "from_slow" || value.is_truthy()))
}

/// Says so if the two classes are more than two names for one.
pub(super) fn other_class(compared: &Compared) -> Option<String> {
    let [before, after] = [compared.reference, compared.other].map(super::draft::Loaded::class);
    let family = |class: &'static str| if pin::is_generic(class) { "" } else { class.trim_end_matches("Fast") };
    (family(before) != family(after)).then(|| format!("it loads {after} in place of {before}"))
}

fn splitting_cause(
    compared: &Compared,
    before: &Pipeline,
    after: &Pipeline,
    file: &TokenizerJson,
) -> (Option<&'static str>, String) {
    let (version, class) = (compared.reference.version(), compared.other.class());
    let is_bert = |pipeline: &Pipeline| pipeline.normalizer["type"] == "BertNormalizer";
    if is_bert(before) && is_bert(after) && before.normalizer["lowercase"] != after.normalizer["lowercase"] {
        let cause = match compared.setting("do_lower_case") {
            Some(_) => "`do_lower_case` contradicts the normalizer in tokenizer.json",
            None => "`do_lower_case` is not set, and the releases fall back on different defaults",
        };
        return (Some("do_lower_case"), cause.to_owned());
    }
    if !pin::splits_like(after, file) {
        return (None, format!("{class} builds its own steps in place of those in tokenizer.json"));
    }
    if before.pre_tokenizer["add_prefix_space"] != after.pre_tokenizer["add_prefix_space"] && !before.rebuilt {
        let cause = format!("it follows tokenizer.json, while {version} takes the setting from tokenizer_config.json");
        return (Some("add_prefix_space"), cause);
    }
    (None, format!("it follows tokenizer.json, while {} builds its own steps on {version}", compared.reference.class()))
}

fn post_processor_cause(compared: &Compared, after: &Pipeline, file: &TokenizerJson) -> (Option<&'static str>, String) {
    let (reference, other) = (compared.reference, compared.other);
    if !same_step("post_processor", &after.post_processor, &file.post_processor) {
        return (
            None,
            format!("{} builds its own post-processor in place of the one in tokenizer.json", other.class()),
        );
    }
    let in_file = crate::drift::framing_tokens(other.tokenizer);
    let on_reference = crate::drift::framing_tokens(reference.tokenizer);
    let adds = match &in_file[..] {
        [] => "nothing".to_owned(),
        tokens => crate::drift::list(&tokens.iter().map(|token| quoted(token)).collect::<Vec<_>>()),
    };
    for (key, role) in [("add_bos_token", "bos_token"), ("add_eos_token", "eos_token")] {
        let Some(token) = reference.tokenizer.named(role).map(|token| &*token.content) else { continue };
        let wanted = on_reference.contains(&token);
        if wanted == in_file.contains(&token) {
            continue;
        }
        let setting = match compared.setting(key) {
            Some(value) if value.is_truthy() == wanted => format!("`{key}` is {wanted}"),
            None if reference.tokenizer.pipeline().is_some_and(|pipeline| !pipeline.rebuilt) => {
                format!("`{key}` defaults to {wanted} on {}", reference.version())
            }
            _ => continue,
        };
        return (Some(key), format!("{setting}, but the post-processor in tokenizer.json adds {adds}"));
    }
    let (class, version) = (reference.class(), reference.version());
    (None, format!("it follows the post-processor in tokenizer.json, while {class} builds its own on {version}"))
}
