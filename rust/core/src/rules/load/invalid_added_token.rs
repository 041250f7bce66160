use super::obstacles;
use crate::formats::json::Value;
use crate::loaders::CauseKind;
use crate::report::fix::Fix;
use crate::rules::{Context, Report};

rule! {
    /// The table of added tokens is malformed.
    ///
    /// ## What it does
    /// Checks that `added_tokens_decoder` maps ids to objects with a text and boolean flags. Without that key,
    /// tokenizer.json must have its `added_tokens`.
    ///
    /// ## Why it is bad
    /// Every release raises.
    ///
    /// ## Example
    /// ```json
    /// {"added_tokens_decoder": {"2": "</s>"}}
    /// ```
    /// Write an object:
    /// ```json
    /// {"added_tokens_decoder": {"2": {"content": "</s>", "special": true}}}
    /// ```
    ///
    /// ## Fix safety
    /// Safe: it only deletes a null `added_tokens_decoder`.
    name: "invalid-added-token",
    severity: Error,
    fix: Safe,
    needs: [Load],
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::InvalidAddedToken) {
        let finding = obstacle.finding();
        report.add(match obstacle.value {
            Some(Value::Null) => finding.help("Delete the key.").fix(Fix::safe([obstacle.remove()])),
            _ if obstacle.key() == "added_tokens" => finding.help("Restore the list, even if it is empty."),
            _ => finding.help(r#"Write each entry as `"2": {"content": "</s>", "special": true}`."#),
        });
    }
}
