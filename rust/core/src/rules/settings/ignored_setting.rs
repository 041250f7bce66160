use super::{has_own_class, settings};
use crate::files::names::TOKENIZER_CONFIG;
use crate::rules::{Context, Finding, Report};

rule! {
    /// A key looks like a setting, but transformers does not apply it.
    ///
    /// ## What it does
    /// Reports saved arguments of an encoding call, such as `max_length` and `stride`, and token ids such as
    /// `pad_token_id`. A tokenizer with its own class is not reported, since that class may read them.
    ///
    /// ## Why it is bad
    /// Whoever edits the key expects a change and gets none. Later calls are not truncated to a saved `max_length`,
    /// and the pad id is that of `pad_token`, whatever `pad_token_id` says.
    ///
    /// ## Example
    /// ```json
    /// "max_length": 128,
    /// "pad_token_id": 0
    /// ```
    /// Use the keys that are read:
    /// ```json
    /// "model_max_length": 128,
    /// "pad_token": "<pad>"
    /// ```
    name: "ignored-setting",
    severity: Info,
    needs: [Content(TOKENIZER_CONFIG)],
}

fn check(context: &Context, report: &mut Report) {
    if has_own_class(context) {
        return;
    }
    let mut call_options = Vec::new();
    for (key, _) in settings(context).filter(|(_, value)| value.is_truthy() || value.as_i64().is_some()) {
        match key {
            "max_length"
            | "stride"
            | "truncation"
            | "truncation_strategy"
            | "padding"
            | "pad_to_multiple_of"
            | "return_tensors" => call_options.push(key),
            "bos_token_id" | "eos_token_id" | "pad_token_id" | "unk_token_id" => {
                let role = key.trim_end_matches("_id");
                let finding = Finding::new(TOKENIZER_CONFIG, format!("`{key}` is ignored: the id is that of `{role}`"));
                report.add(
                    finding.at(format!("/{key}")).help(format!("Name the token in `{role}`, and delete this key.")),
                );
            }
            _ => {}
        }
    }
    if let Some(first) = call_options.first() {
        let message =
            format!("saved options of an earlier call do not apply to later ones: {}", call_options.join(", "));
        report.add(
            Finding::new(TOKENIZER_CONFIG, message)
                .at(format!("/{first}"))
                .about("call options")
                .help("Pass them in each call. The length for `truncation=True` is set by `model_max_length`."),
        );
    }
}
