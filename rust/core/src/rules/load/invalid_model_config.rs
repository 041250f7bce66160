use crate::files::names;
use crate::fix::{Edit, Fix};
use crate::loader::{Cause, CauseKind};
use crate::rules::{Context, Finding, Report};

rule! {
    /// The release refuses config.json, and the tokenizer fails to load with it.
    ///
    /// ## What it does
    /// Checks config.json, nested configs included, as the release's class for that model type does: the type of each
    /// field, sizes that must divide, `layer_types`, rope settings, labels, and keys that cannot be set. Checks that are
    /// peculiar to one model type are not covered; `scanner verify` runs them all.
    ///
    /// ## Why it is bad
    /// v5 builds the model's config before it loads any tokenizer, and from 5.8 on it lets most errors from that
    /// through. v4 does so only when tokenizer_config.json names no class. So a config.json that has worked for years can
    /// stop the tokenizer from loading after an upgrade.
    ///
    /// ## Example
    /// ```json
    /// { "model_type": "llama", "max_position_embeddings": 4096.0 }
    /// ```
    ///
    /// ## Fix safety
    /// A number of the wrong type is written as the same number of the right type, which is safe. The other faults need
    /// knowledge of the model.
    name: "invalid-model-config",
    severity: Error,
    fix: Safe,
}

fn check(context: &Context, report: &mut Report) {
    for outcome in context.outcomes {
        for cause in outcome.causes_of(CauseKind::InvalidModelConfig) {
            report.add(explain(cause).on(outcome.release));
        }
    }
}

fn explain(cause: &Cause) -> Finding {
    let Some(invalid) = cause.invalid.clone() else {
        return Finding::of_cause(cause, cause.reason.clone()).help("Correct config.json.");
    };
    let fix = invalid.respelled.map(|value| Fix::safe([Edit::set(names::MODEL_CONFIG, &invalid.pointer, value)]));
    Finding::of_cause(cause, format!("{}, so the tokenizer fails to load", cause.reason)).help(invalid.help).fix(fix)
}
