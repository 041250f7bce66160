//! What moving from the reference release to another does to a fleet.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::rows::{Found, Places, Releases, Tokenizer};
use super::state::State;
use crate::loaders::transformers::Timeline;
use crate::report::finding::Severity;
use crate::rules;

/// The tokenizers that a move to any of `releases` affects in one way, and the rules that say why, each with its
/// number of tokenizers.
#[derive(Debug, Serialize)]
pub(super) struct Shift<'a> {
    kind: Kind,
    releases: Vec<&'a str>,
    names: Vec<&'a str>,
    rules: Vec<(&'a str, usize)>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Breaks,
    Differs,
    MayDiffer,
    Changes,
    Recovers,
    Unknown,
}

const KINDS: [Kind; 6] = [Kind::Breaks, Kind::Differs, Kind::MayDiffer, Kind::Changes, Kind::Recovers, Kind::Unknown];

#[derive(Default)]
struct Group<'a> {
    names: Vec<&'a str>,
    rules: BTreeMap<&'a str, usize>,
}

/// The shifts are sorted by kind, then by size. With few releases, each shift is about one release. With many, a shift
/// lists every release that affects its tokenizers in that way, so a tokenizer is named once for each kind.
pub(super) fn of<'a>(fleet: &[Tokenizer<'a>], releases: &Releases<'a>) -> Vec<Shift<'a>> {
    let is_crowded = Timeline::new(releases.versions).is_crowded();
    KINDS.into_iter().flat_map(|kind| of_kind(kind, fleet, releases, is_crowded)).collect()
}

fn of_kind<'a>(kind: Kind, fleet: &[Tokenizer<'a>], releases: &Releases<'a>, is_crowded: bool) -> Vec<Shift<'a>> {
    let mut groups = IndexMap::<Places, Group>::new();
    for tokenizer in fleet {
        let mut add = |places: Places| {
            let explaining =
                tokenizer.findings.iter().filter(|found| places.iter().any(|place| kind.is_explained_by(found, place)));
            let mut rules: Vec<_> = explaining.map(|found| found.rule).collect();
            rules.sort_unstable();
            rules.dedup();
            let group = groups.entry(places).or_default();
            group.names.push(tokenizer.member.name);
            for rule in rules {
                *group.rules.entry(rule).or_default() += 1;
            }
        };
        let affected: Places =
            (0..tokenizer.states.len()).filter(|&place| kind.holds(tokenizer, place, is_crowded)).collect();
        if !is_crowded {
            affected.iter().filter(|&place| place > 0).for_each(|place| add(Places::from_iter([place])));
        } else if !affected.is_empty() {
            add(affected);
        }
    }
    let shift = |(places, group): (Places, Group<'a>)| {
        let mut rules = Vec::from_iter(group.rules);
        rules.sort_by_key(|&(_, count)| Reverse(count));
        Shift { kind, releases: releases.versions_in(&places), names: group.names, rules }
    };
    let mut shifts: Vec<_> = groups.into_iter().map(shift).collect();
    shifts.sort_by_key(|shift| Reverse(shift.names.len()));
    shifts
}

impl Kind {
    fn holds(self, tokenizer: &Tokenizer, place: usize, is_crowded: bool) -> bool {
        let (was, now) = (tokenizer.states[0], tokenizer.states[place]);
        match self {
            Self::Breaks => was.loads() && now.is_broken(),
            Self::Differs => now == State::Differs,
            Self::MayDiffer => now == State::MayDiffer,
            Self::Changes => {
                was.loads() && now.loads() && tokenizer.findings.iter().any(|found| self.is_explained_by(found, place))
            }
            Self::Recovers => now == State::Recovers,
            // With many releases, an unknown reference would put them all in this shift, so only their own verdicts count.
            Self::Unknown => now == State::Unknown || (was == State::Unknown && !is_crowded),
        }
    }

    fn is_explained_by(self, found: &Found, place: usize) -> bool {
        let (was, now) = (found.releases.contains(0), found.releases.contains(place));
        let stops_loading = || {
            (found.is(Severity::Error) && !rules::is_about_templates(found.rule))
                || rules::is_about_required_code(found.rule)
        };
        match self {
            Self::Breaks => now && !was && stops_loading(),
            Self::Differs | Self::MayDiffer => now && !was && rules::is_about_ids(found.rule),
            Self::Changes => now && !was && !found.is(Severity::Info) && !rules::is_about_ids(found.rule),
            Self::Recovers => was && !now && stops_loading(),
            Self::Unknown => false,
        }
    }
}
