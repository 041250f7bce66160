use super::obstacles;
use crate::loaders::CauseKind;
use crate::report::fix::Fix;
use crate::rules::{Context, Report};

rule! {
    /// A key of the config has the name of one of the tokenizer's methods.
    ///
    /// ## What it does
    /// Compares the keys of tokenizer_config.json with the methods of the class that each release picks.
    ///
    /// ## Why it is bad
    /// The load raises "conflicts with the method". Such a key is usually an option for encoding that was passed to
    /// `from_pretrained`, and then saved.
    ///
    /// ## Example
    /// ```json
    /// {"add_special_tokens": true}
    /// ```
    /// Delete the key.
    ///
    /// ## Fix safety
    /// Safe: no release reads the key.
    name: "key-shadows-method",
    severity: Error,
    fix: Safe,
    needs: [Load],
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::KeyShadowsMethod) {
        report.add(obstacle.finding().help("Delete the key.").fix(Fix::safe([obstacle.remove()])));
    }
}
