//! What `AutoConfig.from_pretrained` makes of a config.json.
//!
//! A config class checks itself in Python code of its own. The checks that many classes share are modelled here.

mod fields;
mod rope;
mod schema;
mod sizes;

use schema::{Built, Class, Exception, Nested, Schema};

use super::Release;
use crate::json::{self, Value};
use crate::limits;
use crate::wording::quoted;

/// One reason why building the config raises.
#[derive(Debug, Clone, PartialEq)]
pub struct Invalid {
    pub pointer: String,
    /// The fault in the user's terms, naming no release.
    pub message: String,
    pub help: String,
    /// The name of the Python exception. Subclasses of `ValueError` go by that name.
    pub exception: &'static str,
    /// The same value as a type that is accepted.
    pub respelled: Option<Value>,
}

impl Invalid {
    pub fn is_value_error(&self) -> bool {
        self.exception == "ValueError"
    }
}

pub(super) fn prepare(release: &Release) {
    Schema::of(release);
}

/// The model type whose class `AutoConfig` builds, which is not always the one in the file.
pub fn model_type<'a>(config: &'a Value, release: &Release) -> Option<&'a str> {
    match config.get("model_type")?.as_str()? {
        "mistral" if config.get("layer_types").is_some() => Some(Schema::of(release).facts.mistral_with_layer_types),
        other => Some(other),
    }
}

/// Why the class of `model_type` refuses `config`, with what Python raises at the front.
///
/// `None` stands for the bare base class, to which v5 falls back. A type that the release lacks gives nothing.
pub fn validate(config: &Value, model_type: Option<&str>, release: &Release) -> Vec<Invalid> {
    let schema = Schema::of(release);
    let class = model_type.map_or_else(|| schema.class("base"), |name| schema.class_of_type(name));
    let mut found = Vec::new();
    if let Some(class) = class {
        let mut check = Check { schema, class, config, model_type, path: "", found: &mut found };
        // `AutoConfig` raises this before it picks a class, so the fallback is not reached unless that is swallowed.
        if model_type.is_some() || !release.behaviour.swallows_config_errors {
            check.auto_map();
        }
        check.run(0);
        check.quantization();
    }
    found
}

/// One object of config.json, checked against one class.
struct Check<'a> {
    schema: &'static Schema,
    class: &'static Class,
    config: &'a Value,
    /// `None` for the base class.
    model_type: Option<&'a str>,
    /// The pointer to `config`.
    path: &'a str,
    found: &'a mut Vec<Invalid>,
}

impl<'a> Check<'a> {
    /// The order is that in which a config class does its work.
    fn run(&mut self, depth: usize) {
        self.field_types();
        let mut is_flat = false;
        if depth < limits::NESTED_CONFIGS {
            for nested in &self.class.nested {
                is_flat |= self.nested(nested, depth);
            }
        }
        self.labels();
        self.read_only_keys();
        if !is_flat {
            self.ratios();
            self.layer_lists();
            self.rope();
        }
    }

    /// Returns whether the nested config took its settings from this one.
    fn nested(&mut self, nested: &'static Nested, depth: usize) -> bool {
        let key = nested.key;
        let Some(inner) = self.given(key) else {
            if let Some(exception) = nested.absent {
                let message = format!("`{key}` is missing, and this model type cannot do without it");
                self.refuse(&[key], exception, message, format!("Restore `{key}` from the original model."));
            }
            if let (true, Some(Built::Builds(class))) = (nested.flat, nested.untyped) {
                self.descend(self.schema.class(class), self.config, self.path, depth);
            }
            return nested.flat;
        };
        if inner.as_object().is_none() {
            return false;
        }
        let named = inner.get("model_type").and_then(Value::as_str).filter(|_| nested.follows_type);
        let own_class = named.and_then(|name| match nested.renamed.get(name) {
            Some(class) => self.schema.class(class),
            None => self.schema.class_of_type(name),
        });
        let class = own_class.or_else(|| match if named.is_some() { nested.unknown_type? } else { nested.untyped? } {
            Built::Builds(class) => self.schema.class(class),
            Built::Raises(exception) => {
                let message = match named {
                    Some(name) => format!("`{key}` has the model type {}, which is not built in", quoted(name)),
                    None => format!("`{key}` has no `model_type`"),
                };
                let help = "Name a model type that the release has, or use a release that has this one.";
                self.refuse(&[key, "model_type"], exception, message, help);
                None
            }
        });
        self.descend(class, inner, &self.pointer(&[key]), depth);
        false
    }

    fn descend(&mut self, class: Option<&'static Class>, config: &Value, path: &str, depth: usize) {
        if let Some(class) = class {
            Check { schema: self.schema, class, config, model_type: self.model_type, path, found: self.found }
                .run(depth + 1);
        }
    }

    /// The value of a key, unless it is absent or null.
    fn given(&self, key: &str) -> Option<&'a Value> {
        self.config.get(key).filter(|value| !value.is_null())
    }

    fn pointer(&self, keys: &[&str]) -> String {
        format!("{}{}", self.path, json::pointer(keys.iter().copied()))
    }

    fn refuse(&mut self, keys: &[&str], exception: Exception, message: String, help: impl Into<String>) {
        self.add(Invalid { pointer: self.pointer(keys), message, help: help.into(), exception, respelled: None });
    }

    /// Only the first fault at a place is kept: the others follow from it.
    fn add(&mut self, invalid: Invalid) {
        if !self.found.iter().any(|earlier| earlier.pointer == invalid.pointer) {
            self.found.push(invalid);
        }
    }
}
