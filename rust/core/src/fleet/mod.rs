//! What a scan of many tokenizers comes down to.
//!
//! It counts rows as the tables spell them, since a saved scan may name rules and releases that this version lacks.

mod causes;
mod shifts;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use causes::{Cause, Repairable};
use shifts::Shift;

use crate::finding::Severity;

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

/// Each tokenizer's rows must lie together, as they do in tables sorted by name. The first release is the reference.
pub fn overview<'a>(
    members: &[Member<'a>],
    verdicts: &'a [Judged<'a>],
    findings: &'a [Found<'a>],
    releases: &[&'a str],
) -> Overview<'a> {
    let (verdicts_of, findings_of) = (by_name(verdicts, |row| row.name), by_name(findings, |row| row.name));
    let with_rows = |&member: &Member<'a>| Tokenizer {
        member,
        verdicts: verdicts_of.get(member.name).copied().unwrap_or_default(),
        findings: findings_of.get(member.name).copied().unwrap_or_default(),
    };
    // Examples and lists of names start with the most downloaded.
    let mut fleet: Vec<_> = members.iter().map(with_rows).collect();
    fleet.sort_by_key(|tokenizer| (Reverse(tokenizer.member.downloads), tokenizer.member.name));

    let moves = releases.iter().enumerate().skip(1);
    Overview {
        tallies: releases.iter().map(|&release| (release, tally(verdicts, release))).collect(),
        shifts: moves.map(|(place, &release)| (release, shifts::of(&fleet, releases, place))).collect(),
        causes: causes::of(&fleet, releases),
        repairable: causes::repairable(&fleet),
    }
}

fn by_name<'a, R>(rows: &'a [R], name: impl Fn(&R) -> &'a str) -> HashMap<&'a str, &'a [R]> {
    rows.chunk_by(|a, b| name(a) == name(b)).map(|rows| (name(&rows[0]), rows)).collect()
}

fn tally<'a>(verdicts: &[Judged<'a>], release: &str) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for row in verdicts.iter().filter(|row| row.release == release) {
        *counts.entry(row.verdict).or_default() += 1;
    }
    counts
}
