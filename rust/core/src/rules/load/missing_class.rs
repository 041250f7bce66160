use super::{PORTABLE_CLASS, obstacles};
use crate::loaders::CauseKind;
use crate::report::fix::Fix;
use crate::rules::{Context, Report};

rule! {
    /// Nothing says which tokenizer class to use.
    ///
    /// ## What it does
    /// Finds tokenizers with no `tokenizer_class`, and no config.json whose `model_type` the release knows.
    ///
    /// ## Why it is bad
    /// transformers 4 raises. transformers 5 uses its generic class.
    ///
    /// ## Example
    /// ```json
    /// {"eos_token": "</s>"}
    /// ```
    /// Name the class:
    /// ```json
    /// {"eos_token": "</s>", "tokenizer_class": "PreTrainedTokenizerFast"}
    /// ```
    ///
    /// ## Fix safety
    /// Safe, and offered where there is a tokenizer.json: it names the class that transformers 5 picks anyway.
    name: "missing-class",
    severity: Error,
    fix: Safe,
    needs: [Load],
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::NoClass) {
        let finding = obstacle.finding();
        report.add(if context.folder.tokenizer_json.exists() {
            let help = format!("Add `\"tokenizer_class\": \"{PORTABLE_CLASS}\"` to tokenizer_config.json.");
            finding.help(help).fix(Fix::safe([obstacle.set(PORTABLE_CLASS)]))
        } else {
            finding.help("Name the class that reads these vocabulary files in `tokenizer_class`.")
        });
    }
}
