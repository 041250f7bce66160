//! What single keys may hold.

use super::Check;
use crate::formats::json::Value;
use crate::loaders::cause::{Bound, ConfigFault, Shape};

const FIELD_ERROR: &str = "StrictDataclassFieldValidationError";

impl Check<'_> {
    pub(super) fn field_types(&mut self) {
        for &key in self.class.refused_defaults.iter().filter(|key| self.config.get(key).is_none()) {
            self.refuse(&[key], FIELD_ERROR, ConfigFault::DefaultRefused { key });
        }
        for (key, value) in self.config.entries() {
            let Some(field) = self.class.fields.get(key) else { continue };
            if !fits(value, &field.accepts) {
                if let Some(&key) = self.class.refused_defaults.iter().find(|refused| **refused == key) {
                    self.refuse(&[key], FIELD_ERROR, ConfigFault::DefaultRefused { key });
                    continue;
                }
                let (accepts, respelled) = (&field.accepts, respell(value, &field.accepts));
                let fault = ConfigFault::WrongType { key: key.into(), value: value.clone(), accepts, respelled };
                self.refuse(&[key], FIELD_ERROR, fault);
            } else if let Some(&bound) = field.bounds.iter().find(|bound| breaks(value, **bound)) {
                self.refuse(
                    &[key],
                    FIELD_ERROR,
                    ConfigFault::OutOfBounds { key: key.into(), value: value.clone(), bound },
                );
            }
        }
    }

    pub(super) fn read_only_keys(&mut self) {
        let Some(read_only) = self.facts.read_only_keys(self.class) else { return };
        for (key, _) in self.config.entries() {
            if let Some(exception) = read_only.get(key) {
                self.refuse(&[key], exception, ConfigFault::ReadOnly { key: key.into() });
            }
        }
    }

    pub(super) fn labels(&mut self) {
        let labels = self.given("id2label");
        if labels.is_some_and(|labels| labels.as_object().is_none()) {
            self.inherited("label_list", "id2label", ConfigFault::LabelsNotAnObject);
        } else if labels.is_some_and(|labels| labels.entries().any(|(key, _)| key.trim().parse::<i64>().is_err())) {
            self.inherited("label_ids", "id2label", ConfigFault::LabelIdNotANumber);
        }
        let Some(problem) = self.given("problem_type") else { return };
        let has_one_label = match labels {
            Some(labels) => labels.entries().count() == 1,
            None => self.given("num_labels").and_then(Value::as_i64) == Some(1),
        };
        if !problem.as_str().is_some_and(|name| ConfigFault::PROBLEM_TYPES.contains(&name)) {
            self.inherited("problem_type", "problem_type", ConfigFault::UnknownProblemType);
        } else if has_one_label && problem.as_str() == Some("single_label_classification") {
            self.inherited("single_label", "problem_type", ConfigFault::SingleLabel);
        }
    }

    /// `AutoConfig` raises this before it picks a class, so the bare class is spared only where that is swallowed.
    pub(super) fn auto_map(&mut self) {
        if let Some(map) = self.config.get("auto_map")
            && !matches!(map.python_type(), "dict" | "list" | "str")
            && (self.model_type.is_some() || !self.facts.swallows_config_errors())
        {
            self.refuse(&["auto_map"], "TypeError", ConfigFault::AutoMapNotAnObject { found: map.kind() });
        }
    }

    /// Only the outermost config is printed to the log, which is what raises.
    pub(super) fn quantization(&mut self) {
        if self.config.get("quantization_config").is_some_and(Value::is_null) {
            self.inherited("null_quantization", "quantization_config", ConfigFault::NullQuantization);
        }
    }

    fn inherited(&mut self, name: &str, key: &str, fault: ConfigFault) {
        if let Some(exception) = self.facts.config_faults().get(name) {
            self.refuse(&[key], exception, fault);
        }
    }
}

fn fits(value: &Value, shapes: &[Shape]) -> bool {
    // v5 writes a float that is not finite as an object, and reads it back as a float.
    let is_tagged_float = value.get("__float__").is_some();
    let python_type = if is_tagged_float { "float" } else { value.python_type() };
    shapes.iter().any(|shape| match shape {
        Shape::Any => true,
        Shape::Null => value.is_null(),
        Shape::Bool => python_type == "bool",
        Shape::Int => python_type == "int",
        Shape::Float => python_type == "float",
        Shape::Str => python_type == "str",
        Shape::List(items) => value.as_array().is_some_and(|list| list.iter().all(|item| fits(item, items))),
        Shape::Dict(items) => python_type == "dict" && value.entries().all(|(_, item)| fits(item, items)),
        Shape::Exactly(other) => value.to_serde() == *other,
    })
}

fn breaks(value: &Value, bound: Bound) -> bool {
    value.as_f64().is_some_and(|number| match bound {
        Bound::NonNegative => number < 0.0,
        Bound::NonZero => number == 0.0,
        Bound::AtMostOne => number > 1.0,
    })
}

/// The same number or truth value, as the type that the field wants.
fn respell(value: &Value, shapes: &[Shape]) -> Option<Value> {
    let whole = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15)?;
    if shapes.contains(&Shape::Int) {
        format!("{whole:.0}").parse().ok().map(Value::Int)
    } else if shapes.contains(&Shape::Float) {
        Some(Value::Float(whole))
    } else {
        (shapes.contains(&Shape::Bool) && (0.0..=1.0).contains(&whole)).then(|| Value::Bool(whole > 0.0))
    }
}
