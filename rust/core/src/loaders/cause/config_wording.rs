//! Puts a fault of config.json, and its remedy, into the user's terms.

use super::config_fault::{Bound, ConfigFault, RopeFault, Shape};
use crate::formats::json::Value;
use crate::text::wording::quoted;

impl ConfigFault {
    pub(super) fn reason(&self) -> String {
        match self {
            Self::WrongType { key, value, accepts, .. } => {
                format!("`{key}` is {}, but must be {}", show(value), describe(accepts))
            }
            Self::OutOfBounds { key, value, bound } => format!("`{key}` is {value}, but must {}", demand(*bound)),
            Self::ReadOnly { key } => format!("`{key}` is computed by the config class, and cannot be set"),
            Self::DefaultRefused { key } => {
                format!("the config class has the wrong type for `{key}`, and refuses even its own default")
            }
            Self::LabelsNotAnObject => "`id2label` is not an object".into(),
            Self::LabelIdNotANumber => "`id2label` has a key that is not a number".into(),
            Self::UnknownProblemType => "`problem_type` is not a known kind of problem".into(),
            Self::SingleLabel => {
                "`problem_type` is single_label_classification, but the model has only one label".into()
            }
            Self::AutoMapNotAnObject { found } => format!("`auto_map` is {found}"),
            Self::NullQuantization => "`quantization_config` is null".into(),
            Self::NestedMissing { key } => format!("`{key}` is missing, and this model type cannot do without it"),
            Self::NestedTypeUnknown { key, model_type: Some(name) } => {
                format!("`{key}` has the model type {}, which is not built in", quoted(name))
            }
            Self::NestedTypeUnknown { key, model_type: None } => format!("`{key}` has no `model_type`"),
            Self::NotAMultiple { whole: (whole_key, whole), part: (part_key, part) } => {
                format!("`{whole_key}` ({whole}) is not a multiple of `{part_key}` ({part})")
            }
            Self::UnknownLayer { key, name } => {
                format!("`{key}` holds {}, which is not a known kind of layer", quoted(name))
            }
            Self::LayerCount { key, length, count: (count_key, count) } => {
                format!("the length of `{key}` is {length}, but `{count_key}` is {count}")
            }
            Self::Rope { key, kind: Some(kind), fault } => format!("`{key}` of type {} {}", quoted(kind), rope(fault)),
            Self::Rope { key, kind: None, fault } => format!("`{key}` with no type {}", rope(fault)),
        }
    }

    pub fn help(&self) -> String {
        match self {
            Self::WrongType { respelled: Some(json), .. } => format!("Write `{json}`."),
            Self::WrongType { accepts, .. } => {
                format!("Write {}, or delete the key to take the model's default.", describe(accepts))
            }
            Self::DefaultRefused { .. } => "Use another release: the file is not at fault.".into(),
            Self::OutOfBounds { .. } => "Correct the value.".into(),
            Self::ReadOnly { .. } | Self::AutoMapNotAnObject { .. } | Self::NullQuantization => {
                "Delete the key.".into()
            }
            Self::LabelsNotAnObject => "Map each label's number to its name.".into(),
            Self::LabelIdNotANumber => "Map each label's number to its name. `label2id` goes the other way.".into(),
            Self::UnknownProblemType => format!("Write one of {}, or delete the key.", Self::PROBLEM_TYPES.join(", ")),
            Self::SingleLabel => "Write `regression` for a model with one output.".into(),
            Self::NestedMissing { key } => format!("Restore `{key}` from the original model."),
            Self::NestedTypeUnknown { .. } => {
                "Name a model type that the release has, or use a release that has this one.".into()
            }
            Self::NotAMultiple { .. } => {
                "Check both against the weights. If they are right, this release cannot build \
                the model: load the tokenizer from a folder without config.json."
                    .into()
            }
            Self::UnknownLayer { .. } => "Correct the name, or use a release that has this kind of layer.".into(),
            Self::LayerCount { .. } => "List one entry for each layer that the weights have.".into(),
            Self::Rope { fault, .. } => rope_help(fault).into(),
        }
    }
}

fn rope(fault: &RopeFault) -> String {
    match fault {
        RopeFault::RefusedByModelType => "is not accepted for this model type".into(),
        RopeFault::RefusedByBareConfig => "is refused when the model's config class is not built in".into(),
        RopeFault::Lacks(keys) => format!("lacks `{}`", keys.join("` and `")),
        RopeFault::Null(key) => format!("has a null `{key}`"),
        RopeFault::TakesOnly(keys) => format!("may hold only `{}`", keys.join("`, `")),
    }
}

fn rope_help(fault: &RopeFault) -> &'static str {
    match fault {
        RopeFault::RefusedByModelType => {
            "Use a rope type that this model supports, or a release that supports this one."
        }
        RopeFault::RefusedByBareConfig => {
            "Pass `trust_remote_code=True` if the model has its own config class and you trust it. \
             Otherwise load the tokenizer from a folder without config.json."
        }
        RopeFault::Lacks(_) => "Copy the missing settings from the model that this one was made from.",
        RopeFault::Null(_) => "Give it a value.",
        RopeFault::TakesOnly(_) => "Delete the other keys, or use a newer release.",
    }
}

fn demand(bound: Bound) -> &'static str {
    match bound {
        Bound::NonNegative => "not be negative",
        Bound::NonZero => "be above 0",
        Bound::AtMostOne => "be at most 1",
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
