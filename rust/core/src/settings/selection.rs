//! Chooses rules and their severities by the names of rules and families. A rule's own name beats its family's.

use super::UsageError;
use crate::report::finding::Severity;
use crate::rules::{self, FAMILIES, Rule};

/// With nothing selected, every rule is.
pub(super) fn select(select: &[String], ignore: &[String]) -> Result<Vec<&'static Rule>, UsageError> {
    select.iter().chain(ignore).try_for_each(|name| check_name(name))?;
    let has = |names: &[String], name: &str| names.iter().any(|other| other == name);
    let chosen = FAMILIES.iter().flat_map(|family| {
        let is_family_chosen = (select.is_empty() || has(select, family.name)) && !has(ignore, family.name);
        family.rules.iter().filter(move |rule| (is_family_chosen || has(select, rule.name)) && !has(ignore, rule.name))
    });
    Ok(chosen.copied().collect())
}

pub(super) fn with_severities(
    rules: Vec<&'static Rule>,
    given: &[(String, String)],
) -> Result<Vec<(&'static Rule, Option<Severity>)>, UsageError> {
    let mut levels = Vec::new();
    for (name, level) in given {
        check_name(name)?;
        let severity = Severity::ALL.into_iter().find(|severity| severity.as_str() == level).ok_or_else(|| {
            UsageError(format!("the severity of {name} must be error, warning or info, not '{level}'"))
        })?;
        levels.push((name.as_str(), severity));
    }
    let level_of = |name: &str| levels.iter().rfind(|(other, _)| *other == name).map(|(_, severity)| *severity);
    Ok(rules.into_iter().map(|rule| (rule, level_of(rule.name).or_else(|| level_of(rule.family()?.name)))).collect())
}

fn check_name(name: &str) -> Result<(), UsageError> {
    let known = || FAMILIES.iter().map(|family| family.name).chain(rules::all().map(|rule| rule.name));
    if known().any(|other| other == name) {
        return Ok(());
    }
    let spelled = name.to_lowercase().replace('_', "-");
    let likeness = |other: &&str| {
        strsim::normalized_damerau_levenshtein(&spelled, other) + if other.contains(&spelled) { 0.5 } else { 0.0 }
    };
    let nearest = known().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|other| likeness(other) >= 0.4);
    let suggestion = nearest.map(|other| format!(" Did you mean '{other}'?")).unwrap_or_default();
    Err(UsageError(format!("there is no rule or family '{name}'.{suggestion} `scanner rules` lists them")))
}
