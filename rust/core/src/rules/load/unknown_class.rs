use super::{PORTABLE_CLASS, obstacles};
use crate::files::names::TOKENIZER_CONFIG;
use crate::fix::{Edit, Fix};
use crate::json::Value;
use crate::loader::CauseKind;
use crate::loader::{RELEASES, Release};
use crate::rules::{Context, Report};

rule! {
    /// `tokenizer_class` names a class that a release does not have.
    ///
    /// ## What it does
    /// Looks the name up as each release does. The usual case is `TokenizersBackend`, which transformers 5 writes when it
    /// saves a tokenizer, and which transformers 4 lacks.
    ///
    /// ## Why it is bad
    /// transformers 4 raises on a name that it does not know. transformers 5 falls back to its generic class, unless the
    /// name comes from config.json or is no string.
    ///
    /// ## Example
    /// ```json
    /// {"tokenizer_class": "TokenizersBackend"}
    /// ```
    /// Use the name that every release has for the same class:
    /// ```json
    /// {"tokenizer_class": "PreTrainedTokenizerFast"}
    /// ```
    ///
    /// ## Fix safety
    /// Safe for `TokenizersBackend`. For any other name it is unsafe, as the class that was meant may do more than
    /// tokenizer.json says.
    name: "unknown-class",
    severity: Error,
    fix: Safe,
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::UnknownClass) {
        let name = obstacle.value.and_then(Value::as_str).unwrap_or_default();
        let first_with_it = RELEASES.iter().find(|release| release.knows_class(name) && name != "AutoTokenizer");
        let is_generic = first_with_it.is_some_and(|release| release.generic_class() == name);
        let has_file = !context.folder.tokenizer_json.is_absent();
        let help = match (
            first_with_it,
            first_with_it.is_none().then(|| look_alike(name, obstacle.outcome.release)).flatten(),
        ) {
            _ if is_generic => format!("Name `{PORTABLE_CLASS}`, which is the same class and exists in every release."),
            (Some(release), _) => {
                format!("Use a release that has the class, such as {}, or name `{PORTABLE_CLASS}`.", release.version)
            }
            (None, Some(known)) => format!("Did you mean `{known}`?"),
            (None, None) if has_file => format!(
                "Name `{PORTABLE_CLASS}` if tokenizer.json is the whole tokenizer. A class of your own needs an `auto_map`."
            ),
            (None, None) => "Name a built-in class, or add an `auto_map` that points at the class's code.".to_owned(),
        };
        let edits = [Edit::set(TOKENIZER_CONFIG, "/tokenizer_class", PORTABLE_CLASS)];
        let fix = if is_generic { Some(Fix::safe(edits)) } else { has_file.then(|| Fix::unsafe_(edits)) };
        report.add(obstacle.finding().help(help).fix(fix));
    }
}

fn look_alike(name: &str, release: &Release) -> Option<&'static str> {
    const LONGEST_NAME: usize = 64;
    let distance = |known: &str| strsim::levenshtein(&known.to_lowercase(), &name.to_lowercase());
    let close =
        |known: &&str| name.len() < LONGEST_NAME && known.len().abs_diff(name.len()) <= 1 && distance(known) <= 1;
    release.class_names().filter(close).min_by_key(|known| (distance(known), *known))
}
