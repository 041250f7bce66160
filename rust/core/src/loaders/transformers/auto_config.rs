//! What `AutoTokenizer` learns from config.json, and when reading it raises.

use super::attempt::{Attempt, Place};
use super::captured::classes::ModelType;
use super::model_config;
use crate::files::names::MODEL_CONFIG;
use crate::formats::json::Value;
use crate::loaders::{Fault, Verdict};

#[derive(Default)]
pub(super) struct AutoConfig<'a> {
    pub root: Option<&'a Value>,
    /// What the config object reports, known to the release or not.
    pub model_type: Option<&'a str>,
    /// Absent for the bare config that v5 falls back to.
    pub built_in: Option<&'static ModelType>,
}

impl<'a> AutoConfig<'a> {
    pub fn read(attempt: &mut Attempt<'a>) -> Self {
        let file = &attempt.folder.model_config;
        let root = attempt.open(MODEL_CONFIG, file).map(|config| &config.root);
        let root = root.filter(|root| attempt.expect_object(MODEL_CONFIG, root));
        if root.is_none() && !file.is_absent() {
            return Self::default();
        }
        let declared = root.and_then(|root| model_config::model_type(root, attempt.facts));
        let has_type = root.is_some_and(|root| root.get("model_type").is_some());
        let may_guess = !has_type && (root.is_some() || !attempt.facts.needs_model_config());
        let name = if may_guess { type_in_path(attempt) } else { declared };
        let built_in = name.and_then(|name| attempt.facts.model_type(name));
        let needs_code =
            !(has_type && built_in.is_some()) && root.is_some_and(|root| root.at("/auto_map/AutoConfig").is_some());
        if needs_code && !attempt.has_backends() {
            let place = Place::pointer(MODEL_CONFIG, "/auto_map/AutoConfig");
            attempt.note(Verdict::RemoteCode, place, Fault::ConfigNeedsCode);
        }
        let built_in = built_in.filter(|_| !needs_code && root.is_none_or(|root| builds(attempt, root, name)));
        if let Some(root) = root.filter(|_| built_in.is_none() && attempt.has_backends()) {
            refuse(attempt, model_config::validate(root, None, attempt.facts));
        }
        let guessed = built_in.and_then(|built_in| built_in.own_type.or(name));
        Self { root, model_type: if has_type { declared } else { guessed }, built_in }
    }

    pub fn get(&self, key: &str) -> Option<&'a Value> {
        self.root?.get(key)
    }

    /// The config's `tokenizer_class`, which some model types have by default.
    pub fn tokenizer_class(&self) -> Option<&'a str> {
        self.get("tokenizer_class").map_or_else(|| self.built_in?.default_class, Value::as_str)
    }

    /// The class of the model type, or of its encoder's.
    pub fn class_of_type(&self, attempt: &Attempt) -> Option<&'static str> {
        let built_in = self.built_in?;
        if built_in.wraps_encoder {
            return attempt.facts.model_type(self.root?.at("/encoder/model_type")?.as_str()?)?.class;
        }
        built_in.class
    }

    pub fn has_built_in_tokenizer(&self) -> bool {
        self.built_in.is_some_and(|built_in| built_in.mapped)
    }
}

fn type_in_path(attempt: &Attempt) -> Option<&'static str> {
    // The search is slow enough to show in a scan of configs, so the switch comes first.
    if !attempt.facts.guesses_type_from_path() {
        return None;
    }
    let found = attempt.facts.model_types_in(&attempt.folder.name);
    let length = found.iter().map(|name| name.len()).max()?;
    let longest: Vec<_> = found.into_iter().filter(|name| name.len() == length).collect();
    match longest[..] {
        [only] => Some(only),
        _ => attempt.facts.types_in_path().split(' ').find(|name| longest.contains(name)),
    }
}

/// Whether the release goes on with the type's own config class, and not with the bare one.
fn builds(attempt: &mut Attempt, root: &Value, model_type: Option<&str>) -> bool {
    let faults = model_config::validate(root, model_type, attempt.facts);
    let swallowed = faults.first().is_some_and(|first| {
        attempt.has_backends() && (first.is_value_error() || attempt.facts.swallows_config_errors())
    });
    if !swallowed {
        refuse(attempt, faults);
    }
    !swallowed
}

fn refuse(attempt: &mut Attempt, faults: Vec<model_config::Invalid>) {
    for model_config::Invalid { pointer, fault, .. } in faults {
        attempt.fail(Place::pointer(MODEL_CONFIG, pointer), Fault::ModelConfig(Box::new(fault)));
    }
}
