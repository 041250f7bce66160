//! What a scan of many tokenizers comes down to.
//!
//! It counts rows as the tables spell them, since a saved scan may name rules and releases that this version lacks.

mod causes;
mod shifts;

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use serde::Serialize;

use causes::{Cause, Repairable};
use shifts::Shift;

use crate::report::finding::Severity;

/// A row of `tokenizers`.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub name: &'a str,
    pub downloads: Option<i64>,
}

/// A row of `verdicts`.
#[derive(Clone, Copy, Debug)]
pub struct Judged<'a> {
    pub name: &'a str,
    pub release: &'a str,
    pub verdict: &'a str,
    pub tokens: Option<&'a str>,
}

/// A row of `findings`.
#[derive(Clone, Copy, Debug)]
pub struct Found<'a> {
    pub name: &'a str,
    pub rule: &'a str,
    pub severity: &'a str,
    pub message: &'a str,
    pub help: Option<&'a str>,
    pub fix: Option<&'a str>,
    pub releases: ReleaseSet,
}

impl Found<'_> {
    fn is(&self, severity: Severity) -> bool {
        self.severity == severity.as_str()
    }
}

/// Some of a scan's releases, by their places in its list.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReleaseSet(u64);

impl ReleaseSet {
    pub fn of<'a>(versions: impl Iterator<Item = &'a str>, releases: &[&str]) -> Self {
        let places = versions.filter_map(|version| releases.iter().position(|release| *release == version));
        Self(places.fold(0, |set, place| set | Self::bit(place)))
    }

    fn has(self, place: usize) -> bool {
        self.0 & Self::bit(place) != 0
    }

    fn bit(place: usize) -> u64 {
        if place < u64::BITS as usize { 1 << place } else { 0 }
    }
}

#[derive(Debug, Serialize)]
pub struct Overview<'a> {
    /// For each release, how many tokenizers have each verdict.
    tallies: BTreeMap<&'a str, BTreeMap<&'a str, usize>>,
    /// For each release but the reference, what moving to it does.
    shifts: BTreeMap<&'a str, Vec<Shift<'a>>>,
    causes: Vec<Cause<'a>>,
    repairable: Repairable,
}

/// One tokenizer's rows.
struct Tokenizer<'a> {
    member: Member<'a>,
    verdicts: &'a [Judged<'a>],
    findings: &'a [Found<'a>],
}

/// The tables are sorted by name, and the first release is the reference. It runs on the current rayon pool.
pub fn overview<'a>(
    members: &[Member<'a>],
    verdicts: &'a [Judged<'a>],
    findings: &'a [Found<'a>],
    releases: &[&'a str],
) -> Overview<'a> {
    let (mut later_verdicts, mut later_findings) = (verdicts, findings);
    let with_rows = |&member: &Member<'a>| Tokenizer {
        member,
        verdicts: take_rows(&mut later_verdicts, |row| row.name.cmp(member.name)),
        findings: take_rows(&mut later_findings, |row| row.name.cmp(member.name)),
    };
    // Examples and lists of names start with the most downloaded.
    let mut fleet: Vec<_> = members.iter().map(with_rows).collect();
    fleet.sort_by_key(|tokenizer| Reverse(tokenizer.member.downloads));

    let (causes, (tallies, shifts, repairable)) = rayon::join(
        || causes::of(&fleet, releases),
        || {
            let tallies = releases.iter().map(|&release| (release, tally(verdicts, release)));
            let shifts = (1..releases.len()).map(|place| (releases[place], shifts::of(&fleet, releases, place)));
            (tallies.collect(), shifts.collect(), causes::repairable(&fleet))
        },
    );
    Overview { tallies, shifts, causes, repairable }
}

/// Moves past the next run of rows that compare as equal, and returns it.
fn take_rows<'a, R>(rows: &mut &'a [R], compare: impl Fn(&R) -> Ordering) -> &'a [R] {
    let rest = &rows[rows.iter().take_while(|row| compare(row).is_lt()).count()..];
    let (taken, later) = rest.split_at(rest.iter().take_while(|row| compare(row).is_eq()).count());
    *rows = later;
    taken
}

fn tally<'a>(verdicts: &[Judged<'a>], release: &str) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for row in verdicts.iter().filter(|row| row.release == release) {
        *counts.entry(row.verdict).or_default() += 1;
    }
    counts
}
