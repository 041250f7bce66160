//! The settings of rotary position embeddings, in `rope_scaling` or `rope_parameters`.

use compact_str::format_compact;

use super::Check;
use super::schema::{Rope, RopeTable};
use crate::json::Value;
use crate::wording::quoted;

impl Check<'_> {
    pub(super) fn rope(&mut self) {
        let given = |key| self.given(key).filter(|value| value.is_truthy()).map(|value| (key, value));
        let Some((key, settings)) = given("rope_scaling").or_else(|| given("rope_parameters")) else { return };
        // Settings for each kind of layer are checked by each class in its own way.
        if settings.as_object().is_none() || settings.entries().any(|(_, value)| value.as_object().is_some()) {
            return;
        }
        let Some(table) = self.schema.rope(self.class) else { return };
        let place =
            if key == "rope_scaling" && given("rope_theta").is_some() { "rope_scaling+rope_theta" } else { key };

        // Older classes read only `type` and newer ones prefer `rope_type`, so both must be refused to be sure.
        let mut readings: Vec<_> = ["rope_type", "type"]
            .into_iter()
            .filter_map(|spelling| Some((spelling, Some(settings.get(spelling)?.as_str().unwrap_or("null")))))
            .collect();
        if readings.is_empty() {
            readings.push(("rope_type", None));
        }
        let faults: Option<Vec<_>> = readings
            .into_iter()
            .map(|(spelling, kind)| self.rope_fault(key, settings, kind, lookup(table, place, spelling, kind)?))
            .collect();
        if let Some((exception, message, help)) = faults.and_then(|faults| faults.into_iter().next()) {
            self.refuse(&[key], exception, message, help);
        }
    }

    fn rope_fault(
        &self,
        key: &str,
        settings: &Value,
        kind: Option<&str>,
        rule: &Rope,
    ) -> Option<(&'static str, String, &'static str)> {
        let subject =
            || kind.map_or_else(|| format!("`{key}` with no type"), |kind| format!("`{key}` of type {}", quoted(kind)));
        if let Some(exception) = rule.raises {
            return Some(if self.model_type.is_some() {
                let help = "Use a rope type that this model supports, or a release that supports this one.";
                (exception, format!("{} is not accepted for this model type", subject()), help)
            } else {
                let message = format!("{} is refused when the model's config class is not built in", subject());
                let help = "Pass `trust_remote_code=True` if the model has its own config class and you trust it. \
                            Otherwise load the tokenizer from a folder without config.json.";
                (exception, message, help)
            });
        }
        // Some classes take a missing setting from the key of the same name beside the object.
        let is_missing = |name: &str| settings.get(name).is_none() && self.config.get(name).is_none();
        let missing: Vec<_> = rule.required.iter().filter(|(name, _)| is_missing(name)).collect();
        if let Some((_, exception)) = missing.first() {
            let names: Vec<_> = missing.iter().map(|(name, _)| format!("`{name}`")).collect();
            let help = "Copy the missing settings from the model that this one was made from.";
            return Some((exception, format!("{} lacks {}", subject(), names.join(" and ")), help));
        }
        if let Some((name, exception)) =
            rule.not_null.iter().find(|(name, _)| settings.get(name).is_some_and(Value::is_null))
        {
            return Some((exception, format!("{} has a null `{name}`", subject()), "Give it a value."));
        }
        let closed = rule.closed.as_ref().filter(|closed| settings.entries().count() > closed.keys.len())?;
        let message = format!("{} may hold only `{}`", subject(), closed.keys.join("`, `"));
        Some((closed.raises, message, "Delete the other keys, or use a newer release."))
    }
}

fn lookup<'t>(table: &'t RopeTable, place: &str, spelling: &str, kind: Option<&str>) -> Option<&'t Rope> {
    let get = |kind: &str| table.get(format_compact!("{place} {spelling} {kind}").as_str());
    kind.map_or_else(|| get("-"), |kind| get(kind).or_else(|| get("?")))
}
