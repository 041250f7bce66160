//! A set of the modelled releases, by their places in the index.

use std::ops::{BitAnd, BitOr, Not, Range};

pub(super) const INDEX: &str = include_str!("../data/releases.jsonl");
const WORD: usize = u64::BITS as usize;
const WORDS: usize = line_count(INDEX.as_bytes()).div_ceil(WORD);

/// The words are a fixed array, sized by the index, so that a set is `Copy` and fits in a `Cell`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct ReleaseSet([u64; WORDS]);

const fn line_count(mut text: &[u8]) -> usize {
    let mut count = 0;
    while let [byte, rest @ ..] = text {
        count += (*byte == b'\n') as usize;
        text = rest;
    }
    count
}

impl ReleaseSet {
    pub const NONE: Self = Self([0; WORDS]);

    pub fn with(mut self, places: Range<usize>) -> Self {
        for place in places {
            self.0[place / WORD] |= 1 << (place % WORD);
        }
        self
    }

    pub fn has(self, place: usize) -> bool {
        self.0[place / WORD] & (1 << (place % WORD)) != 0
    }
}

impl BitAnd for ReleaseSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for ReleaseSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl Not for ReleaseSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
