//! Finds added tokens in a text.

use tokenizers::normalizer::Range;
use tokenizers::{NormalizedString, Token};

use super::halt::Halt;
use super::normalize::Normalizers;
use crate::limits;
use crate::tokenizer::{Matching, Tokenizer};

pub(super) struct Matcher {
    /// Sorted by text, which is never empty.
    patterns: Vec<Pattern>,
}

struct Pattern {
    text: String,
    id: u32,
    matching: Matching,
}

type Part = (NormalizedString, Option<Vec<Token>>);

impl Matcher {
    /// With a normalizer, it finds the tokens that match in normalized text. Without, it finds the others.
    pub fn new(tokenizer: &Tokenizer, normalizer: Option<&Normalizers>) -> Result<Self, Halt> {
        let mut patterns = Vec::new();
        for added in tokenizer.added.iter().filter(|added| added.token.normalized == normalizer.is_some()) {
            let content = &*added.token.content;
            // Normalizing a longer token could cost without bound, and no probe is long enough to hold one.
            if normalizer.is_some() && content.len() > limits::PROBE_BYTES {
                continue;
            }
            let text = match normalizer {
                Some(normalizer) => normalizer.normalize_token(content)?,
                None => content.to_owned(),
            };
            if !text.is_empty() {
                patterns.push(Pattern { text, id: added.id, matching: Matching::of(added, tokenizer) });
            }
        }
        patterns.sort_by(|a, b| a.text.cmp(&b.text));
        Ok(Self { patterns })
    }

    /// Takes the leftmost and longest token each time.
    pub fn split(&self, whole: NormalizedString) -> Result<Vec<Part>, Halt> {
        let text = whole.get();
        let slice = |start, end| whole.slice(Range::Normalized(start..end)).ok_or(Halt::Unsupported);
        let mut parts = Vec::new();
        let (mut position, mut done) = (0, 0);
        while let Some(letter) = text[position..].chars().next() {
            let Some(pattern) = self.longest_prefix(&text[position..]) else {
                position += letter.len_utf8();
                continue;
            };
            let (before, after) = (&text[..position], &text[position + pattern.text.len()..]);
            position += pattern.text.len();
            let Matching { lstrip, rstrip, single_word, split, .. } = pattern.matching;
            if split || single_word && (before.ends_with(is_word_letter) || after.starts_with(is_word_letter)) {
                continue;
            }
            let start = if lstrip { before.trim_end().len().max(done) } else { before.len() };
            let end = text.len() - if rstrip { after.trim_start().len() } else { after.len() };
            if done < start {
                parts.push((slice(done, start)?, None));
            }
            parts.push((slice(start, end)?, Some(vec![Token::new(pattern.id, String::new(), (0, 0))])));
            done = end;
        }
        if parts.is_empty() {
            return Ok(vec![(whole, None)]);
        }
        if done < text.len() {
            parts.push((slice(done, text.len())?, None));
        }
        Ok(parts)
    }

    fn longest_prefix(&self, text: &str) -> Option<&Pattern> {
        // A prefix sorts before the text, and a longer prefix after a shorter one.
        let before = &self.patterns[..self.patterns.partition_point(|pattern| pattern.text.as_str() <= text)];
        let mut near = before.iter().rev().take_while(|pattern| pattern.text.bytes().next() == text.bytes().next());
        near.find(|pattern| text.starts_with(&pattern.text))
    }
}

fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
