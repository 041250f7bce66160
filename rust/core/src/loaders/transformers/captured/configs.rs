//! What each release's config classes refuse.

use foldhash::HashMap;
use serde::Deserialize;

use super::facts::Facts;
use super::pool::{Pool, Pooled, pooled};
use crate::loaders::cause::{Bound, Shape};

/// The name of a Python exception. Subclasses of `ValueError` go by that name.
pub type Exception = &'static str;

/// Keys that name a property which cannot be set.
pub type ReadOnly = HashMap<&'static str, Exception>;

pooled! {
    Class => "model_configs",
    ReadOnly => "config_read_only",
    Vec<LayerList> => "config_layer_lists",
    RopeTable => "config_rope",
}

impl Facts {
    /// The key is `base`, `type:<model type>` or `class:<name>`.
    pub fn config_class(&self, key: &str) -> Option<&'static Class> {
        self.look_up(Class::pool(), key)
    }

    pub fn config_class_of_type(&self, model_type: &str) -> Option<&'static Class> {
        self.config_class(&compact_str::format_compact!("type:{model_type}"))
    }

    pub fn read_only_keys(&self, class: &Class) -> Option<&'static ReadOnly> {
        self.look_up(ReadOnly::pool(), class.read_only?)
    }

    pub fn layer_lists(&self, class: &Class) -> &'static [LayerList] {
        class.layer_lists.and_then(|key| self.look_up(Vec::pool(), key)).map_or(&[], Vec::as_slice)
    }

    pub fn rope_table(&self, class: &Class) -> Option<&'static RopeTable> {
        self.look_up(RopeTable::pool(), class.rope?)
    }
}

/// Indexes the file that every load with a config.json reads.
pub fn prepare() {
    Class::pool().histories();
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Class {
    pub fields: Fields,
    /// The keys whose default the class itself refuses.
    pub refused_defaults: Vec<&'static str>,
    pub nested: Vec<Nested>,
    pub ratios: Vec<Ratio>,
    /// The keys of records that many classes share.
    read_only: Option<&'static str>,
    layer_lists: Option<&'static str>,
    rope: Option<&'static str>,
}

/// The strictly typed keys.
#[derive(Deserialize, Default)]
#[serde(bound(deserialize = "'de: 'static"), from = "Vec<Field>")]
pub struct Fields {
    groups: Vec<Field>,
    by_name: HashMap<&'static str, usize>,
}

#[derive(Deserialize)]
pub struct Field {
    names: &'static str,
    pub accepts: Vec<Shape>,
    #[serde(default)]
    pub bounds: Vec<Bound>,
}

/// A key that holds a config of its own, such as `text_config`.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Nested {
    pub key: &'static str,
    /// Its `model_type` picks the class.
    pub follows_type: bool,
    /// Model types that pick another class than their own.
    pub renamed: HashMap<&'static str, &'static str>,
    pub untyped: Option<Built>,
    pub unknown_type: Option<Built>,
    pub absent: Option<Exception>,
    /// When the key is absent, its settings are taken from the outer config.
    pub flat: bool,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum Built {
    Builds(&'static str),
    Raises(Exception),
}

/// `whole` must be a multiple of `part`.
#[derive(Deserialize)]
pub struct Ratio {
    pub whole: Size,
    pub part: Size,
    /// A key that lifts the demand.
    pub unless: Option<&'static str>,
    pub raises: Exception,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Size {
    /// The keys that set it, the one that wins first.
    pub keys: Vec<&'static str>,
    pub default: Option<i64>,
}

#[derive(Deserialize)]
pub struct LayerList {
    pub key: &'static str,
    pub count: Size,
    pub wrong_length: Option<Exception>,
    pub unknown_name: Option<Exception>,
    /// Separated by spaces.
    #[serde(default)]
    pub names: &'static str,
}

/// By the object's place, the key that names its type, and that type, with spaces between.
pub type RopeTable = HashMap<&'static str, Rope>;

#[derive(Deserialize, Default)]
#[serde(bound(deserialize = "'de: 'static"), default, deny_unknown_fields)]
pub struct Rope {
    /// The type is refused outright.
    pub raises: Option<Exception>,
    pub required: indexmap::IndexMap<&'static str, Exception>,
    pub not_null: indexmap::IndexMap<&'static str, Exception>,
    pub closed: Option<Closed>,
}

/// No more keys than these may be given.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Closed {
    pub keys: Vec<&'static str>,
    pub raises: Exception,
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&Field> {
        self.by_name.get(name).map(|&index| &self.groups[index])
    }
}

impl From<Vec<Field>> for Fields {
    fn from(groups: Vec<Field>) -> Self {
        let names =
            groups.iter().enumerate().flat_map(|(index, group)| group.names.split(' ').map(move |name| (name, index)));
        Self { by_name: names.collect(), groups }
    }
}

#[cfg(test)]
mod tests {
    use super::super::pool::parse_all;
    use super::super::release::Release;
    use super::*;

    #[test]
    fn every_record_parses() {
        let shared = [parse_all(ReadOnly::pool()), parse_all(Vec::<LayerList>::pool()), parse_all(RopeTable::pool())];
        assert!(parse_all(Class::pool()) > 0 && !shared.contains(&0));
    }

    #[test]
    fn a_nested_config_names_classes_that_its_release_has() {
        for release in Release::all() {
            let facts = Facts::of(release);
            assert!(facts.config_class("base").is_some() && facts.config_class_of_type("llama").is_some());
            let classes = Class::pool().histories().keys().filter_map(|key| facts.config_class(key));
            for nested in classes.flat_map(|class| &class.nested) {
                let built = [nested.untyped, nested.unknown_type].into_iter().filter_map(|built| match built? {
                    Built::Builds(key) => Some(key),
                    Built::Raises(_) => None,
                });
                for key in built.chain(nested.renamed.values().copied()) {
                    assert!(facts.config_class(key).is_some(), "{key} in {}", release.version);
                }
            }
        }
    }
}
