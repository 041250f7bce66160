//! What `scripts/capture_release.py` measured of a release: its names, and what each class builds from which files.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde::Deserialize;

use super::{Side, Step};

type Name = &'static str;

#[derive(Debug, Deserialize)]
#[serde(bound = "'de: 'static")]
pub(super) struct ReleaseData {
    /// The class that loads tokenizer.json as it is.
    pub generic: Name,
    /// The class that a name in a config stands for.
    pub class_names: HashMap<Name, Name>,
    /// In the order in which a path is searched for them.
    pub model_types: IndexMap<Name, ModelType, foldhash::fast::RandomState>,
    /// The class name that is compared with a named class, by model type.
    pub registered: HashMap<Name, Name>,
    /// Model types whose class overrules the named one.
    pub override_types: HashSet<Name>,
    /// Repositories that always get the generic class. A pattern may end in `*`.
    pub generic_repos: Vec<Name>,
    /// The methods of every class.
    pub methods: HashSet<Name>,
    pub mistral_split: serde_json::Value,
    pub classes: HashMap<Name, Class>,
    pub tables: Vec<Table>,
    pub rows: Vec<Row>,
    pub steps: Vec<StepRecipe>,
    pub vocabularies: Vec<Splice>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, bound = "'de: 'static")]
pub(super) struct ModelType {
    /// Whether the release counts the type as having a built-in tokenizer.
    pub mapped: bool,
    pub class: Option<Name>,
    /// The `tokenizer_class` that its config has unless config.json says otherwise.
    pub default_class: Option<Name>,
    /// The type of its `encoder` picks the class.
    pub wraps_encoder: bool,
    /// The type that its config reports, if it is an alias.
    pub own_type: Option<Name>,
}

#[derive(Debug, Deserialize)]
#[serde(bound = "'de: 'static")]
pub(super) struct Class {
    /// Whether the `tokenizers` library does its work.
    pub fast: bool,
    /// Its vocabulary files, by argument.
    pub files: IndexMap<Name, Name>,
    /// An index into `tables`, by the files that it is given.
    pub routes: HashMap<Name, usize>,
    pub methods: Vec<Name>,
    /// Absent if the class could not be loaded at all.
    pub defaults: Option<Defaults>,
}

#[derive(Debug, Deserialize)]
#[serde(bound = "'de: 'static")]
pub(super) struct Defaults {
    pub tokens: HashMap<Name, String>,
    /// The flags that it sets on a token given as a string.
    pub token_flags: HashMap<Name, Vec<Name>>,
    /// The roles for which a null raises.
    pub required_tokens: Vec<Name>,
    /// The roles whose token it cannot append.
    pub tokens_in_vocabulary: Vec<Name>,
    pub extra_tokens: Vec<Name>,
    /// The extra tokens when the config lists some, with a marker in their place.
    pub extra_tokens_with_own: Vec<Name>,
    /// `extra_ids` says how many `<extra_id_N>` tokens it adds.
    pub counts_extra_ids: bool,
    pub padding_side: Side,
    pub truncation_side: Side,
    pub takes_file_padding_side: bool,
    pub takes_file_pad_token: bool,
    pub input_names: Vec<Name>,
    pub cleans_up_spaces: bool,
    /// It takes only some parts of tokenizer.json.
    pub rebuilds: bool,
    /// Any `add_prefix_space` but null acts as `from_slow`.
    pub prefix_space_converts: bool,
    pub takes_plain_text: bool,
}

/// One row for every combination of the inputs' states, the last input changing fastest.
#[derive(Debug, Deserialize)]
#[serde(bound = "'de: 'static")]
pub(super) struct Table {
    pub inputs: Vec<Input>,
    /// The states of inputs that raise whatever the others are.
    pub refused: IndexMap<Name, Vec<Name>>,
    pub rows: Vec<usize>,
}

/// A setting, or a trait of a file such as `json:normalizer`.
#[derive(Debug, Deserialize)]
#[serde(bound = "'de: 'static")]
pub(super) struct Input {
    pub name: Name,
    /// Groups of states with one effect. Any other state acts as if the input were absent.
    pub states: Vec<Vec<Name>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", bound = "'de: 'static")]
pub(super) enum Row {
    Raises,
    NeedsPackage,
    ReturnsFalse,
    /// It loads with no vocabulary but its special tokens.
    Hollow,
    Python {
        digest: Name,
        vocabulary: Option<usize>,
    },
    Pipeline(Recipe),
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub(super) struct Recipe {
    /// Indexes into `steps`: normalizer, pre-tokenizer, model, post-processor, decoder.
    pub steps: [usize; 5],
    pub merges: MergeRecipe,
    /// An index into `vocabularies`. Absent if the vocabulary is no simple copy of a file.
    pub vocabulary: Option<usize>,
    /// Whether it makes added tokens of these kinds of SentencePiece piece.
    #[serde(default)]
    pub control_pieces: bool,
    #[serde(default)]
    pub user_pieces: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MergeRecipe {
    None,
    /// In the file's order, which for a SentencePiece model is that of the ids.
    Listed,
    ByScore,
    ButFirst,
    ButLast,
    ButEnds,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StepRecipe {
    /// The class's own step. `<@name>` stands for a token or a setting, and `<#>token` for a token's id.
    Own(Step),
    /// The file's step, with these options overwritten where it has them.
    File(serde_json::Map<String, serde_json::Value>),
}

/// A file's vocabulary without its first `skip` tokens, between tokens of the class's own.
#[derive(Debug, Deserialize)]
#[serde(bound = "'de: 'static")]
pub(super) struct Splice {
    /// The file's argument.
    pub file: Name,
    #[serde(default)]
    pub skip: usize,
    #[serde(default)]
    pub before: Vec<String>,
    #[serde(default)]
    pub after: Vec<String>,
}

impl ReleaseData {
    pub fn class_named(&self, name: &str) -> Option<Name> {
        self.class_names.get(name).copied()
    }

    pub fn row(&self, table: &Table, state_of: impl Fn(&str) -> Option<&'static str>) -> &Row {
        let index = table.inputs.iter().fold(0, |index, input| {
            let state = state_of(input.name);
            let group = state.and_then(|state| input.states.iter().position(|group| group.contains(&state)));
            index * (input.states.len() + 1) + group.map_or(0, |group| group + 1)
        });
        &self.rows[table.rows[index]]
    }
}
