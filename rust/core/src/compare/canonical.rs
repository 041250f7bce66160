//! One spelling for each meaning: sequences are flattened, and steps and options without effect are dropped.

use crate::tokenizer::Tokenizer;
use crate::tokenizer::encoder::Framing;
use crate::tokenizer::steps::{
    Behavior, BertNormalizer, ByteLevel, Decoder, Metaspace, Normalizer, Pattern, PostProcessor, PreTokenizer,
    PrependScheme, REGEX_SYNTAX, Replace, Split, Steps, literal_regex,
};

/// What the `ByteLevel` pre-tokenizer splits on, in the spelling of [`without_needless_escapes`].
const BYTE_LEVEL_PATTERN: &str = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+";

/// Steps that have a canonical form, which is equal for two spellings of the same work.
pub trait Meaning {
    type Canonical: PartialEq;

    fn meaning(&self) -> Self::Canonical;
}

pub fn same_meaning<T: Meaning>(left: &T, right: &T) -> bool {
    std::ptr::eq(left, right) || left.meaning() == right.meaning()
}

impl Meaning for Steps<Normalizer> {
    type Canonical = Vec<Normalizer>;

    fn meaning(&self) -> Self::Canonical {
        let canonical = |step: &Normalizer| match step {
            Normalizer::Precompiled { charsmap } if charsmap.is_empty() => None,
            Normalizer::Prepend { prepend } if prepend.is_empty() => None,
            Normalizer::Strip { strip_left: false, strip_right: false } => None,
            &Normalizer::Bert(bert) => {
                let strip_accents = bert.strip_accents.or(Some(bert.lowercase));
                Some(Normalizer::Bert(BertNormalizer { strip_accents, ..bert }))
            }
            Normalizer::Replace(step) => Some(Normalizer::Replace(replace(step))),
            step => Some(step.clone()),
        };
        self.iter().filter_map(canonical).collect()
    }
}

impl Meaning for Steps<PreTokenizer> {
    type Canonical = Vec<PreTokenizer>;

    fn meaning(&self) -> Self::Canonical {
        let mut steps = Vec::new();
        for step in self.iter() {
            let canonical = match *step {
                PreTokenizer::ByteLevel(ByteLevel { add_prefix_space, mut use_regex, .. }) => {
                    if !(use_regex || add_prefix_space) && steps.last().is_some_and(is_byte_level_split) {
                        steps.pop();
                        use_regex = true;
                    }
                    PreTokenizer::ByteLevel(ByteLevel { add_prefix_space, use_regex, trim_offsets: true })
                }
                PreTokenizer::Split(Split { ref pattern, behavior, invert }) => {
                    // `Isolated` keeps every stretch apart, so it makes no difference which of them count as matches.
                    let invert = invert && behavior != Behavior::Isolated;
                    PreTokenizer::Split(Split { pattern: as_regex(pattern), behavior, invert })
                }
                _ => step.clone(),
            };
            steps.push(canonical);
        }
        steps
    }
}

impl Meaning for Steps<PostProcessor> {
    type Canonical = Option<Framing>;

    fn meaning(&self) -> Self::Canonical {
        Framing::new(self)
    }
}

impl Meaning for Steps<Decoder> {
    type Canonical = Vec<Decoder>;

    /// `ByteLevel` and `Metaspace` share their options with a pre-tokenizer, and use few of them to decode.
    fn meaning(&self) -> Self::Canonical {
        let canonical = |step: &Decoder| match step {
            Decoder::ByteLevel(_) => {
                Decoder::ByteLevel(ByteLevel { add_prefix_space: true, trim_offsets: true, use_regex: true })
            }
            &Decoder::Metaspace(Metaspace { replacement, prepend_scheme, .. }) => {
                let prepend_scheme =
                    if prepend_scheme == PrependScheme::First { PrependScheme::Always } else { prepend_scheme };
                Decoder::Metaspace(Metaspace { replacement, prepend_scheme, split: true })
            }
            Decoder::Replace(step) => Decoder::Replace(replace(step)),
            step => step.clone(),
        };
        self.iter().map(canonical).collect()
    }
}

fn is_byte_level_split(step: &PreTokenizer) -> bool {
    matches!(step, PreTokenizer::Split(Split { pattern: Pattern::Regex(regex), behavior: Behavior::Isolated, .. })
        if regex == BYTE_LEVEL_PATTERN)
}

fn replace(step: &Replace) -> Replace {
    Replace { pattern: as_regex(&step.pattern), content: step.content.clone() }
}

fn as_regex(pattern: &Pattern) -> Pattern {
    Pattern::Regex(match pattern {
        Pattern::String(text) => literal_regex(text),
        Pattern::Regex(regex) => without_needless_escapes(regex),
    })
}

/// Removes the escapes that stand for nothing but their own character.
fn without_needless_escapes(regex: &str) -> String {
    let mut plain = String::with_capacity(regex.len());
    let mut letters = regex.chars();
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            None => plain.push(letter),
            Some('n') => plain.push('\n'),
            Some('r') => plain.push('\r'),
            Some('t') => plain.push('\t'),
            Some(escaped) if "\"'/%;@_`<>".contains(escaped) => plain.push(escaped),
            Some(escaped) => plain.extend(['\\', escaped]),
        }
    }
    plain
}

/// Added tokens are cut out of the text before it is split, so a pattern's leading `<token>|` never matches.
pub(super) fn drop_added_alternatives(step: &mut PreTokenizer, tokenizer: &Tokenizer) {
    let PreTokenizer::Split(Split { pattern: Pattern::Regex(regex), .. }) = step else { return };
    let is_cut_out = |text: &str| {
        !tokenizer.split_special_tokens
            && tokenizer.added.iter().any(|added| added.token.content == text && !added.token.single_word)
    };
    let mut rest = regex.as_str();
    // The bound keeps a pattern that lists thousands of tokens from costing their square.
    for _ in 0..8 {
        match leading_literal(rest) {
            Some((literal, after)) if is_cut_out(&literal) => rest = after,
            _ => break,
        }
    }
    regex.drain(..regex.len() - rest.len());
}

/// The first alternative if it is plain text, and the alternatives after it.
fn leading_literal(regex: &str) -> Option<(String, &str)> {
    let mut literal = String::new();
    let mut letters = regex.chars();
    loop {
        match letters.next()? {
            '|' => return Some((literal, letters.as_str())),
            '\\' => literal.push(letters.next().filter(char::is_ascii_punctuation)?),
            syntax if REGEX_SYNTAX.contains(syntax) => return None,
            letter => literal.push(letter),
        }
    }
}
