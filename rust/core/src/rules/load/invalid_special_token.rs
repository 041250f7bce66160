use super::obstacles;
use crate::files::token_text;
use crate::formats::json::Value;
use crate::loaders::CauseKind;
use crate::report::fix::Fix;
use crate::rules::{Context, Report};

rule! {
    /// A special token is written in a form that a release refuses.
    ///
    /// ## What it does
    /// Checks the named tokens and the lists of special tokens in tokenizer_config.json and, where it is read,
    /// special_tokens_map.json. It also finds a null for a token that the class needs.
    ///
    /// ## Why it is bad
    /// The load raises. A string is accepted everywhere, but an object only in some places and by some releases.
    ///
    /// ## Example
    /// ```json
    /// {"eos_token": {"content": "</s>"}}
    /// ```
    /// Write the token as a string:
    /// ```json
    /// {"eos_token": "</s>"}
    /// ```
    ///
    /// ## Fix safety
    /// Safe where the objects set no flag that a string would lose, and unsafe otherwise.
    name: "invalid-special-token",
    severity: Error,
    fix: Safe,
    needs: [Load],
}

fn check(context: &Context, report: &mut Report) {
    for obstacle in obstacles(context, CauseKind::InvalidSpecialToken) {
        let is_list = obstacle.pointer().ends_with("_tokens");
        let help = match obstacle.value {
            None | Some(Value::Null) => "Name the token.",
            Some(Value::String(text)) if text.is_empty() => "Name the tokens, or delete the empty ones.",
            Some(_) if is_list => "Write a list of strings.",
            Some(_) => "Write the token's text as a string.",
        };
        let fix = obstacle.value.filter(|value| value.is_truthy()).and_then(|value| {
            let edits = [obstacle.set(as_strings(value, is_list)?)];
            let tokens = value.as_array().unwrap_or(std::slice::from_ref(value));
            Some(if tokens.iter().any(has_flag) { Fix::unsafe_(edits) } else { Fix::safe(edits) })
        });
        report.add(obstacle.finding().help(help).fix(fix));
    }
}

fn as_strings(value: &Value, is_list: bool) -> Option<Value> {
    let text = |token: &Value| token_text(token).map(Value::from);
    match value {
        Value::Array(tokens) if is_list => tokens.iter().map(text).collect::<Option<_>>().map(Value::Array),
        Value::String(_) if is_list => Some(vec![value.clone()].into()),
        _ => text(value).filter(|_| !is_list),
    }
}

fn has_flag(token: &Value) -> bool {
    ["lstrip", "rstrip", "single_word", "normalized"].iter().any(|flag| token.get(flag).is_some_and(Value::is_truthy))
}
