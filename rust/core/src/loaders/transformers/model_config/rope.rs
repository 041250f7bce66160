//! The settings of rotary position embeddings, in `rope_scaling` or `rope_parameters`.

use compact_str::format_compact;

use super::Check;
use crate::formats::json::Value;
use crate::loaders::cause::{ConfigFault, RopeFault};
use crate::loaders::transformers::captured::configs::{Exception, Rope, RopeTable};

impl Check<'_> {
    pub(super) fn rope(&mut self) {
        let given = |key| self.given(key).filter(|value| value.is_truthy()).map(|value| (key, value));
        let Some((key, settings)) = given("rope_scaling").or_else(|| given("rope_parameters")) else { return };
        // Settings for each kind of layer are checked by each class in its own way.
        if settings.as_object().is_none() || settings.entries().any(|(_, value)| value.as_object().is_some()) {
            return;
        }
        let Some(table) = self.facts.rope_table(self.class) else { return };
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
            .map(|(spelling, kind)| Some((kind, self.rope_fault(settings, lookup(table, place, spelling, kind)?)?)))
            .collect();
        if let Some((kind, (exception, fault))) = faults.and_then(|faults| faults.into_iter().next()) {
            self.refuse(&[key], exception, ConfigFault::Rope { key, kind: kind.map(Into::into), fault });
        }
    }

    fn rope_fault(&self, settings: &Value, rule: &'static Rope) -> Option<(Exception, RopeFault)> {
        if let Some(exception) = rule.raises {
            let is_built_in = self.model_type.is_some();
            return Some((
                exception,
                if is_built_in { RopeFault::RefusedByModelType } else { RopeFault::RefusedByBareConfig },
            ));
        }
        // Some classes take a missing setting from the key of the same name beside the object.
        let is_missing = |name: &str| settings.get(name).is_none() && self.config.get(name).is_none();
        let missing: Vec<_> = rule.required.iter().filter(|(name, _)| is_missing(name)).collect();
        if let Some((_, exception)) = missing.first() {
            return Some((exception, RopeFault::Lacks(missing.iter().map(|(name, _)| **name).collect())));
        }
        if let Some((name, exception)) =
            rule.not_null.iter().find(|(name, _)| settings.get(name).is_some_and(Value::is_null))
        {
            return Some((exception, RopeFault::Null(name)));
        }
        let closed = rule.closed.as_ref().filter(|closed| settings.entries().count() > closed.keys.len())?;
        Some((closed.raises, RopeFault::TakesOnly(&closed.keys)))
    }
}

fn lookup<'t>(table: &'t RopeTable, place: &str, spelling: &str, kind: Option<&str>) -> Option<&'t Rope> {
    let get = |kind: &str| table.get(format_compact!("{place} {spelling} {kind}").as_str());
    kind.map_or_else(|| get("-"), |kind| get(kind).or_else(|| get("?")))
}
