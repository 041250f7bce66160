//! What moving from the reference release to another does to a fleet.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Found, Judged, Tokenizer};
use crate::compare::Tokens;
use crate::loaders::Verdict;
use crate::report::finding::Severity;
use crate::rules;

/// The tokenizers that a move affects in one way, and the rules that say why, each with its number of tokenizers.
#[derive(Debug, Serialize)]
pub(super) struct Shift<'a> {
    kind: Kind,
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

/// One tokenizer on the reference, and on the release at `place`.
struct Move<'a> {
    was: &'a Judged<'a>,
    now: &'a Judged<'a>,
    findings: &'a [Found<'a>],
    place: usize,
}

/// Kinds with no tokenizer are left out.
pub(super) fn of<'a>(fleet: &[Tokenizer<'a>], releases: &[&str], place: usize) -> Vec<Shift<'a>> {
    let one_move = |tokenizer: &Tokenizer<'a>| {
        let on = |place: usize| tokenizer.verdicts.iter().find(|row| row.release == releases[place]);
        Some(Move { was: on(0)?, now: on(place)?, findings: tokenizer.findings, place })
    };
    let moves: Vec<_> = fleet.iter().filter_map(one_move).collect();
    KINDS.into_iter().map(|kind| shift(kind, &moves)).filter(|shift| !shift.names.is_empty()).collect()
}

fn shift<'a>(kind: Kind, moves: &[Move<'a>]) -> Shift<'a> {
    let (mut names, mut counts) = (Vec::new(), BTreeMap::new());
    for one in moves.iter().filter(|one| one.is_of(kind)) {
        names.push(one.now.name);
        let mut rules: Vec<_> = one.explaining(kind).map(|found| found.rule).collect();
        rules.sort_unstable();
        rules.dedup();
        for rule in rules {
            *counts.entry(rule).or_default() += 1;
        }
    }
    let mut rules = Vec::from_iter(counts);
    rules.sort_by_key(|&(_, count)| Reverse(count));
    Shift { kind, names, rules }
}

impl<'a> Move<'a> {
    fn is_of(&self, kind: Kind) -> bool {
        let is = |row: &Judged, verdict: Verdict| row.verdict == verdict.as_str();
        let loads = |row| is(row, Verdict::Loads);
        let is_broken = |row| [Verdict::Unusable, Verdict::Fails, Verdict::RemoteCode].iter().any(|it| is(row, *it));
        match kind {
            Kind::Breaks => loads(self.was) && is_broken(self.now),
            Kind::Differs => self.now.tokens == Some(Tokens::Differs.as_str()),
            Kind::MayDiffer => self.now.tokens == Some(Tokens::MayDiffer.as_str()),
            Kind::Changes => loads(self.was) && loads(self.now) && self.explaining(kind).next().is_some(),
            Kind::Recovers => is_broken(self.was) && loads(self.now),
            Kind::Unknown => is(self.was, Verdict::Unknown) || is(self.now, Verdict::Unknown),
        }
    }

    fn explaining(&self, kind: Kind) -> impl Iterator<Item = &'a Found<'a>> {
        self.findings.iter().filter(move |found| {
            let (was, now) = (found.releases.has(0), found.releases.has(self.place));
            let stops_loading = || found.is(Severity::Error) || rules::is_about_required_code(found.rule);
            match kind {
                Kind::Breaks => now && !was && stops_loading(),
                Kind::Differs | Kind::MayDiffer => now && !was && rules::is_about_ids(found.rule),
                Kind::Changes => now && !was && !found.is(Severity::Info) && !rules::is_about_ids(found.rule),
                Kind::Recovers => was && !now && stops_loading(),
                Kind::Unknown => false,
            }
        })
    }
}
