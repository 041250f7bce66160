//! What `AutoConfig.from_pretrained` makes of a config.json.
//!
//! A config class checks itself in Python code of its own. The checks that many classes share are modelled here.

mod fields;
mod rope;
mod sizes;

use super::captured::Facts;
use super::captured::configs::{Built, Class, Exception, Nested};
use crate::formats::json::{self, Value};
use crate::limits;
use crate::loaders::cause::ConfigFault;

/// One reason why building the config raises.
#[derive(Debug, Clone, PartialEq)]
pub struct Invalid {
    pub pointer: String,
    pub fault: ConfigFault,
    exception: Exception,
}

impl Invalid {
    pub fn is_value_error(&self) -> bool {
        self.exception == "ValueError"
    }
}

/// The model type whose class `AutoConfig` builds, which is not always the one in the file.
pub fn model_type<'a>(config: &'a Value, facts: &Facts) -> Option<&'a str> {
    match config.get("model_type")?.as_str()? {
        "mistral" if config.get("layer_types").is_some() => Some(facts.mistral_with_layer_types()),
        other => Some(other),
    }
}

/// Why the class of `model_type` refuses `config`, with what Python raises at the front.
///
/// `None` stands for the bare base class, to which v5 falls back. A type that the release lacks gives nothing.
pub fn validate(config: &Value, model_type: Option<&str>, facts: &Facts) -> Vec<Invalid> {
    let class = model_type.map_or_else(|| facts.config_class("base"), |name| facts.config_class_of_type(name));
    let mut found = Vec::new();
    if let Some(class) = class {
        let mut check = Check { facts, class, config, model_type, path: "", found: &mut found };
        check.auto_map();
        check.run(0);
        check.quantization();
    }
    found
}

/// One object of config.json, checked against one class.
struct Check<'a> {
    facts: &'a Facts,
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
                self.refuse(&[key], exception, ConfigFault::NestedMissing { key });
            }
            if let (true, Some(Built::Builds(class))) = (nested.flat, nested.untyped) {
                self.descend(self.facts.config_class(class), self.config, self.path, depth);
            }
            return nested.flat;
        };
        if inner.as_object().is_none() {
            return false;
        }
        let named = inner.get("model_type").and_then(Value::as_str).filter(|_| nested.follows_type);
        let own_class = named.and_then(|name| match nested.renamed.get(name) {
            Some(class) => self.facts.config_class(class),
            None => self.facts.config_class_of_type(name),
        });
        let class = own_class.or_else(|| match if named.is_some() { nested.unknown_type? } else { nested.untyped? } {
            Built::Builds(class) => self.facts.config_class(class),
            Built::Raises(exception) => {
                let fault = ConfigFault::NestedTypeUnknown { key, model_type: named.map(Into::into) };
                self.refuse(&[key, "model_type"], exception, fault);
                None
            }
        });
        self.descend(class, inner, &self.pointer(&[key]), depth);
        false
    }

    fn descend(&mut self, class: Option<&'static Class>, config: &Value, path: &str, depth: usize) {
        if let Some(class) = class {
            Check { facts: self.facts, class, config, model_type: self.model_type, path, found: self.found }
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

    /// Only the first fault at a place is kept: the others follow from it.
    fn refuse(&mut self, keys: &[&str], exception: Exception, fault: ConfigFault) {
        let pointer = self.pointer(keys);
        if !self.found.iter().any(|earlier| earlier.pointer == pointer) {
            self.found.push(Invalid { pointer, fault, exception });
        }
    }
}
