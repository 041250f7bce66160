use crate::loaders::{Cause, ConfigFault, Fault};
use crate::report::fix::{Edit, Fix};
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
    /// v5 builds the model's config before it loads any tokenizer, and from 5.4 on it lets most errors from that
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
    needs: [Load, Content(MODEL_CONFIG)],
}

fn check(context: &Context, report: &mut Report) {
    for outcome in context.outcomes {
        for cause in outcome.causes.iter() {
            let Fault::ModelConfig(fault) = &cause.fault else { continue };
            let finding = Finding::of_cause(cause, format!("{}, so the tokenizer fails to load", cause.reason()));
            report.add(finding.help(fault.help()).fix(respelling(cause, fault)).on(outcome.loader));
        }
    }
}

fn respelling(cause: &Cause, fault: &ConfigFault) -> Option<Fix> {
    let ConfigFault::WrongType { respelled: Some(value), .. } = fault else { return None };
    Some(Fix::safe([Edit::set(&cause.file, cause.pointer.as_deref()?, value.clone())]))
}
