//! What each release's config classes refuse, as `scripts/capture_model_configs.py` recorded it.
//!
//! A release's file has one `[key, entry]` a line. An entry is parsed when it is first needed.

use std::sync::OnceLock;

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::loader::{RELEASES, Release};

/// The name of a Python exception.
pub(super) type Exception = &'static str;

const FORMAT: u32 = 1;

pub(super) struct Schema {
    pub facts: Facts,
    /// By `base`, `type:<model type>` or `class:<name>`.
    classes: Entries<Class>,
    read_only: Entries<ReadOnly>,
    layer_lists: Entries<Vec<LayerList>>,
    ropes: Entries<RopeTable>,
}

type Entries<T> = HashMap<&'static str, Lazy<T>>;

/// Keys that name a property which cannot be set.
pub(super) type ReadOnly = HashMap<&'static str, Exception>;

#[derive(Deserialize)]
pub(super) struct Facts {
    format: u32,
    /// The faults that every class inherits, by name.
    pub general: HashMap<&'static str, Exception>,
    pub mistral_with_layer_types: &'static str,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Class {
    pub fields: Fields,
    pub nested: Vec<Nested>,
    pub ratios: Vec<Ratio>,
    /// The keys of entries that many classes share.
    read_only: Option<&'static str>,
    layer_lists: Option<&'static str>,
    rope: Option<&'static str>,
}

/// The strictly typed keys.
#[derive(Deserialize, Default)]
#[serde(bound(deserialize = "'de: 'static"), from = "Vec<Field>")]
pub(super) struct Fields {
    groups: Vec<Field>,
    by_name: HashMap<&'static str, usize>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    names: &'static str,
    pub accepts: Vec<Shape>,
    #[serde(default)]
    pub bounds: Vec<Bound>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    Any,
    Null,
    Bool,
    Int,
    Float,
    Str,
    List(Vec<Shape>),
    Dict(Vec<Shape>),
    Exactly(serde_json::Value),
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub(super) enum Bound {
    NonNegative,
    NonZero,
    AtMostOne,
}

/// A key that holds a config of its own, such as `text_config`.
#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Nested {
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
pub(super) enum Built {
    Builds(&'static str),
    Raises(Exception),
}

/// `whole` must be a multiple of `part`.
#[derive(Deserialize)]
pub(super) struct Ratio {
    pub whole: Size,
    pub part: Size,
    /// A key that lifts the demand.
    pub unless: Option<&'static str>,
    pub raises: Exception,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(super) struct Size {
    /// The keys that set it, the one that wins first.
    pub keys: Vec<&'static str>,
    pub default: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct LayerList {
    pub key: &'static str,
    pub count: Size,
    pub wrong_length: Option<Exception>,
    pub unknown_name: Option<Exception>,
    /// Separated by spaces.
    #[serde(default)]
    pub names: &'static str,
}

/// By the object's place, the key that names its type, and that type, with spaces between.
pub(super) type RopeTable = HashMap<&'static str, Rope>;

#[derive(Deserialize, Default)]
#[serde(bound(deserialize = "'de: 'static"), default, deny_unknown_fields)]
pub(super) struct Rope {
    /// The type is refused outright.
    pub raises: Option<Exception>,
    pub required: indexmap::IndexMap<&'static str, Exception>,
    pub not_null: indexmap::IndexMap<&'static str, Exception>,
    pub closed: Option<Closed>,
}

/// No more keys than these may be given.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(super) struct Closed {
    pub keys: Vec<&'static str>,
    pub raises: Exception,
}

struct Lazy<T> {
    line: &'static str,
    parsed: OnceLock<Box<T>>,
}

impl<T: Deserialize<'static>> Lazy<T> {
    fn new(line: &'static str) -> Self {
        Self { line, parsed: OnceLock::new() }
    }

    fn get(&self) -> &T {
        self.parsed.get_or_init(|| Box::new(parse(self.line)))
    }
}

fn parse<T: Deserialize<'static>>(line: &'static str) -> T {
    let (IgnoredAny, entry) = serde_json::from_str(line).expect("a test parses every captured entry");
    entry
}

impl Schema {
    pub fn of(release: &Release) -> &'static Self {
        static SCHEMAS: [OnceLock<Schema>; RELEASES.len()] = [const { OnceLock::new() }; RELEASES.len()];
        let index = RELEASES.iter().position(|known| known == release).expect("there are no other releases");
        SCHEMAS[index].get_or_init(|| Self::index(release.model_configs))
    }

    fn index(text: &'static str) -> Self {
        let (mut classes, mut read_only, mut layer_lists, mut ropes) =
            <(Entries<_>, Entries<_>, Entries<_>, Entries<_>)>::default();
        let mut facts = "";
        for line in text.lines() {
            let key = line.split('"').nth(1).unwrap_or_default();
            match key.split(':').next() {
                Some("release") => facts = line,
                Some("read_only") => _ = read_only.insert(key, Lazy::new(line)),
                Some("layer_lists") => _ = layer_lists.insert(key, Lazy::new(line)),
                Some("rope") => _ = ropes.insert(key, Lazy::new(line)),
                _ => _ = classes.insert(key, Lazy::new(line)),
            }
        }
        let facts: Facts = parse(facts);
        assert_eq!(facts.format, FORMAT, "capture the model configs again");
        Self { facts, classes, read_only, layer_lists, ropes }
    }

    pub fn class(&self, key: &str) -> Option<&Class> {
        self.classes.get(key).map(Lazy::get)
    }

    pub fn class_of_type(&self, model_type: &str) -> Option<&Class> {
        self.class(&compact_str::format_compact!("type:{model_type}"))
    }

    pub fn read_only(&self, class: &Class) -> Option<&ReadOnly> {
        self.read_only.get(class.read_only?).map(Lazy::get)
    }

    pub fn layer_lists(&self, class: &Class) -> &[LayerList] {
        class.layer_lists.and_then(|key| self.layer_lists.get(key)).map_or(&[], |lists| lists.get())
    }

    pub fn rope(&self, class: &Class) -> Option<&RopeTable> {
        self.ropes.get(class.rope?).map(Lazy::get)
    }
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
    use super::*;
    use crate::loader::RELEASES;

    #[test]
    fn every_entry_parses_and_refers_to_entries_that_exist() {
        for release in &RELEASES {
            let schema = Schema::of(release);
            assert!(schema.class("base").is_some() && schema.class_of_type("llama").is_some());
            for class in schema.classes.values().map(Lazy::get) {
                assert_eq!(class.rope.is_some(), schema.rope(class).is_some());
                assert_eq!(class.read_only.is_some(), schema.read_only(class).is_some());
                assert_eq!(class.layer_lists.is_none(), schema.layer_lists(class).is_empty());
                for nested in &class.nested {
                    let built = [nested.untyped, nested.unknown_type].into_iter().filter_map(|built| match built? {
                        Built::Builds(key) => Some(key),
                        Built::Raises(_) => None,
                    });
                    for key in built.chain(nested.renamed.values().copied()) {
                        assert!(schema.class(key).is_some(), "{key} in {}", release.version);
                    }
                }
            }
        }
    }
}
