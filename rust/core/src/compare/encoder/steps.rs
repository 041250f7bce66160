//! Normalizers, pre-tokenizers and decoders, made ready to run and kept within limits.

use std::sync::Arc;

use base64::Engine;
use fancy_regex::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::Value;
use tokenizers::normalizers::Precompiled;
use tokenizers::pattern::{Invert, Pattern};
use tokenizers::{
    Decoder, DecoderWrapper, NormalizedString, Normalizer, NormalizerWrapper, Offsets, PreTokenizedString,
    PreTokenizer, PreTokenizerWrapper, SplitDelimiterBehavior,
};

use super::Halt;
use crate::cache::Cache;
use crate::compare::canonical::write_value;
use crate::limits::{CACHED_STEPS, PROBE_BYTES, PROBE_REGEX_STEPS, PROBE_STEPS};
use crate::tokenizer::step::{flag, kind};

/// Compiles each distinct step once, as a pattern takes milliseconds.
pub(in crate::compare) struct Compiler {
    compiled: Cache<blake3::Hash, Result<Arc<Step>, Halt>>,
}

impl Default for Compiler {
    fn default() -> Self {
        Self { compiled: Cache::new(CACHED_STEPS) }
    }
}

pub(in crate::compare) struct Steps(Vec<Arc<Step>>);

enum Step {
    Normalizer(NormalizerWrapper),
    PreTokenizer(PreTokenizerWrapper),
    Decoder(DecoderWrapper),
    // The library's own `Replace` and `Split` put no useful bound on a search, and hide its failure.
    Replace { pattern: Bounded, content: String },
    Split { pattern: Bounded, behavior: SplitDelimiterBehavior, invert: bool },
}

#[derive(Clone, Copy)]
enum Role {
    Normalizer,
    PreTokenizer,
    Decoder,
}

impl Compiler {
    pub fn normalizer(&self, steps: &[Value]) -> Result<Steps, Halt> {
        self.steps(Role::Normalizer, steps)
    }

    pub fn pre_tokenizer(&self, steps: &[Value]) -> Result<Steps, Halt> {
        self.steps(Role::PreTokenizer, steps)
    }

    pub fn decoder(&self, steps: &[Value]) -> Result<Steps, Halt> {
        self.steps(Role::Decoder, steps)
    }

    fn steps(&self, role: Role, steps: &[Value]) -> Result<Steps, Halt> {
        if steps.len() > PROBE_STEPS {
            return Err(Halt::Exceeded(format!("a sequence is over the limit of {PROBE_STEPS} steps")));
        }
        let compile = |step| {
            let mut key = vec![role as u8];
            write_value(step, &mut key);
            self.compiled.get_or_insert_with(blake3::hash(&key), 1, || Step::new(role, step).map(Arc::new))
        };
        steps.iter().map(compile).collect::<Result<_, _>>().map(Steps)
    }
}

impl Step {
    fn new(role: Role, step: &Value) -> Result<Self, Halt> {
        let text = |key| step.get(key).and_then(Value::as_str);
        check_length(text("content").or(text("prepend")).map_or(0, str::len))?;
        // The kinds below are told by their fields, as the library also takes a step that names no type.
        if let Some(charsmap) = text("precompiled_charsmap") {
            return Ok(Self::Normalizer(precompiled(charsmap)?.into()));
        }
        let step = match (role, step["pattern"]["Regex"].as_str()) {
            (Role::Normalizer | Role::Decoder, Some(regex)) if kind(step) == "Replace" => {
                Ok(Self::Replace { pattern: Bounded::new(regex)?, content: text("content").unwrap_or_default().into() })
            }
            (Role::PreTokenizer, Some(regex)) if kind(step) == "Split" => {
                let (pattern, invert) = (Bounded::new(regex)?, flag(step, "invert", false));
                Deserialize::deserialize(&step["behavior"]).map(|behavior| Self::Split { pattern, behavior, invert })
            }
            _ if step.get("pattern").is_some() => return Err(Halt::Unsupported),
            (Role::Normalizer, _) => Deserialize::deserialize(step).map(Self::Normalizer),
            (Role::PreTokenizer, _) => Deserialize::deserialize(step).map(Self::PreTokenizer),
            (Role::Decoder, _) => Deserialize::deserialize(step).map(Self::Decoder),
        };
        step.map_err(|_| Halt::Unsupported)
    }
}

impl Steps {
    pub fn normalize(&self, text: &mut NormalizedString) -> Result<(), Halt> {
        for step in &self.0 {
            match &**step {
                Step::Normalizer(normalizer) => normalizer.normalize(text)?,
                Step::Replace { pattern, content } => text.replace(pattern, content)?,
                _ => return Err(Halt::Unsupported),
            }
            check_length(text.len())?;
        }
        Ok(())
    }

    pub fn normalize_text(&self, text: &str) -> Result<String, Halt> {
        if self.0.is_empty() {
            return Ok(text.to_owned());
        }
        let mut text = NormalizedString::from(text);
        self.normalize(&mut text)?;
        Ok(text.get().to_owned())
    }

    pub fn pre_tokenize(&self, parts: &mut PreTokenizedString) -> Result<(), Halt> {
        for step in &self.0 {
            match &**step {
                Step::PreTokenizer(pre_tokenizer) => pre_tokenizer.pre_tokenize(parts)?,
                Step::Split { pattern, behavior, invert: true } => {
                    parts.split(|_, part| part.split(Invert(pattern), *behavior))?;
                }
                Step::Split { pattern, behavior, .. } => parts.split(|_, part| part.split(pattern, *behavior))?,
                _ => return Err(Halt::Unsupported),
            }
            let total = std::cell::Cell::new(0);
            parts.normalize(|part| Ok(check_length(total.replace(total.get() + part.len()) + part.len())?))?;
        }
        Ok(())
    }

    pub fn decode(&self, mut tokens: Vec<String>) -> Result<String, Halt> {
        if self.0.is_empty() {
            return Ok(tokens.join(" "));
        }
        for step in &self.0 {
            check_length(tokens.iter().map(String::len).sum())?;
            tokens = match &**step {
                Step::Decoder(decoder) => decoder.decode_chain(tokens)?,
                Step::Replace { pattern, content } => {
                    tokens.iter().map(|token| pattern.replace(token, content)).collect::<Result<_, _>>()?
                }
                _ => return Err(Halt::Unsupported),
            };
        }
        Ok(tokens.concat())
    }
}

fn check_length(bytes: usize) -> Result<(), Halt> {
    if bytes > PROBE_BYTES {
        return Err(Halt::Exceeded(format!("a step makes a short text grow past the limit of {PROBE_BYTES} bytes")));
    }
    Ok(())
}

/// Checks the sizes that the library trusts: the trie's, and the length of each replacement.
fn precompiled(charsmap: &str) -> Result<Precompiled, Halt> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(charsmap).map_err(|_| Halt::Unsupported)?;
    let (header, rest) = bytes.split_first_chunk().ok_or(Halt::Unsupported)?;
    let trie_bytes = u32::from_le_bytes(*header) as usize;
    let replacements = rest.get(trie_bytes..).filter(|_| trie_bytes > 0).ok_or(Halt::Unsupported)?;
    check_length(replacements.split(|byte| *byte == 0).map(<[u8]>::len).max().unwrap_or_default())?;
    Precompiled::from(&bytes).map_err(|_| Halt::Unsupported)
}

/// A pattern in Oniguruma's dialect, whose search stops at a limit.
struct Bounded(Regex);

impl Bounded {
    fn new(regex: &str) -> Result<Self, Halt> {
        let mut builder = RegexBuilder::new(regex);
        builder.oniguruma_mode(true).multi_line(true).backtrack_limit(PROBE_REGEX_STEPS);
        builder.build().map(Self).map_err(|_| Halt::Unsupported)
    }

    fn replace(&self, text: &str, content: &str) -> Result<String, Halt> {
        let stretches = self.find_matches(text)?.into_iter();
        Ok(stretches.map(|((start, end), matched)| if matched { content } else { &text[start..end] }).collect())
    }
}

impl Pattern for &Bounded {
    fn find_matches(&self, text: &str) -> tokenizers::Result<Vec<(Offsets, bool)>> {
        let exceeded = |_| Halt::Exceeded(format!("a pattern backtracks past the limit of {PROBE_REGEX_STEPS} steps"));
        Ok((&self.0).find_matches(text).map_err(exceeded)?)
    }
}
