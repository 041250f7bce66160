//! Sizes that must fit each other.

use super::Check;
use crate::formats::json::Value;
use crate::loaders::cause::ConfigFault;
use crate::loaders::transformers::captured::configs::Size;

impl Check<'_> {
    pub(super) fn ratios(&mut self) {
        // Where layers have sizes of their own, the outer ones are not checked.
        if self.given("per_layer_config").is_some() {
            return;
        }
        for ratio in &self.class.ratios {
            let (Some((whole_key, whole)), Some((part_key, part))) = (self.size(&ratio.whole), self.size(&ratio.part))
            else {
                continue;
            };
            let is_lifted = ratio.unless.is_some_and(|key| self.given(key).is_some());
            if part > 0 && whole % part != 0 && !is_lifted {
                let fault = ConfigFault::NotAMultiple { whole: (whole_key, whole), part: (part_key, part) };
                let key = if self.given(whole_key).is_some() { whole_key } else { part_key };
                self.refuse(&[key], ratio.raises, fault);
            }
        }
    }

    pub(super) fn layer_lists(&mut self) {
        for list in self.facts.layer_lists(self.class) {
            let key = list.key;
            let Some(layers) = self.given(key).and_then(Value::as_array) else { continue };
            let Some((count_key, count)) = self.size(&list.count) else { continue };
            let is_known = |name: &str| list.names.split(' ').any(|known| known == name);
            if let Some(exception) = list.unknown_name
                && let Some(name) = layers.iter().filter_map(Value::as_str).find(|name| !is_known(name))
            {
                self.refuse(&[key], exception, ConfigFault::UnknownLayer { key, name: name.into() });
            }
            if let Some(exception) = list.wrong_length
                && !layers.is_empty()
                && usize::try_from(count) != Ok(layers.len())
            {
                self.refuse(
                    &[key],
                    exception,
                    ConfigFault::LayerCount { key, length: layers.len(), count: (count_key, count) },
                );
            }
        }
    }

    /// The key that sets a size, and its value.
    fn size(&self, size: &Size) -> Option<(&'static str, i64)> {
        match size.keys.iter().find_map(|key| Some((*key, self.config.get(key)?))) {
            Some((key, value)) => Some((key, value.as_i64()?)),
            None => Some((size.keys.last()?, size.default?)),
        }
    }
}
