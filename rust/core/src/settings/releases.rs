//! Maps the versions that the user asks for to modelled releases.

use super::UsageError;
use crate::loaders::transformers::Release;

pub const DEFAULT_RELEASES: [&str; 2] = ["4.57.6", "5.27.1"];

/// The releases in the order asked, each once, and a note for each that stands in for another version.
pub(super) fn resolve(asked: &[String]) -> Result<(Vec<&'static Release>, Vec<String>), UsageError> {
    let asked =
        if asked.is_empty() { DEFAULT_RELEASES.to_vec() } else { asked.iter().map(|text| text.trim()).collect() };
    let (mut releases, mut notes) = (Vec::new(), Vec::new());
    for version in asked {
        let release = nearest(version)?;
        if release.version != version {
            notes.push(format!("transformers {version} is checked as {}", release.version));
        }
        if !releases.iter().any(|chosen: &&Release| chosen.version == release.version) {
            releases.push(release);
        }
    }
    Ok((releases, notes))
}

fn nearest(version: &str) -> Result<&'static Release, UsageError> {
    let Some(asked) = numbers(version.strip_prefix('v').unwrap_or(version)) else {
        let known: Vec<_> = Release::all().iter().map(|release| release.version).collect();
        return Err(unknown(version, &format!("The known releases are {}", known.join(", "))));
    };
    let known = || Release::all().iter().map(|release| (numbers(release.version).unwrap_or_default(), release));
    if let Some((_, release)) = known().rfind(|(numbers, _)| numbers.starts_with(&asked[..asked.len().min(2)])) {
        return Ok(release);
    }
    let neighbours = [known().rfind(|(numbers, _)| *numbers < asked), known().find(|(numbers, _)| *numbers > asked)];
    let neighbours: Vec<_> = neighbours.iter().flatten().map(|(_, release)| release.version).collect();
    let verb = if neighbours.len() == 1 { "release is" } else { "releases are" };
    Err(unknown(version, &format!("The nearest known {verb} {}", neighbours.join(" and "))))
}

fn numbers(version: &str) -> Option<Vec<u32>> {
    let numbers: Vec<_> = version.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    (numbers.len() <= 3).then_some(numbers)
}

fn unknown(version: &str, known: &str) -> UsageError {
    UsageError(format!(
        "transformers '{version}' is not a known release. {known}. To load with another for real, use `scanner verify`"
    ))
}
