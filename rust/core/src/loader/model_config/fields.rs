//! What single keys may hold.

use super::schema::{Bound, Shape};
use super::{Check, Invalid};
use crate::json::Value;

const FIELD_ERROR: &str = "StrictDataclassFieldValidationError";
const PROBLEM_TYPES: [&str; 3] = ["regression", "single_label_classification", "multi_label_classification"];

impl Check<'_> {
    pub(super) fn field_types(&mut self) {
        for (key, value) in self.config.entries() {
            let Some(field) = self.class.fields.get(key) else { continue };
            if !fits(value, &field.accepts) {
                let expected = describe(&field.accepts);
                let respelled = respell(value, &field.accepts);
                let help = match &respelled {
                    Some(json) => format!("Write `{json}`."),
                    None => format!("Write {expected}, or delete the key to take the model's default."),
                };
                let message = format!("`{key}` is {}, but must be {expected}", show(value));
                self.add(Invalid { pointer: self.pointer(&[key]), message, help, exception: FIELD_ERROR, respelled });
            } else if let Some(demand) = field.bounds.iter().find_map(|bound| broken(*bound, value.as_f64()?)) {
                self.refuse(
                    &[key],
                    FIELD_ERROR,
                    format!("`{key}` is {value}, but must {demand}"),
                    "Correct the value.",
                );
            }
        }
    }

    pub(super) fn read_only_keys(&mut self) {
        let Some(read_only) = self.schema.read_only(self.class) else { return };
        for (key, _) in self.config.entries() {
            if let Some(exception) = read_only.get(key) {
                let message = format!("`{key}` is computed by the config class, and cannot be set");
                self.refuse(&[key], exception, message, "Delete the key.");
            }
        }
    }

    pub(super) fn labels(&mut self) {
        let labels = self.given("id2label");
        if labels.is_some_and(|labels| labels.as_object().is_none()) {
            self.inherited(
                "label_list",
                "id2label",
                "`id2label` is not an object",
                "Map each label's number to its name.",
            );
        } else if labels.is_some_and(|labels| labels.entries().any(|(key, _)| key.trim().parse::<i64>().is_err())) {
            let help = "Map each label's number to its name. `label2id` goes the other way.";
            self.inherited("label_ids", "id2label", "`id2label` has a key that is not a number", help);
        }
        let Some(problem) = self.given("problem_type") else { return };
        let has_one_label = match labels {
            Some(labels) => labels.entries().count() == 1,
            None => self.given("num_labels").and_then(Value::as_i64) == Some(1),
        };
        if !problem.as_str().is_some_and(|name| PROBLEM_TYPES.contains(&name)) {
            let help = format!("Write one of {}, or delete the key.", PROBLEM_TYPES.join(", "));
            self.inherited("problem_type", "problem_type", "`problem_type` is not a known kind of problem", &help);
        } else if has_one_label && problem.as_str() == Some("single_label_classification") {
            let message = "`problem_type` is single_label_classification, but the model has only one label";
            self.inherited("single_label", "problem_type", message, "Write `regression` for a model with one output.");
        }
    }

    pub(super) fn auto_map(&mut self) {
        if let Some(map) =
            self.config.get("auto_map").filter(|map| !matches!(map.python_type(), "dict" | "list" | "str"))
        {
            self.refuse(&["auto_map"], "TypeError", format!("`auto_map` is {}", map.kind()), "Delete the key.");
        }
    }

    /// Only the outermost config is printed to the log, which is what raises.
    pub(super) fn quantization(&mut self) {
        if self.config.get("quantization_config").is_some_and(Value::is_null) {
            self.inherited(
                "null_quantization",
                "quantization_config",
                "`quantization_config` is null",
                "Delete the key.",
            );
        }
    }

    fn inherited(&mut self, fault: &str, key: &str, message: &str, help: &str) {
        if let Some(exception) = self.schema.facts.general.get(fault) {
            self.refuse(&[key], exception, message.to_owned(), help);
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

fn broken(bound: Bound, number: f64) -> Option<&'static str> {
    match bound {
        Bound::NonNegative => (number < 0.0).then_some("not be negative"),
        Bound::NonZero => (number == 0.0).then_some("be above 0"),
        Bound::AtMostOne => (number > 1.0).then_some("be at most 1"),
    }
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

fn show(value: &Value) -> String {
    const LONGEST: usize = 60;
    let text = value.to_string();
    match value.python_type() {
        _ if text.len() <= LONGEST => text,
        "list" => "a list with other items".to_owned(),
        "dict" => "an object with other values".to_owned(),
        _ => "a long value".to_owned(),
    }
}

fn describe(shapes: &[Shape]) -> String {
    let mut names: Vec<String> = shapes
        .iter()
        .filter_map(|shape| {
            Some(match shape {
                Shape::Any => "anything".to_owned(),
                Shape::Null => "null".to_owned(),
                Shape::Bool => "true or false".to_owned(),
                Shape::Int => "an integer".to_owned(),
                Shape::Float => "a number with a decimal point".to_owned(),
                Shape::Str => "a string".to_owned(),
                Shape::List(items) | Shape::Dict(items) if items.is_empty() => return None,
                Shape::List(items) if items.contains(&Shape::Any) => "a list".to_owned(),
                Shape::Dict(items) if items.contains(&Shape::Any) => "an object".to_owned(),
                Shape::List(items) => format!("a list (each item {})", describe(items)),
                Shape::Dict(items) => format!("an object (each value {})", describe(items)),
                Shape::Exactly(value) => value.to_string(),
            })
        })
        .collect();
    match names.pop() {
        None => "a Python value that JSON cannot hold".to_owned(),
        Some(last) if names.is_empty() => last,
        Some(last) => format!("{} or {last}", names.join(", ")),
    }
}
