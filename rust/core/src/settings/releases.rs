//! Maps the versions that the user asks for to modelled releases.

use std::cmp::Reverse;

use super::UsageError;
use crate::loaders::transformers::{Release, Version};

pub const DEFAULT_RELEASES: [&str; 2] = ["4.57.6", "5.27.1"];

/// The releases in the order asked, each once, and a note for each that stands in for another version.
pub(super) fn resolve(asked: &[String]) -> Result<(Vec<&'static Release>, Vec<String>), UsageError> {
    let asked =
        if asked.is_empty() { DEFAULT_RELEASES.to_vec() } else { asked.iter().map(|text| text.trim()).collect() };
    let (mut releases, mut notes) = (Vec::new(), Vec::new());
    for version in asked {
        let release = modelled_release(version)?;
        if release.version != version {
            let is_newer = Version::parse(version) > Version::parse(Release::newest().version);
            let caution = if is_newer { ", the newest modelled release, which may behave differently" } else { "" };
            notes.push(format!("transformers {version} is checked as {}{caution}", release.version));
        }
        if !releases.iter().any(|chosen: &&Release| chosen.version == release.version) {
            releases.push(release);
        }
    }
    Ok((releases, notes))
}

/// The release that a version is checked as. A major or a minor means its newest release.
pub fn modelled_release(version: &str) -> Result<&'static Release, UsageError> {
    let (oldest, newest) = (Release::all()[0].version, Release::newest().version);
    let Some(asked) = numbers(version.strip_prefix('v').unwrap_or(version)) else {
        return Err(UsageError(format!(
            "transformers '{version}' is not a release. \
             Give a version from {oldest} to {newest}, a range such as \">=4.51,<5.4\", `installed` or `all`"
        )));
    };
    let known = || Release::all().iter().map(|release| (numbers(release.version).unwrap_or_default(), release));
    let stand_in = match *asked {
        [major, minor, patch] => nearest_patch(Version { major, minor, patch }),
        _ => known().rfind(|(numbers, _)| numbers.starts_with(&asked)).map(|(_, release)| release),
    };
    stand_in.ok_or_else(|| {
        let older = known().rfind(|(numbers, _)| *numbers < asked).map(|(_, release)| release.version);
        let newer = known().find(|(numbers, _)| *numbers > asked).map(|(_, release)| release.version);
        let problem = match (older, newer) {
            (Some(older), Some(newer)) => format!("lies between the modelled releases {older} and {newer}"),
            (Some(_), None) => format!("is newer than {newest}, the newest modelled release"),
            (None, _) => format!("is older than {oldest}, the oldest modelled release"),
        };
        UsageError(format!("transformers {version} {problem}. To load with it for real, use `scanner verify`"))
    })
}

/// The release that stands for the nearest known patch of the same minor, which may be that very patch.
fn nearest_patch(asked: Version) -> Option<&'static Release> {
    let patches = Release::all().iter().flat_map(|release| release.stands_for.iter().chain([&release.version]));
    let in_minor = patches
        .filter_map(|text| Some((Version::parse(text)?, text)))
        .filter(|(known, _)| known.shares_minor_with(asked));
    let (_, nearest) = in_minor.min_by_key(|(known, _)| (known.patch.abs_diff(asked.patch), Reverse(known.patch)))?;
    Release::modelling(nearest)
}

fn numbers(version: &str) -> Option<Vec<u32>> {
    let numbers: Vec<_> = version.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    (numbers.len() <= 3).then_some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_known_patch_maps_to_the_release_that_stands_for_it() {
        for release in Release::all() {
            for patch in release.stands_for.iter().chain([&release.version]) {
                assert_eq!(modelled_release(patch).map(|found| found.version), Ok(release.version));
            }
        }
    }
}
