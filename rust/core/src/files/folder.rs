//! Everything that is known of one tokenizer's folder.

use std::sync::Arc;

use super::{
    Algorithm, Config, Damage, File, MergesTxt, SentencePiece, SentencePieceModel, Summary, Text, TokenizerConfig,
    TokenizerJson, VocabJson, VocabTxt, Vocabulary, names,
};
use crate::formats::json::Value;

#[derive(Clone, Debug, Default)]
pub struct Folder {
    /// The tokenizer's name in the scan. Some releases guess the model type from it.
    pub name: String,
    /// The name of every file in the folder, whether it was read or not, sorted.
    pub listing: Vec<String>,
    /// False when only tokenizer_config.json was looked at.
    pub complete: bool,
    pub tokenizer_config: File<TokenizerConfig>,
    pub tokenizer_json: File<TokenizerJson>,
    pub model_config: File<Config>,
    pub generation_config: File<Config>,
    pub special_tokens_map: File<Config>,
    pub added_tokens: File<Config>,
    pub vocab_json: File<VocabJson>,
    pub merges: File<MergesTxt>,
    pub vocab_txt: File<VocabTxt>,
    /// The SentencePiece files that exist, by name.
    pub sentencepiece: Vec<(String, File<SentencePiece>)>,
    pub chat_template_jinja: File<Text>,
    pub chat_template_json: File<Config>,
    /// By path, such as `additional_chat_templates/tool_use.jinja`.
    pub additional_chat_templates: Vec<(String, File<Text>)>,
    pub processor_config: File<Config>,
    pub preprocessor_config: File<Config>,
}

impl Folder {
    /// A folder whose files are all absent until they are inserted.
    pub fn new(name: impl Into<String>, mut listing: Vec<String>) -> Self {
        listing.sort_unstable();
        Self { name: name.into(), listing, complete: true, ..Self::default() }
    }

    /// A folder of which only tokenizer_config.json, once inserted, is seen.
    pub fn configs_only(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            tokenizer_json: File::Unseen,
            model_config: File::Unseen,
            generation_config: File::Unseen,
            special_tokens_map: File::Unseen,
            added_tokens: File::Unseen,
            vocab_json: File::Unseen,
            merges: File::Unseen,
            vocab_txt: File::Unseen,
            chat_template_jinja: File::Unseen,
            chat_template_json: File::Unseen,
            processor_config: File::Unseen,
            preprocessor_config: File::Unseen,
            ..Self::default()
        }
    }

    /// Adds or replaces the file `name`, whose summary is of the kind that `Kind::of(name)` gives.
    pub fn insert(&mut self, name: &str, summary: Summary) {
        if let Err(place) = self.listing.binary_search_by(|listed| listed.as_str().cmp(name)) {
            self.listing.insert(place, name.to_owned());
        }
        match summary {
            Summary::TokenizerConfig(file) => self.tokenizer_config = file,
            Summary::TokenizerJson(file) => self.tokenizer_json = file,
            Summary::VocabJson(file) => self.vocab_json = file,
            Summary::MergesTxt(file) => self.merges = file,
            Summary::VocabTxt(file) => self.vocab_txt = file,
            Summary::SentencePiece(file) => insert_named(&mut self.sentencepiece, name, file),
            Summary::Template(file) if name == names::CHAT_TEMPLATE_JINJA => self.chat_template_jinja = file,
            Summary::Template(file) => insert_named(&mut self.additional_chat_templates, name, file),
            Summary::Config(file) => match name {
                names::MODEL_CONFIG => self.model_config = file,
                names::GENERATION_CONFIG => self.generation_config = file,
                names::SPECIAL_TOKENS_MAP => self.special_tokens_map = file,
                names::ADDED_TOKENS => self.added_tokens = file,
                names::CHAT_TEMPLATE_JSON => self.chat_template_json = file,
                names::PROCESSOR_CONFIG => self.processor_config = file,
                names::PREPROCESSOR_CONFIG => self.preprocessor_config = file,
                _ => {}
            },
        }
    }

    /// Whether a file of this name is known to exist.
    pub fn has(&self, name: &str) -> bool {
        self.listing.binary_search_by(|listed| listed.as_str().cmp(name)).is_ok()
    }

    /// The name without its revision, which is no part of the id that a release sees.
    pub fn id(&self) -> &str {
        self.name.split('@').next().unwrap_or_default()
    }

    /// A key of tokenizer_config.json, as it was read or recovered.
    pub fn setting(&self, key: &str) -> Option<&Value> {
        self.tokenizer_config.content()?.get(key)
    }

    /// The token that the files give a role, whether or not any release gets as far as reading them.
    pub fn declared_token(&self, role: &str) -> Option<&str> {
        token_text(self.setting(role).or_else(|| self.special_tokens_map.content()?.get(role))?)
    }

    /// Whether any file is known to hold a chat template.
    pub fn has_chat_template(&self) -> bool {
        self.setting("chat_template").is_some_and(Value::is_truthy)
            || self.chat_template_jinja.exists()
            || self.chat_template_json.exists()
            || !self.additional_chat_templates.is_empty()
    }

    /// The SentencePiece file of this name.
    pub fn sentencepiece_file(&self, name: &str) -> File<SentencePiece> {
        match self.sentencepiece.iter().find(|(listed, _)| listed == name) {
            Some((_, file)) => file.clone(),
            None if self.complete && !self.has(name) => File::Absent,
            None => File::Unseen,
        }
    }

    /// The vocabulary that the files hold, whichever of them a release would load.
    pub fn base_vocabulary(&self) -> Option<(&Vocabulary, Option<Algorithm>)> {
        if let Some(file) = self.tokenizer_json.content().filter(|file| !file.vocabulary.is_empty()) {
            return Some((&file.vocabulary, file.algorithm));
        }
        let model = self.sentencepiece.iter().find_map(|(_, file)| file.content());
        let trained_as = model.and_then(|model| match model.model_type {
            SentencePieceModel::Bpe => Some(Algorithm::Bpe),
            SentencePieceModel::Unigram => Some(Algorithm::Unigram),
            SentencePieceModel::Word | SentencePieceModel::Char => None,
        });
        if let Some(file) = self.vocab_json.content() {
            return Some((&file.vocabulary, self.merges.exists().then_some(Algorithm::Bpe).or(trained_as)));
        }
        let from_lines = || Some((&*self.vocab_txt.content()?.vocabulary, Some(Algorithm::WordPiece)));
        model.map(|model| (&*model.vocabulary, trained_as)).or_else(from_lines)
    }

    /// The small JSON files other than tokenizer_config.json, by name.
    pub fn other_configs(&self) -> [(&'static str, &File<Config>); 7] {
        [
            (names::MODEL_CONFIG, &self.model_config),
            (names::GENERATION_CONFIG, &self.generation_config),
            (names::SPECIAL_TOKENS_MAP, &self.special_tokens_map),
            (names::ADDED_TOKENS, &self.added_tokens),
            (names::CHAT_TEMPLATE_JSON, &self.chat_template_json),
            (names::PROCESSOR_CONFIG, &self.processor_config),
            (names::PREPROCESSOR_CONFIG, &self.preprocessor_config),
        ]
    }

    /// Every small JSON file that was read or recovered, tokenizer_config.json first.
    pub fn configs(&self) -> impl Iterator<Item = (&'static str, &Config)> {
        let first = self.tokenizer_config.content().map(|file| (names::TOKENIZER_CONFIG, &file.config));
        first
            .into_iter()
            .chain(self.other_configs().into_iter().filter_map(|(name, file)| Some((name, &**file.content()?))))
    }

    /// Every broken file, by name.
    pub fn damaged(&self) -> impl Iterator<Item = (&str, &Arc<Damage>)> {
        [
            (names::TOKENIZER_CONFIG, self.tokenizer_config.damage()),
            (names::TOKENIZER_JSON, self.tokenizer_json.damage()),
            (names::VOCAB_JSON, self.vocab_json.damage()),
            (names::MERGES, self.merges.damage()),
            (names::VOCAB_TXT, self.vocab_txt.damage()),
            (names::CHAT_TEMPLATE_JINJA, self.chat_template_jinja.damage()),
        ]
        .into_iter()
        .chain(self.other_configs().map(|(name, file)| (name, file.damage())))
        .chain(self.sentencepiece.iter().map(|(name, file)| (name.as_str(), file.damage())))
        .chain(self.additional_chat_templates.iter().map(|(name, file)| (name.as_str(), file.damage())))
        .filter_map(|(name, damage)| Some((name, damage?)))
    }

    /// Every text file whose reader takes its damage for content, by name.
    pub fn misread(&self) -> impl Iterator<Item = (&str, &Arc<Damage>)> {
        let templates = self.additional_chat_templates.iter().map(|(name, file)| (name.as_str(), file));
        let templates = templates.chain([(names::CHAT_TEMPLATE_JINJA, &self.chat_template_jinja)]);
        [
            (names::MERGES, self.merges.read().map(|file| &file.unnoticed_damage)),
            (names::VOCAB_TXT, self.vocab_txt.read().map(|file| &file.unnoticed_damage)),
        ]
        .into_iter()
        .chain(templates.map(|(name, file)| (name, file.read().map(|file| &file.unnoticed_damage))))
        .filter_map(|(name, damage)| Some((name, damage?.as_ref()?)))
    }

    /// The text that a broken file's content was recovered from, with the file's own line numbers.
    /// Pointers into that file are located in this text.
    pub fn recovered_text(&self, name: &str) -> Option<&str> {
        self.damaged().find(|(damaged, _)| *damaged == name)?.1.recovered_text.as_deref()
    }
}

/// The text of a token that a config writes as a string or as an object.
pub fn token_text(token: &Value) -> Option<&str> {
    token.get("content").unwrap_or(token).as_str()
}

fn insert_named<T>(files: &mut Vec<(String, File<T>)>, name: &str, file: File<T>) {
    match files.binary_search_by(|(listed, _)| listed.as_str().cmp(name)) {
        Ok(place) => files[place].1 = file,
        Err(place) => files.insert(place, (name.to_owned(), file)),
    }
}
