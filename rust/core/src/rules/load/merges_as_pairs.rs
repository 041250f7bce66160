use super::obstacles;
use crate::loaders::CauseKind;
use crate::rules::{Context, Report};

rule! {
    /// The merges in tokenizer.json are written in a form that an old release cannot read.
    ///
    /// ## What it does
    /// Finds merges written as pairs, when a selected release uses a `tokenizers` library older than 0.20.
    ///
    /// ## Why it is bad
    /// The load raises with "data did not match any variant of untagged enum ModelWrapper".
    ///
    /// ## Example
    /// ```json
    /// {"model": {"merges": [["h", "e"]]}}
    /// ```
    /// Every release reads this form, as long as no token holds a space:
    /// ```json
    /// {"model": {"merges": ["h e"]}}
    /// ```
    name: "merges-as-pairs",
    severity: Error,
    needs: [Load],
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::MergesAsPairs) {
        report.add(obstacle.finding().help("Use a newer transformers, or write each merge as one string, `\"a b\"`."));
    }
}
