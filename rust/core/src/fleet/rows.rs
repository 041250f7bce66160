//! The rows of a scan's tables, as the counting reads them.

use std::cmp::{Ordering, Reverse};

use bit_set::BitSet;
use foldhash::HashMap;

use super::state::State;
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
#[derive(Clone, Debug)]
pub struct Found<'a> {
    pub name: &'a str,
    pub rule: &'a str,
    pub severity: &'a str,
    pub message: &'a str,
    pub help: Option<&'a str>,
    pub fix: Option<&'a str>,
    pub releases: Places,
}

impl Found<'_> {
    pub(super) fn is(&self, severity: Severity) -> bool {
        self.severity == severity.as_str()
    }
}

/// Some of a scan's releases, by their places in its list.
pub type Places = BitSet;

/// A scan's releases, the reference first.
#[derive(Debug)]
pub struct Releases<'a> {
    pub(super) versions: &'a [&'a str],
    places: HashMap<&'a str, usize>,
}

impl<'a> Releases<'a> {
    pub fn new(versions: &'a [&'a str]) -> Self {
        Self { versions, places: versions.iter().copied().zip(0..).collect() }
    }

    pub fn set_of<'v>(&self, versions: impl Iterator<Item = &'v str>) -> Places {
        versions.filter_map(|version| self.places.get(version).copied()).collect()
    }

    pub(super) fn versions_in(&self, set: &Places) -> Vec<&'a str> {
        set.iter().map(|place| self.versions[place]).collect()
    }

    fn states(&self, verdicts: &[Judged]) -> Vec<State> {
        let mut states = vec![State::Unknown; if verdicts.is_empty() { 0 } else { self.versions.len() }];
        let reference = verdicts.iter().find(|row| self.versions.first() == Some(&row.release));
        let reference = reference.map_or(State::Unknown, |row| State::of_reference(row.verdict));
        for row in verdicts {
            if let Some(&place) = self.places.get(row.release) {
                states[place] = if place == 0 { reference } else { State::of(row.verdict, row.tokens, reference) };
            }
        }
        states
    }
}

/// One tokenizer's rows.
pub(super) struct Tokenizer<'a> {
    pub member: Member<'a>,
    /// One for each release, or none if it has no verdicts.
    pub states: Vec<State>,
    pub findings: &'a [Found<'a>],
}

/// Joins tables that are sorted by name. The most downloaded come first, and so they do in every list of names.
pub(super) fn tokenizers<'a>(
    members: &[Member<'a>],
    mut verdicts: &[Judged],
    mut findings: &'a [Found<'a>],
    releases: &Releases,
) -> Vec<Tokenizer<'a>> {
    let with_rows = |&member: &Member<'a>| Tokenizer {
        member,
        states: releases.states(take_rows(&mut verdicts, |row| row.name.cmp(member.name))),
        findings: take_rows(&mut findings, |row| row.name.cmp(member.name)),
    };
    let mut fleet: Vec<_> = members.iter().map(with_rows).collect();
    fleet.sort_by_key(|tokenizer| Reverse(tokenizer.member.downloads));
    fleet
}

/// Moves past the next run of rows that compare as equal, and returns it.
fn take_rows<'a, R>(rows: &mut &'a [R], compare: impl Fn(&R) -> Ordering) -> &'a [R] {
    let rest = &rows[rows.iter().take_while(|row| compare(row).is_lt()).count()..];
    let (taken, later) = rest.split_at(rest.iter().take_while(|row| compare(row).is_eq()).count());
    *rows = later;
    taken
}
