use super::{is_unlimited, max_length};
use crate::files::names::TOKENIZER_CONFIG;
use crate::formats::json::Value;
use crate::report::fix::{Edit, Fix};
use crate::rules::{Context, Finding, Report};
use crate::tokenizer::Backend;

rule! {
    /// `model_max_length` is a number that truncation cannot use.
    ///
    /// ## What it does
    /// Reports a `model_max_length` that is a float, is negative, or is too large for 64 bits yet below the 10^20 that
    /// means "no limit".
    ///
    /// ## Why it is bad
    /// The tokenizer loads and encodes, but the first call with `truncation=True` raises `TypeError` or
    /// `OverflowError`. Pipelines and trainers make that call.
    ///
    /// ## Example
    /// ```json
    /// "model_max_length": 512.0
    /// ```
    /// Write an integer:
    /// ```json
    /// "model_max_length": 512
    /// ```
    ///
    /// ## Fix safety
    /// Safe: a float with no fraction becomes the same integer. Other values have no fix.
    name: "invalid-max-length",
    severity: Error,
    fix: Safe,
    needs: [Content(TOKENIZER_CONFIG)],
}

fn check(context: &Context, report: &mut Report) {
    let Some((key, length)) = max_length(context).filter(|(_, length)| !is_unlimited(length)) else { return };
    let (fault, exception) = match length {
        Value::Float(_) => ("not an integer", "TypeError"),
        Value::Int(..0) => ("negative", "OverflowError"),
        Value::BigInt(digits) if digits.parse::<u64>().is_err() => ("out of range", "OverflowError"),
        _ => return,
    };
    // The range is that of the tokenizers library. A class written in Python takes any integer.
    let affected = context.releases_where(|outcome| {
        let is_python = outcome.tokenizer.as_deref().is_some_and(|loaded| matches!(loaded.backend, Backend::Python(_)));
        matches!(length, Value::Float(_)) || !is_python
    });
    if affected.is_empty() {
        return;
    }
    let pointer = format!("/{key}");
    let whole = length.as_f64().and_then(|length| length.to_string().parse::<i64>().ok()).filter(|length| *length > 0);
    let help = whole
        .map_or("Write the model's context length, as a positive integer.".into(), |whole| format!("Write {whole}."));
    report.add(
        Finding::new(TOKENIZER_CONFIG, format!("`{key}` is {fault}, so `truncation=True` raises {exception}"))
            .fix(whole.map(|whole| Fix::safe([Edit::set(TOKENIZER_CONFIG, &pointer, Value::Int(whole))])))
            .at(pointer)
            .help(help)
            .on_all(affected),
    );
}
