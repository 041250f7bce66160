//! Which files are read, and the step from a file's bytes to its summary.

use std::sync::Arc;

use super::{
    Config, File, MergesTxt, SentencePiece, Text, TokenizerConfig, TokenizerJson, Twins, VocabJson, VocabTxt, damage,
};
use crate::formats::json::{self, Document};
use crate::limits::{self, Exceeded};

/// The names of the files that are read.
pub mod names {
    pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
    pub const TOKENIZER_JSON: &str = "tokenizer.json";
    pub const MODEL_CONFIG: &str = "config.json";
    pub const GENERATION_CONFIG: &str = "generation_config.json";
    pub const SPECIAL_TOKENS_MAP: &str = "special_tokens_map.json";
    pub const ADDED_TOKENS: &str = "added_tokens.json";
    pub const VOCAB_JSON: &str = "vocab.json";
    pub const MERGES: &str = "merges.txt";
    pub const VOCAB_TXT: &str = "vocab.txt";
    pub const CHAT_TEMPLATE_JINJA: &str = "chat_template.jinja";
    pub const CHAT_TEMPLATE_JSON: &str = "chat_template.json";
    pub const PROCESSOR_CONFIG: &str = "processor_config.json";
    pub const PREPROCESSOR_CONFIG: &str = "preprocessor_config.json";
    /// Every `.jinja` file in this subfolder is read.
    pub const ADDITIONAL_CHAT_TEMPLATES: &str = "additional_chat_templates";
    /// The names that tokenizer classes look for. Any other `.model` file may hold weights, and is never opened.
    pub const SENTENCEPIECE: [&str; 9] = [
        "tokenizer.model",
        "spiece.model",
        "sentencepiece.bpe.model",
        "sentencepiece.model",
        "spm.model",
        "spm_char.model",
        "source.spm",
        "target.spm",
        "tiktoken.model",
    ];

    /// Every name above but the subfolder's.
    pub fn all() -> impl Iterator<Item = &'static str> {
        super::KINDS.iter().map(|(name, _)| *name).chain(SENTENCEPIECE)
    }
}

const KINDS: [(&str, Kind); 13] = [
    (names::TOKENIZER_CONFIG, Kind::TokenizerConfig),
    (names::TOKENIZER_JSON, Kind::TokenizerJson),
    (names::MODEL_CONFIG, Kind::Config),
    (names::GENERATION_CONFIG, Kind::Config),
    (names::SPECIAL_TOKENS_MAP, Kind::Config),
    (names::ADDED_TOKENS, Kind::Config),
    (names::VOCAB_JSON, Kind::VocabJson),
    (names::MERGES, Kind::MergesTxt),
    (names::VOCAB_TXT, Kind::VocabTxt),
    (names::CHAT_TEMPLATE_JINJA, Kind::Template),
    (names::CHAT_TEMPLATE_JSON, Kind::Config),
    (names::PROCESSOR_CONFIG, Kind::Config),
    (names::PREPROCESSOR_CONFIG, Kind::Config),
];

/// How a file is read. Equal bytes of one kind give equal summaries, whatever the file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    TokenizerConfig,
    TokenizerJson,
    Config,
    VocabJson,
    MergesTxt,
    VocabTxt,
    SentencePiece,
    Template,
}

/// A file of any kind. Cheap to clone.
#[derive(Clone, Debug)]
pub enum Summary {
    TokenizerConfig(File<TokenizerConfig>),
    TokenizerJson(File<TokenizerJson>),
    Config(File<Config>),
    VocabJson(File<VocabJson>),
    MergesTxt(File<MergesTxt>),
    VocabTxt(File<VocabTxt>),
    SentencePiece(File<SentencePiece>),
    Template(File<Text>),
}

impl Kind {
    /// The kind of the file at this path within a tokenizer's folder, or `None` if it is not read.
    pub fn of(name: &str) -> Option<Self> {
        if let Some((names::ADDITIONAL_CHAT_TEMPLATES, template)) = name.split_once('/') {
            return template.strip_suffix(".jinja").filter(|stem| !stem.contains('/')).map(|_| Self::Template);
        }
        let known = KINDS.iter().find(|(known, _)| *known == name).map(|(_, kind)| *kind);
        known.or_else(|| names::SENTENCEPIECE.contains(&name).then_some(Self::SentencePiece))
    }

    /// The largest file of this kind that is read, in bytes.
    pub fn size_limit(self) -> u64 {
        match self {
            Self::TokenizerConfig | Self::Config => limits::CONFIG_BYTES,
            Self::Template => limits::TEMPLATE_BYTES,
            _ => limits::VOCABULARY_BYTES,
        }
    }

    /// Reads a file's `bytes`.
    pub fn summarize(self, bytes: &[u8]) -> Result<Summary, Exceeded> {
        self.summarize_among(bytes, &Twins::default())
    }

    /// As [`Self::summarize`], sharing what it can with earlier files.
    pub fn summarize_among(self, bytes: &[u8], twins: &Twins) -> Result<Summary, Exceeded> {
        if bytes.len() as u64 > self.size_limit() {
            return Err(Exceeded::FileSize { limit: self.size_limit() });
        }
        Ok(match self {
            Self::TokenizerConfig => Summary::TokenizerConfig(config_file(bytes, TokenizerConfig::new)?),
            Self::TokenizerJson => Summary::TokenizerJson(json_file(bytes, |it| TokenizerJson::new(it, twins))?),
            Self::Config => Summary::Config(config_file(bytes, Config::new)?),
            Self::VocabJson => Summary::VocabJson(json_file(bytes, |it| Ok(VocabJson::new(it, twins)))?),
            Self::MergesTxt => Summary::MergesTxt(text_file(bytes, |text| MergesTxt::new(text, twins))),
            Self::VocabTxt => Summary::VocabTxt(text_file(bytes, VocabTxt::new)),
            Self::Template => Summary::Template(text_file(bytes, Text::new)),
            Self::SentencePiece => Summary::SentencePiece(match SentencePiece::parse(bytes) {
                Ok(model) => File::Read(Arc::new(model)),
                Err(error) => File::Broken { damage: Arc::new(damage::of_model(bytes, error)), recovered: None },
            }),
        })
    }
}

fn config_file<T>(bytes: &[u8], summarize: fn(Document<'_>) -> T) -> Result<File<T>, Exceeded> {
    let limit = limits::CONFIG_VALUES;
    json_file(bytes, |document| {
        (document.root.weight() <= limit).then(|| summarize(document)).ok_or(Exceeded::JsonValues { limit })
    })
}

fn json_file<T>(bytes: &[u8], summarize: impl Fn(Document<'_>) -> Result<T, Exceeded>) -> Result<File<T>, Exceeded> {
    let read = |bytes: &[u8]| json::read(bytes, &summarize)?.map(Arc::new).map_err(json::Error::Limit);
    match read(bytes) {
        Ok(content) => Ok(File::Read(content)),
        Err(json::Error::Limit(limit)) => Err(limit),
        Err(json::Error::Syntax(_)) => {
            let damage = damage::of_json(bytes);
            let recovered = damage.recovered_text.as_ref().and_then(|text| read(text.as_bytes()).ok());
            Ok(File::Broken { damage: Arc::new(damage), recovered })
        }
    }
}

fn text_file<T>(bytes: &[u8], summarize: impl Fn(&str) -> T) -> File<T> {
    if let Ok(text) = str::from_utf8(bytes) {
        return File::Read(Arc::new(summarize(text)));
    }
    let damage = damage::of_text(bytes);
    let recovered = damage.recovered_text.as_ref().map(|text| Arc::new(summarize(text)));
    File::Broken { damage: Arc::new(damage), recovered }
}
