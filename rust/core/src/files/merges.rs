//! The ranked pairs of a BPE model.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use super::vocabulary::{hash_parts, offset};
use super::{Hash, Vocabulary};

/// All pairs lie in one string, so that a pair's two halves also spell the token it makes.
pub struct Merges {
    /// Of the pairs and their order only: the file's format plays no part.
    pub hash: Hash,
    text: String,
    /// Where each half starts in `text`, and then where the last one ends.
    bounds: Vec<u32>,
    /// The last answer of `unknown_token`, with its question.
    checked: Mutex<Option<(Hash, usize, Option<UnknownMergeToken>)>>,
}

/// A merge that uses or makes a token which the vocabulary lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownMergeToken {
    pub rank: usize,
    pub token: String,
}

impl Merges {
    pub fn len(&self) -> usize {
        self.bounds.len() / 2
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The pairs, by rank.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> + Clone {
        (0..self.len()).map(|rank| self.pair(rank))
    }

    /// The first merge for which the tokenizers library refuses to build a model from this vocabulary.
    /// `prefix` is the model's `continuing_subword_prefix`, which a merge drops from its right half.
    pub fn unknown_token(&self, vocabulary: &Vocabulary, prefix: &str) -> Option<UnknownMergeToken> {
        let mut checked = self.checked.lock().unwrap_or_else(PoisonError::into_inner);
        match &*checked {
            Some((hash, length, answer)) if (*hash, *length) == (vocabulary.hash, prefix.len()) => answer.clone(),
            _ => checked.insert((vocabulary.hash, prefix.len(), self.check(vocabulary, prefix.len()))).2.clone(),
        }
    }

    fn check(&self, vocabulary: &Vocabulary, prefix_length: usize) -> Option<UnknownMergeToken> {
        let text = self.text.as_bytes();
        let mut joined = Vec::new();
        (0..self.len()).find_map(|rank| {
            let [start, middle, end] = [0, 1, 2].map(|half| self.bounds[2 * rank + half] as usize);
            let (left, right) = (&text[start..middle], &text[middle..end]);
            let merged = if prefix_length == 0 {
                &text[start..end]
            } else {
                joined.clear();
                joined.extend_from_slice(left);
                joined.extend_from_slice(right.get(prefix_length..).unwrap_or(right));
                &joined
            };
            let token = [left, right, merged].into_iter().find(|token| vocabulary.position(token).is_none())?;
            Some(UnknownMergeToken { rank, token: String::from_utf8_lossy(token).into_owned() })
        })
    }

    fn pair(&self, rank: usize) -> (&str, &str) {
        let [start, middle, end] = [0, 1, 2].map(|half| self.bounds[2 * rank + half] as usize);
        (&self.text[start..middle], &self.text[middle..end])
    }
}

impl<S: AsRef<str>> FromIterator<(S, S)> for Merges {
    fn from_iter<I: IntoIterator<Item = (S, S)>>(pairs: I) -> Self {
        let (mut text, mut bounds) = (String::new(), vec![0]);
        for (left, right) in pairs {
            for half in [left, right] {
                text.push_str(half.as_ref());
                bounds.push(offset(text.len()));
            }
        }
        text.shrink_to_fit();
        bounds.shrink_to_fit();
        Self { hash: hash_parts(&text, &[&bounds]), text, bounds, checked: Mutex::new(None) }
    }
}

impl Default for Merges {
    fn default() -> Self {
        std::iter::empty::<(&str, &str)>().collect()
    }
}

impl fmt::Debug for Merges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Merges({} pairs)", self.len())
    }
}

/// Splits the older spelling of a merge, `"a b"`, which holds exactly one space.
#[inline]
pub(super) fn split_line(line: &str) -> Option<(&str, &str)> {
    let space = line.bytes().position(|byte| byte == b' ')?;
    let (left, right) = (&line[..space], &line[space + 1..]);
    right.bytes().all(|byte| byte != b' ').then_some((left, right))
}

/// The library skips such a line wherever it stands.
pub(super) fn is_header(line: &str) -> bool {
    line.starts_with("#version")
}
