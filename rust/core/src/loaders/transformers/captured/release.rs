//! The modelled releases of transformers.

use std::sync::LazyLock;

use serde::Deserialize;

use super::release_set::INDEX;

/// The layout of the data files that this reader understands.
const FORMAT: u32 = 1;

#[derive(Debug, Deserialize)]
pub struct Release {
    pub version: &'static str,
    /// The other patches of its minor that behave as it does.
    pub stands_for: Vec<&'static str>,
    format: u32,
    #[serde(skip)]
    pub(super) place: usize,
}

static RELEASES: LazyLock<Vec<Release>> = LazyLock::new(|| {
    let parse = |(place, line)| {
        let release: Release = serde_json::from_str(line).expect("a test reads the index of releases");
        assert_eq!(release.format, FORMAT, "the data of {} has another format", release.version);
        Release { place, ..release }
    };
    INDEX.lines().enumerate().map(parse).collect()
});

impl Release {
    /// Oldest first.
    pub fn all() -> &'static [Self] {
        &RELEASES
    }

    pub fn newest() -> &'static Self {
        RELEASES.last().expect("the index is not empty")
    }

    /// The release with exactly this version.
    pub fn get(version: &str) -> Option<&'static Self> {
        RELEASES.iter().find(|release| release.version == version)
    }

    /// The release with this version, or the one that is known to behave as that patch does.
    pub fn modelling(version: &str) -> Option<&'static Self> {
        RELEASES.iter().find(|release| release.version == version || release.stands_for.contains(&version))
    }
}
