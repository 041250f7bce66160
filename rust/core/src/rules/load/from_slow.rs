use super::obstacles;
use crate::formats::json::Value;
use crate::loaders::CauseKind;
use crate::report::fix::Fix;
use crate::rules::{Context, Report};

rule! {
    /// A saved setting makes transformers 4 ignore tokenizer.json, and it has nothing else to build from.
    ///
    /// ## What it does
    /// Finds `from_slow: true` where the conversion from a slow tokenizer cannot work: the class has none, or its vocabulary
    /// file is missing. For the Llama and T5 classes, any `add_prefix_space` but null has the same effect.
    ///
    /// ## Why it is bad
    /// transformers 4 raises. `from_slow` is an option for one load, which gets saved by accident.
    ///
    /// ## Example
    /// ```json
    /// {"from_slow": true, "tokenizer_class": "PreTrainedTokenizerFast"}
    /// ```
    /// Delete the key.
    ///
    /// ## Fix safety
    /// Safe: transformers 5 ignores `from_slow`, and the fix is offered only where the conversion fails. Deleting
    /// `add_prefix_space: false` is unsafe, as transformers 5 builds its pipeline from it.
    name: "from-slow",
    severity: Error,
    fix: Safe,
    needs: [Load],
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::FromSlow) {
        let edits = [obstacle.remove()];
        let finding = obstacle.finding();
        report.add(if obstacle.value.is_some_and(Value::is_truthy) {
            finding.help(format!("Delete `{}`.", obstacle.key())).fix(Fix::safe(edits))
        } else {
            let help = "Add the SentencePiece model, or name `PreTrainedTokenizerFast`, which follows tokenizer.json.";
            finding.help(help).fix(Fix::unsafe_(edits))
        });
    }
}
