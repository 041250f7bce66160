//! One spelling for each meaning: sequences are flattened, defaults filled in, and options without effect dropped.

use std::sync::Arc;

use serde_json::{Value, json};

use super::framing::Framing;
use super::{Stage, added};
use crate::files::{Algorithm, Vocabulary};
use crate::tokenizer::step::{REGEX_SYNTAX, byte_token, flag, flattened, kind, literal_regex};
use crate::tokenizer::{MergeList, Pipeline, Tokenizer};

/// What the `ByteLevel` pre-tokenizer splits on, in the spelling of [`canonical_regex`].
const BYTE_LEVEL_PATTERN: &str = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+";

/// A pipeline in canonical form. Each step still runs as it is spelled.
pub(super) struct Form<'a> {
    pub tokenizer: &'a Tokenizer,
    pub pipeline: &'a Pipeline,
    pub normalizer: Vec<Value>,
    pub pre_tokenizer: Vec<Value>,
    pub model: ModelOptions<'a>,
    /// `None` where the post-processor raises.
    pub framing: Option<Framing>,
    pub decoder: Vec<Value>,
}

/// A model's options. Those that its algorithm lacks keep their defaults.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ModelOptions<'a> {
    pub algorithm: Algorithm,
    pub unk_token: Option<&'a str>,
    pub unk_id: Option<u64>,
    pub prefix: &'a str,
    pub suffix: &'a str,
    pub fuse_unk: bool,
    pub byte_fallback: bool,
    pub ignore_merges: bool,
    pub max_word_chars: u64,
    pub dropout: f64,
}

impl<'a> ModelOptions<'a> {
    pub fn new(model: &'a Value) -> Self {
        let algorithm = match kind(model) {
            "WordPiece" => Algorithm::WordPiece,
            "Unigram" => Algorithm::Unigram,
            "WordLevel" => Algorithm::WordLevel,
            _ => Algorithm::Bpe,
        };
        let is_bpe = algorithm == Algorithm::Bpe;
        let text = |key| model.get(key).and_then(Value::as_str);
        Self {
            algorithm,
            unk_token: text("unk_token"),
            unk_id: model["unk_id"].as_u64(),
            prefix: text("continuing_subword_prefix").unwrap_or(if algorithm == Algorithm::WordPiece {
                "##"
            } else {
                ""
            }),
            suffix: text("end_of_word_suffix").unwrap_or_default(),
            fuse_unk: is_bpe && flag(model, "fuse_unk", false),
            byte_fallback: flag(model, "byte_fallback", false),
            ignore_merges: is_bpe && flag(model, "ignore_merges", false),
            max_word_chars: model["max_input_chars_per_word"].as_u64().unwrap_or(100),
            dropout: model["dropout"].as_f64().unwrap_or_default(),
        }
    }

    /// The options that are set apart from the algorithm, by their names in tokenizer.json.
    pub fn entries(&self) -> [(&'static str, Value); 9] {
        let unless_empty = |text: &str| if text.is_empty() { Value::Null } else { text.into() };
        [
            ("ignore_merges", self.ignore_merges.into()),
            ("continuing_subword_prefix", unless_empty(self.prefix)),
            ("end_of_word_suffix", unless_empty(self.suffix)),
            ("byte_fallback", self.byte_fallback.into()),
            ("unk_token", self.unk_token.into()),
            ("unk_id", self.unk_id.into()),
            ("fuse_unk", self.fuse_unk.into()),
            ("max_input_chars_per_word", self.max_word_chars.into()),
            ("dropout", (self.dropout > 0.0).then_some(self.dropout).into()),
        ]
    }
}

impl<'a> Form<'a> {
    pub fn new(tokenizer: &'a Tokenizer) -> Option<Self> {
        let pipeline = tokenizer.pipeline()?;
        let mut pre_tokenizer = steps(&pipeline.pre_tokenizer);
        for step in &mut pre_tokenizer {
            drop_added_alternatives(step, tokenizer);
        }
        Some(Self {
            tokenizer,
            pipeline,
            normalizer: steps(&pipeline.normalizer),
            pre_tokenizer,
            model: ModelOptions::new(&pipeline.model),
            framing: Framing::new(&pipeline.post_processor),
            decoder: steps(&pipeline.decoder).into_iter().map(as_decoder).collect(),
        })
    }

    pub fn vocabulary(&self) -> &'a Vocabulary {
        &self.pipeline.vocabulary
    }

    pub fn changed_stages(&self, other: &Self) -> Vec<Stage> {
        let stages = [
            (Stage::Splitting, self.normalizer != other.normalizer || self.pre_tokenizer != other.pre_tokenizer),
            (Stage::AddedTokens, !added::changes(self.tokenizer, other.tokenizer).is_empty()),
            (Stage::Model, !(self.same_options(other) && self.same_vocabulary(other) && self.same_merges(other))),
            (Stage::PostProcessor, self.single_layout() != other.single_layout()),
        ];
        stages.into_iter().filter_map(|(stage, changed)| changed.then_some(stage)).collect()
    }

    pub fn same_options(&self, other: &Self) -> bool {
        self.model == other.model || self.options_in_effect() == other.options_in_effect()
    }

    pub fn same_vocabulary(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.vocabulary(), other.vocabulary());
        // Scores pass through 32-bit floats and decimal text on their way between formats.
        let close = |(a, b): (&f64, &f64)| (a - b).abs() <= a.abs() * 1e-6;
        Arc::ptr_eq(&self.pipeline.vocabulary, &other.pipeline.vocabulary)
            || ours.hash == theirs.hash && self.scores().iter().zip(other.scores()).all(close)
    }

    pub fn same_merges(&self, other: &Self) -> bool {
        match (&self.pipeline.merges, &other.pipeline.merges) {
            (MergeList::Listed(ours), MergeList::Listed(theirs)) => ours.hash == theirs.hash,
            (MergeList::Listed(merges), MergeList::None) | (MergeList::None, MergeList::Listed(merges)) => {
                merges.is_empty()
            }
            (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        }
    }

    /// What to do with an unknown character plays no part where the vocabulary leaves none unknown.
    pub fn options_in_effect(&self) -> ModelOptions<'a> {
        let (options, vocabulary) = (self.model, self.vocabulary());
        if matches!(options.algorithm, Algorithm::WordPiece | Algorithm::WordLevel)
            || !(options.prefix.is_empty() && options.suffix.is_empty())
        {
            return options;
        }
        let has = |letter: char| vocabulary.contains(letter.encode_utf8(&mut [0; 4]));
        let has_fallback = |byte: u8| byte.is_ascii() && has(byte.into()) || vocabulary.contains(&byte_token(byte));
        let mut bytes = (0..=0xF4).filter(|byte| !matches!(byte, 0xC0 | 0xC1));
        let no_unknown = ModelOptions { unk_token: None, unk_id: None, fuse_unk: false, ..options };
        if self.is_byte_level() && bytes.clone().all(|byte| has(byte_level_char(byte))) {
            ModelOptions { byte_fallback: false, ..no_unknown }
        } else if options.byte_fallback && bytes.all(has_fallback) {
            no_unknown
        } else {
            options
        }
    }

    /// The scores that decide anything.
    fn scores(&self) -> &'a [f64] {
        let used = self.model.algorithm == Algorithm::Unigram || matches!(self.pipeline.merges, MergeList::ByScore);
        if used { self.vocabulary().scores() } else { &[] }
    }

    fn is_byte_level(&self) -> bool {
        self.pre_tokenizer.last().is_some_and(|step| kind(step) == "ByteLevel")
    }

    /// Feeds `hasher` with all that a comparison reads.
    pub fn hash(&self, hasher: &mut blake3::Hasher) {
        let tokenizer = self.tokenizer;
        let mut bytes = Vec::with_capacity(1024 + tokenizer.added.len() * 48);
        for steps in [&self.normalizer, &self.pre_tokenizer, &self.decoder] {
            bytes.extend(steps.len().to_le_bytes());
            for step in steps {
                write_value(step, &mut bytes);
            }
        }
        write_value(&self.pipeline.model, &mut bytes);
        write_value(&self.pipeline.post_processor, &mut bytes);
        bytes.extend(self.vocabulary().hash.as_bytes());
        bytes.extend(self.scores().len().to_le_bytes());
        bytes.extend(self.scores().iter().flat_map(|score| score.to_le_bytes()));
        match &self.pipeline.merges {
            MergeList::Listed(merges) => bytes.extend(merges.hash.as_bytes()),
            derived => write_text(&format!("{derived:?}"), &mut bytes),
        }
        for role in ["bos_token", "eos_token"] {
            write_text(tokenizer.named(role).map_or("", |token| &token.content), &mut bytes);
        }
        bytes.extend([tokenizer.cleans_up_spaces, tokenizer.split_special_tokens].map(u8::from));
        bytes.extend(tokenizer.added.len().to_le_bytes());
        for added in &tokenizer.added {
            let token = &added.token;
            bytes.extend(added.id.to_le_bytes());
            bytes.push(added::is_class_default(added).into());
            bytes
                .extend([token.special, token.normalized, token.lstrip, token.rstrip, token.single_word].map(u8::from));
            write_text(&token.content, &mut bytes);
        }
        hasher.update(&bytes);
    }
}

/// Whether two values of the key `step` in tokenizer.json, such as `normalizer`, mean the same.
pub fn same_step(step: &str, left: &Value, right: &Value) -> bool {
    match step {
        "post_processor" => Framing::new(left) == Framing::new(right),
        "decoder" => steps(left).into_iter().map(as_decoder).eq(steps(right).into_iter().map(as_decoder)),
        _ => steps(left) == steps(right),
    }
}

/// The character that stands for a byte in a byte-level vocabulary.
fn byte_level_char(byte: u8) -> char {
    let shifted = match u32::from(byte) {
        low @ 0..=0x20 => 0x100 + low,
        middle @ 0x7F..=0xA0 => 0x121 + middle - 0x7F,
        0xAD => 0x143,
        printable => printable,
    };
    char::from_u32(shifted).unwrap_or_default()
}

/// The steps of a normalizer, pre-tokenizer or decoder, in order.
fn steps(value: &Value) -> Vec<Value> {
    let mut steps = Vec::new();
    for step in flattened(value) {
        push_step(step, &mut steps);
    }
    steps
}

fn push_step(step: &Value, steps: &mut Vec<Value>) {
    let is_empty = |key| step.get(key).and_then(Value::as_str).is_none_or(str::is_empty);
    let canonical = match kind(step) {
        "" if step.is_null() => return,
        "Precompiled" if is_empty("precompiled_charsmap") => return,
        "Prepend" if is_empty("prepend") => return,
        "Strip" if step["strip_left"] == false && step["strip_right"] == false => return,
        "BertNormalizer" => {
            let lowercase = flag(step, "lowercase", true);
            json!({
                "type": "BertNormalizer",
                "lowercase": lowercase,
                "strip_accents": flag(step, "strip_accents", lowercase),
                "clean_text": flag(step, "clean_text", true),
                "handle_chinese_chars": flag(step, "handle_chinese_chars", true),
            })
        }
        "ByteLevel" => {
            let add_prefix_space = flag(step, "add_prefix_space", true);
            let mut use_regex = flag(step, "use_regex", true);
            if !(use_regex || add_prefix_space) && steps.last().is_some_and(is_byte_level_split) {
                steps.pop();
                use_regex = true;
            }
            json!({"type": "ByteLevel", "add_prefix_space": add_prefix_space, "use_regex": use_regex, "trim_offsets": true})
        }
        "Metaspace" => {
            let unnamed = if flag(step, "add_prefix_space", true) { "always" } else { "never" };
            json!({
                "type": "Metaspace",
                "replacement": step["replacement"],
                "prepend_scheme": step["prepend_scheme"].as_str().unwrap_or(unnamed),
                "split": flag(step, "split", true),
            })
        }
        "Punctuation" => json!({"type": "Punctuation", "behavior": step["behavior"].as_str().unwrap_or("Isolated")}),
        "Replace" => json!({"type": "Replace", "pattern": pattern(step), "content": step["content"]}),
        "Split" => {
            // Every stretch is kept apart, so it makes no difference which of them count as matches.
            let invert = flag(step, "invert", false) && step["behavior"] != "Isolated";
            json!({"type": "Split", "pattern": pattern(step), "behavior": step["behavior"], "invert": invert})
        }
        _ => step.clone(),
    };
    steps.push(canonical);
}

/// Drops the options that a step shares with its pre-tokenizer and does not use to decode.
fn as_decoder(mut step: Value) -> Value {
    match kind(&step) {
        "ByteLevel" => (step["add_prefix_space"], step["use_regex"]) = (true.into(), true.into()),
        "Metaspace" => {
            step["split"] = true.into();
            if step["prepend_scheme"] == "first" {
                step["prepend_scheme"] = "always".into();
            }
        }
        _ => {}
    }
    step
}

fn is_byte_level_split(step: &Value) -> bool {
    kind(step) == "Split" && step["pattern"]["Regex"] == BYTE_LEVEL_PATTERN && step["behavior"] == "Isolated"
}

/// A step's pattern, always as a regular expression.
fn pattern(step: &Value) -> Value {
    let pattern = &step["pattern"];
    let regex = match pattern["String"].as_str() {
        Some(text) => literal_regex(text),
        None => canonical_regex(pattern["Regex"].as_str().unwrap_or_default()),
    };
    json!({"Regex": regex})
}

/// Removes the escapes that stand for nothing but their own character.
fn canonical_regex(regex: &str) -> String {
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
fn drop_added_alternatives(step: &mut Value, tokenizer: &Tokenizer) {
    let Some(regex) = step["pattern"]["Regex"].as_str().filter(|_| !tokenizer.split_special_tokens) else { return };
    let is_cut_out =
        |text: &str| tokenizer.added.iter().any(|added| added.token.content == text && !added.token.single_word);
    let mut rest = regex;
    // The bound keeps a pattern that lists thousands of tokens from costing their square.
    for _ in 0..8 {
        match leading_literal(rest) {
            Some((literal, after)) if is_cut_out(&literal) => rest = after,
            _ => break,
        }
    }
    if rest.len() < regex.len() {
        step["pattern"]["Regex"] = rest.to_owned().into();
    }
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

/// Writes a value so that no two give the same bytes. Unlike JSON, long strings are copied without a scan.
pub(super) fn write_value(value: &Value, bytes: &mut Vec<u8>) {
    match value {
        Value::String(text) => write_text(text, bytes),
        Value::Array(items) => {
            bytes.push(b'[');
            for item in items {
                write_value(item, bytes);
            }
            bytes.push(b']');
        }
        Value::Object(entries) => {
            bytes.push(b'{');
            for (key, item) in entries {
                write_text(key, bytes);
                write_value(item, bytes);
            }
            bytes.push(b'}');
        }
        scalar => bytes.extend(format!("{scalar},").bytes()),
    }
}

fn write_text(text: &str, bytes: &mut Vec<u8>) {
    bytes.push(b'"');
    bytes.extend_from_slice(text.as_bytes());
    // UTF-8 never holds this byte.
    bytes.push(0xFF);
}
