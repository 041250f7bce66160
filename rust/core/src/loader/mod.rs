//! What `AutoTokenizer.from_pretrained` does with a folder, release by release.

mod added_tokens;
mod arguments;
mod attempt;
mod auto_config;
pub mod behaviour;
mod build;
mod class_choice;
mod data;
mod effective;
mod library;
pub(crate) mod mistral;
pub mod model_config;
mod outcome;
mod plain_text;
mod release;
mod route;
mod settings;
mod special_tokens;
mod steps;
mod token_checks;

pub use effective::{
    Added, Backend, Effective, Extra, MergeList, Named, Origin, Pipeline, PythonBackend, ROLES, Side, Source, Step,
    is_everyday,
};
pub use outcome::{Cause, CauseKind, Outcome, RemoteCode, Verdict};
pub use release::{PORTABLE_CLASS, RELEASES, Release};

use arguments::Arguments;
use attempt::{Attempt, Place};
use route::Route;
use special_tokens::SpecialTokens;

use crate::files::Folder;
use crate::files::names::TOKENIZER_CONFIG;

pub fn load(folder: &Folder, release: &'static Release) -> Outcome {
    let mut attempt = Attempt::new(folder, release);
    let is_readable = match attempt.open(TOKENIZER_CONFIG, &folder.tokenizer_config) {
        Some(config) => attempt.expect_object(TOKENIZER_CONFIG, &config.root),
        None => folder.tokenizer_config.is_absent(),
    };
    if !is_readable {
        return conclude(attempt, None, RemoteCode::None, None);
    }
    let choice = class_choice::choose(&mut attempt);
    let before = choice.second_try.map(|name| (name, attempt.clone()));
    let tokenizer = load_class(&mut attempt, choice.class);
    let Some((name, mut again)) = before.filter(|_| attempt.verdict() == Verdict::Fails) else {
        return conclude(attempt, choice.class, choice.remote_code, tokenizer);
    };
    let class = again.data.class_named(name);
    // A name that leads nowhere is not why the generic class raised.
    if class.is_none_or(|class| class == "PythonBackend") {
        return conclude(attempt, choice.class, choice.remote_code, None);
    }
    let tokenizer = load_class(&mut again, class);
    conclude(again, class, choice.remote_code, tokenizer)
}

/// Runs a class's `from_pretrained`. With no class, the generic one stands in to show what else would raise.
fn load_class(attempt: &mut Attempt, chosen: Option<&'static str>) -> Option<Effective> {
    let name = chosen.unwrap_or(attempt.data.generic);
    let arguments = Arguments::read(attempt);
    arguments::check_added_tokens(attempt);
    let class = attempt.data.classes.get(name);
    let Some((class, defaults)) = class.and_then(|class| Some((class, class.defaults.as_ref()?))) else {
        not_modelled(attempt, name);
        return None;
    };
    settings::check(attempt, class, defaults);
    token_checks::check_given(attempt, &arguments, name, defaults);
    let is_custom = attempt.causes.iter().any(|cause| cause.kind == CauseKind::RemoteCode);
    let has_own_files = chosen.is_none() && (is_custom || attempt.folder.tokenizer_json.is_absent());
    let planned = if has_own_files { None } else { Route::new(attempt, name, class, defaults).follow() };
    // Nothing below could add a cause, and the tokenizer would be dropped.
    if planned.is_none() && attempt.raises() && defaults.takes_plain_text {
        return None;
    }
    let special = SpecialTokens::resolve(attempt, arguments, defaults);
    let tokenizer = build::effective(attempt, (name, defaults), special, planned);
    plain_text::check(attempt, name, defaults, &tokenizer);
    Some(tokenizer)
}

fn not_modelled(attempt: &mut Attempt, class: &str) {
    let place = Place::setting("tokenizer_class");
    if class == "AutoTokenizer" {
        attempt.fail(
            CauseKind::UnknownClass,
            place,
            "the class is `AutoTokenizer`, which then calls itself without end",
        );
    } else {
        let reason = format!("`{class}` needs an optional package or files of its own, so loading it is not modelled");
        attempt.note(Verdict::Unknown, CauseKind::NotModelled, place, reason);
    }
}

fn conclude(
    attempt: Attempt,
    class: Option<&'static str>,
    remote_code: RemoteCode,
    tokenizer: Option<Effective>,
) -> Outcome {
    let verdict = attempt.verdict();
    let returns = !attempt.raises() && !attempt.returns_false;
    Outcome {
        release: attempt.release,
        verdict,
        class: if attempt.returns_false { Some("bool") } else { class },
        causes: attempt.causes,
        remote_code,
        tokenizer: tokenizer.filter(|_| returns),
    }
}
