use super::obstacles;
use crate::loaders::CauseKind;
use crate::report::fix::Fix;
use crate::rules::{Context, Report};

rule! {
    /// A file path saved in the config hides the real file.
    ///
    /// ## What it does
    /// Finds `tokenizer_file`, `vocab_file` and their like in tokenizer_config.json, where a release uses them and is left
    /// with no vocabulary. The saved path is never opened: it is taken not to exist on the machine that loads the model.
    ///
    /// ## Why it is bad
    /// The path belongs to the machine that saved the tokenizer. Elsewhere the load raises, or gives an empty tokenizer.
    ///
    /// ## Example
    /// ```json
    /// {"tokenizer_file": "output/checkpoint-500/tokenizer.json"}
    /// ```
    /// Delete the key.
    ///
    /// ## Fix safety
    /// Safe: every release then reads the file in the folder.
    name: "stale-file-path",
    severity: Error,
    fix: Safe,
    needs: [Load],
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::StaleFilePath) {
        report
            .add(obstacle.finding().help(format!("Delete `{}`.", obstacle.key())).fix(Fix::safe([obstacle.remove()])));
    }
}
