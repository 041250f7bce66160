//! The modelled releases of transformers.

use std::fmt;
use std::sync::OnceLock;

use super::behaviour::{self, Behaviour};
use super::data::ReleaseData;

/// The class that every release has, and that takes tokenizer.json as it is.
pub const PORTABLE_CLASS: &str = "PreTrainedTokenizerFast";

pub struct Release {
    pub version: &'static str,
    pub behaviour: Behaviour,
    captured: &'static str,
    pub(super) model_configs: &'static str,
    data: OnceLock<ReleaseData>,
}

macro_rules! release {
    ($version:literal, $behaviour:ident) => {
        Release {
            version: $version,
            behaviour: behaviour::$behaviour,
            captured: include_str!(concat!("releases/", $version, ".json")),
            model_configs: include_str!(concat!("model_config/releases/", $version, ".jsonl")),
            data: OnceLock::new(),
        }
    };
}

/// Oldest first.
pub static RELEASES: [Release; 7] = [
    release!("4.44.2", V4_44),
    release!("4.57.6", V4_57),
    release!("5.0.0", V5_0),
    release!("5.3.0", V5_3),
    release!("5.8.0", V5_8),
    release!("5.15.1", V5_15),
    release!("5.27.1", V5_27),
];

impl Release {
    /// The release with exactly this version.
    pub fn get(version: &str) -> Option<&'static Self> {
        RELEASES.iter().find(|release| release.version == version)
    }

    pub fn knows_model_type(&self, model_type: &str) -> bool {
        self.data().model_types.contains_key(model_type)
    }

    /// Whether `tokenizer_class` may hold this name.
    pub fn knows_class(&self, name: &str) -> bool {
        let stem = name.strip_suffix("Fast").unwrap_or(name);
        self.data().class_named(stem).is_some() || self.data().class_named(&format!("{stem}Fast")).is_some()
    }

    /// The names that `tokenizer_class` may hold.
    pub fn class_names(&self) -> impl Iterator<Item = &'static str> {
        self.data().class_names.keys().copied()
    }

    /// The class that loads tokenizer.json as it is.
    pub fn generic_class(&self) -> &'static str {
        self.data().generic
    }

    /// Parses the release's data now, which the first load would otherwise wait for.
    pub(crate) fn prepare(&self) {
        self.data();
        super::model_config::prepare(self);
    }

    pub(super) fn data(&self) -> &ReleaseData {
        self.data.get_or_init(|| serde_json::from_str(self.captured).expect("a test reads every release's data"))
    }
}

impl fmt::Debug for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.version)
    }
}

impl PartialEq for Release {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version
    }
}

impl Eq for Release {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_has_a_row_for_each_combination() {
        for release in &RELEASES {
            let data = release.data();
            assert!(data.classes[data.generic].defaults.is_some(), "{release:?}");
            for table in &data.tables {
                let combinations: usize = table.inputs.iter().map(|input| input.states.len() + 1).product();
                assert_eq!(table.rows.len(), combinations, "{release:?}");
            }
        }
    }
}
