use super::obstacles;
use crate::formats::json::Value;
use crate::loaders::CauseKind;
use crate::report::fix::{Edit, Fix};
use crate::rules::{Context, Report};

rule! {
    /// `extra_special_tokens` is a list, which transformers 4 cannot load.
    ///
    /// ## What it does
    /// Finds an `extra_special_tokens` that is not a dict. transformers 5 saves its unnamed special tokens so.
    ///
    /// ## Why it is bad
    /// The late releases of transformers 4 expect a dict of named tokens there, and raise "'list' object has no attribute
    /// 'keys'".
    ///
    /// ## Example
    /// ```json
    /// {"extra_special_tokens": ["<|im_start|>"]}
    /// ```
    /// Every release reads the older key:
    /// ```json
    /// {"additional_special_tokens": ["<|im_start|>"]}
    /// ```
    ///
    /// ## Fix safety
    /// Safe: transformers 5 reads both keys alike. An empty list or a null is deleted.
    name: "extra-special-tokens-list",
    severity: Error,
    fix: Safe,
    needs: [Load],
}

const ADDITIONAL: &str = "additional_special_tokens";

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::ExtraSpecialTokens) {
        let (help, edit) = match obstacle.value {
            Some(Value::Array(tokens)) if !tokens.is_empty() => (
                "Rename the key to `additional_special_tokens`.",
                Some(Edit::rename(&obstacle.cause.file, obstacle.pointer(), ADDITIONAL)),
            ),
            Some(value) if !value.is_truthy() => ("Delete the key.", Some(obstacle.remove())),
            _ => ("Write a list of strings under `additional_special_tokens`.", None),
        };
        report.add(obstacle.finding().help(help).fix(edit.map(|edit| Fix::safe([edit]))));
    }
}
