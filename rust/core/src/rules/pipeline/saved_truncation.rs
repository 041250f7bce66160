use crate::files::names;
use crate::formats::json::Value;
use crate::report::fix::{Edit, Fix};
use crate::rules::{Context, Finding, Report, Severity};
use crate::tokenizer::Side;

rule! {
    /// tokenizer.json has truncation or fixed-length padding switched on.
    ///
    /// ## What it does
    /// Reports a `truncation`, and `padding` to a fixed length. `save_pretrained` writes whatever the last call used.
    /// Truncation at or above `model_max_length`, with no fixed padding, is only `info`.
    ///
    /// ## Why it is bad
    /// A call through transformers overrides both. Anything that loads the file with the `tokenizers` library, as many
    /// servers do, silently cuts every text at that length, or pads it to that length.
    ///
    /// ## Example
    /// ```json
    /// { "truncation": { "direction": "Right", "max_length": 128, "strategy": "LongestFirst", "stride": 0 } }
    /// ```
    ///
    /// ## Fix safety
    /// The fix writes null. It is unsafe, as a server may count on the limit. There is none where transformers takes
    /// a side or the pad token from these settings.
    name: "saved-truncation",
    severity: Warning,
    fix: Unsafe,
    needs: [Intact(TOKENIZER_JSON)],
}

fn check(context: &Context, report: &mut Report) {
    let Some(file) = context.folder.tokenizer_json.read() else { return };
    let (truncation, padding) = (file.truncation.as_ref(), file.padding.as_ref());
    let (cut, padded) = (truncation.and_then(|saved| saved.max_length), padding.and_then(|saved| saved.fixed_length));
    let (effect, pointers) = match (cut, padded) {
        (Some(cut), Some(padded)) => {
            (format!("cuts every text at {cut} tokens and pads it to {padded}"), &["/truncation", "/padding"][..])
        }
        (Some(cut), None) => (format!("cuts every text at {cut} tokens"), &["/truncation"][..]),
        (None, Some(padded)) => (format!("pads every text to {padded} tokens"), &["/padding"][..]),
        (None, None) => return,
    };
    let limit = context.folder.tokenizer_config.read().and_then(|config| config.get("model_max_length")?.as_i64());
    let is_models_limit = padded.is_none() && limit.is_some() && cut >= limit;
    let message =
        format!("loaded with the `tokenizers` library, this file {effect}; a call through transformers does not");
    let keys: Vec<_> = pointers.iter().map(|pointer| format!("`{}`", &pointer[1..])).collect();
    let finding = Finding::new(names::TOKENIZER_JSON, message)
        .at(pointers[0])
        .help(format!("Set {} to null, unless that is meant for every user of the file.", keys.join(" and ")));
    // The sides and the pad token that transformers reads there must outlive the fix.
    let is_plain = ![truncation.map(|saved| saved.side), padding.map(|saved| saved.side)].contains(&Some(Side::Left))
        && (padded.is_none()
            || context.folder.tokenizer_config.read().is_some_and(|config| config.get("pad_token").is_some()));
    let edits = pointers.iter().map(|pointer| Edit::set(names::TOKENIZER_JSON, *pointer, Value::Null));
    report.add(if is_models_limit {
        finding.severity(Severity::Info)
    } else {
        finding.fix(is_plain.then(|| Fix::unsafe_(edits)))
    });
}
