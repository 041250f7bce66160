//! The modelled releases of transformers.

use super::behaviour::{self, Behaviour};

#[derive(Debug)]
pub struct Release {
    pub version: &'static str,
    pub behaviour: Behaviour,
}

/// Oldest first.
pub static RELEASES: [Release; 7] = [
    Release { version: "4.44.2", behaviour: behaviour::V4_44 },
    Release { version: "4.57.6", behaviour: behaviour::V4_57 },
    Release { version: "5.0.0", behaviour: behaviour::V5_0 },
    Release { version: "5.3.0", behaviour: behaviour::V5_3 },
    Release { version: "5.8.0", behaviour: behaviour::V5_8 },
    Release { version: "5.15.1", behaviour: behaviour::V5_15 },
    Release { version: "5.27.1", behaviour: behaviour::V5_27 },
];

impl Release {
    /// The release with exactly this version.
    pub fn get(version: &str) -> Option<&'static Self> {
        RELEASES.iter().find(|release| release.version == version)
    }
}

impl PartialEq for Release {
    fn eq(&self, other: &Self) -> bool {
        self.version == other.version
    }
}

impl Eq for Release {}
