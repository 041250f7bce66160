//! How the loading code of the releases differs. What their classes build is captured data instead.

#[derive(Debug, Clone, Copy)]
pub struct Behaviour {
    pub generation: Generation,
    /// With no `model_type`, it looks for a model's name in the path.
    pub guesses_type_from_path: bool,
    /// With no class named, a missing config.json raises before the path is searched.
    pub needs_model_config: bool,
    /// Any error from `AutoConfig` falls back to a bare config, not only `ValueError` and `OSError`.
    pub swallows_config_errors: bool,
    /// What happens when the named class is not the model type's.
    pub mismatch: Mismatch,
    /// config.json's `tokenizer_class` and `model_name` count in a mismatch too.
    pub mismatch_reads_model_config: bool,
    /// The Llama class gives way to the generic one if tokenizer.json mentions `ByteLevel`.
    pub guards_byte_level: bool,
    /// It indexes the `AutoTokenizer` entry of an `auto_map` even when the code is not trusted.
    pub indexes_auto_map: bool,
    /// Without tokenizer.json, one of these takes the place of any class's vocabulary file.
    pub stand_in_vocabularies: &'static [&'static str],
    pub saved_paths: SavedPaths,
    /// It knows `extra_special_tokens`.
    pub reads_extra_special_tokens: bool,
    /// When `additional_special_tokens` counts although `extra_special_tokens` is there too.
    pub both_token_lists: BothTokenLists,
    /// Its `tokenizers` library reads merges written as pairs.
    pub reads_merge_pairs: bool,
    /// Its `tokenizers` library takes a BPE `dropout` of zero for none.
    pub accepts_zero_dropout: bool,
    /// A class that rebuilds the pipeline has the library check the file's vocabulary and merges first.
    pub rebuilding_checks_whole_file: bool,
    /// `add_bos_token` with no `bos_token` raises, and is not just dropped.
    pub flag_without_token_raises: bool,
    /// The generic class takes its `unk_token` from a SentencePiece model, as it does BOS and EOS.
    pub names_unknown_piece: bool,
    /// A `RuntimeError` in a class's constructor makes the load return `False`.
    pub hides_runtime_errors: bool,
    /// `clean_up_tokenization_spaces` is ignored for BPE models.
    pub skips_clean_up_for_bpe: bool,
    /// It copies `model_input_names` while loading, so a null raises then and not when encoding.
    pub copies_input_names: bool,
    /// The class that adds its special tokens once more at the end, which clears their flags.
    pub clears_special_flags: Option<&'static str>,
    /// The class that also hands `add_prefix_space` to the steps inside a sequence.
    pub spreads_prefix_space: Option<&'static str>,
    pub mistral_regex: Option<MistralRegex>,
    pub templates: Templates,
}

/// How it finds and renders chat templates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Templates {
    /// It reads chat_template.jinja and additional_chat_templates/.
    pub reads_files: bool,
    /// Templates may use `break` and `continue`.
    pub has_loop_controls: bool,
    /// Templates may call `strftime_now`.
    pub has_clock: bool,
    /// Templates see the list `additional_special_tokens`, and no token that is an empty string.
    pub passes_token_list: bool,
    /// A message's fields are removed where they are `None`.
    pub drops_null_fields: bool,
    /// `namespace` refuses names that start with `_`, and `dict` has no attribute but `fromkeys`.
    pub restricts_globals: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Generation {
    /// Fast and slow classes. The named class wins, and a fast class loads tokenizer.json whole.
    FastAndSlow,
    /// One class per model. config.json is always read, and most classes rebuild the pipeline.
    Backends,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mismatch {
    NamedClass,
    /// The generic class, and the named one if that raises.
    GenericFirst {
        /// A model type with no class of its own also counts as a mismatch.
        for_unmapped_types: bool,
    },
    /// The model type's class if that is generic or on the override list, and otherwise the named one.
    OverrideList,
}

/// What a file path saved in tokenizer_config.json does to the real file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SavedPaths {
    Override,
    OverrideUnlessNull,
    Ignored,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BothTokenLists {
    Always,
    /// When `extra_special_tokens` is a dict.
    BesideDict,
    Never,
    /// When `extra_special_tokens` is empty or a dict.
    BesideEmptyOrDict,
}

/// Which vocabularies of over 100,000 tokens it takes for Mistral's, by config.json's `transformers_version`.
#[derive(Debug, Clone, Copy)]
pub struct MistralRegex {
    /// Below this version, the model type decides.
    pub type_decides_below: [u32; 3],
    /// From this version on, none is.
    pub never_from: [u32; 3],
    /// The model type also decides when there is no version.
    pub type_decides_without_version: bool,
    /// A saved `fix_mistral_regex` makes the load raise.
    pub saved_flag_raises: bool,
}

pub(super) const V4_44: Behaviour = Behaviour {
    generation: Generation::FastAndSlow,
    guesses_type_from_path: true,
    needs_model_config: true,
    swallows_config_errors: false,
    mismatch: Mismatch::NamedClass,
    mismatch_reads_model_config: false,
    guards_byte_level: false,
    indexes_auto_map: false,
    stand_in_vocabularies: &[],
    saved_paths: SavedPaths::Override,
    reads_extra_special_tokens: false,
    both_token_lists: BothTokenLists::Always,
    reads_merge_pairs: false,
    accepts_zero_dropout: false,
    rebuilding_checks_whole_file: true,
    flag_without_token_raises: true,
    hides_runtime_errors: false,
    names_unknown_piece: false,
    skips_clean_up_for_bpe: false,
    copies_input_names: false,
    clears_special_flags: None,
    spreads_prefix_space: Some("BloomTokenizerFast"),
    mistral_regex: None,
    templates: Templates {
        reads_files: false,
        has_loop_controls: false,
        has_clock: false,
        passes_token_list: true,
        drops_null_fields: false,
        restricts_globals: false,
    },
};

const FIRST_MISTRAL_REGEX: MistralRegex = MistralRegex {
    type_decides_below: [4, 57, 3],
    never_from: [5, 0, 0],
    type_decides_without_version: false,
    saved_flag_raises: false,
};

pub(super) const V4_57: Behaviour = Behaviour {
    needs_model_config: false,
    indexes_auto_map: true,
    stand_in_vocabularies: &["tekken.json", "tokenizer.model"],
    reads_extra_special_tokens: true,
    reads_merge_pairs: true,
    accepts_zero_dropout: true,
    hides_runtime_errors: true,
    mistral_regex: Some(FIRST_MISTRAL_REGEX),
    templates: Templates { reads_files: true, has_loop_controls: true, has_clock: true, ..V4_44.templates },
    ..V4_44
};

pub(super) const V5_0: Behaviour = Behaviour {
    generation: Generation::Backends,
    clears_special_flags: Some("Qwen2Tokenizer"),
    spreads_prefix_space: None,
    swallows_config_errors: true,
    hides_runtime_errors: false,
    mismatch: Mismatch::GenericFirst { for_unmapped_types: true },
    saved_paths: SavedPaths::OverrideUnlessNull,
    both_token_lists: BothTokenLists::BesideDict,
    mistral_regex: Some(MistralRegex { never_from: [4, 57, 4], saved_flag_raises: true, ..FIRST_MISTRAL_REGEX }),
    templates: Templates { passes_token_list: false, ..V4_57.templates },
    ..V4_57
};

pub(super) const V5_3: Behaviour = Behaviour {
    guesses_type_from_path: false,
    mismatch: Mismatch::GenericFirst { for_unmapped_types: false },
    stand_in_vocabularies: &["tekken.json", "tokenizer.model", "tiktoken.model"],
    both_token_lists: BothTokenLists::Never,
    flag_without_token_raises: false,
    names_unknown_piece: true,
    ..V5_0
};

pub(super) const V5_8: Behaviour = Behaviour {
    swallows_config_errors: false,
    mismatch: Mismatch::OverrideList,
    rebuilding_checks_whole_file: false,
    skips_clean_up_for_bpe: true,
    mistral_regex: Some(MistralRegex { type_decides_below: [5, 0, 0], ..FIRST_MISTRAL_REGEX }),
    ..V5_3
};

pub(super) const V5_15: Behaviour =
    Behaviour { mismatch_reads_model_config: true, saved_paths: SavedPaths::Ignored, ..V5_8 };

pub(super) const V5_27: Behaviour = Behaviour {
    guards_byte_level: true,
    both_token_lists: BothTokenLists::BesideEmptyOrDict,
    copies_input_names: true,
    mistral_regex: Some(MistralRegex {
        type_decides_below: [5, 0, 0],
        type_decides_without_version: true,
        ..FIRST_MISTRAL_REGEX
    }),
    templates: Templates { drops_null_fields: true, restricts_globals: true, ..V5_15.templates },
    ..V5_15
};
