//! What `AutoTokenizer` learns from config.json, and when reading it raises.

use super::attempt::{Attempt, Place};
use super::data::ModelType;
use super::{Cause, CauseKind, Verdict, model_config};
use crate::files::names::MODEL_CONFIG;
use crate::json::Value;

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
        let declared = root.and_then(|root| model_config::model_type(root, attempt.release));
        let has_type = root.is_some_and(|root| root.get("model_type").is_some());
        let may_guess = !has_type && (root.is_some() || !attempt.behaviour.needs_model_config);
        let name = if may_guess { type_in_path(attempt) } else { declared };
        let built_in = name.and_then(|name| attempt.data.model_types.get(name));
        let needs_code =
            !(has_type && built_in.is_some()) && root.is_some_and(|root| root.at("/auto_map/AutoConfig").is_some());
        if needs_code && !attempt.has_backends() {
            let place = Place::pointer(MODEL_CONFIG, "/auto_map/AutoConfig");
            let reason = "no tokenizer class is named, and config.json can only be read with the repository's own code";
            attempt.note(Verdict::RemoteCode, CauseKind::RemoteCode, place, reason);
        }
        let built_in = built_in.filter(|_| !needs_code && root.is_none_or(|root| builds(attempt, root, name)));
        if let Some(root) = root.filter(|_| built_in.is_none() && attempt.has_backends()) {
            refuse(attempt, model_config::validate(root, None, attempt.release));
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
            return attempt.data.model_types.get(self.root?.at("/encoder/model_type")?.as_str()?)?.class;
        }
        built_in.class
    }

    pub fn has_built_in_tokenizer(&self) -> bool {
        self.built_in.is_some_and(|built_in| built_in.mapped)
    }
}

fn type_in_path(attempt: &Attempt) -> Option<&'static str> {
    let mut types = attempt.data.model_types.keys().copied();
    attempt.behaviour.guesses_type_from_path.then(|| types.find(|name| attempt.folder.name.contains(name)))?
}

/// Whether the release goes on with the type's own config class, and not with the bare one.
fn builds(attempt: &mut Attempt, root: &Value, model_type: Option<&str>) -> bool {
    let faults = model_config::validate(root, model_type, attempt.release);
    let swallowed = faults.first().is_some_and(|first| {
        attempt.has_backends() && (attempt.behaviour.swallows_config_errors || first.is_value_error())
    });
    if !swallowed {
        refuse(attempt, faults);
    }
    !swallowed
}

fn refuse(attempt: &mut Attempt, faults: Vec<model_config::Invalid>) {
    for fault in faults {
        let place = Place::pointer(MODEL_CONFIG, &fault.pointer);
        let cause = place.cause(Verdict::Fails, CauseKind::InvalidModelConfig, &fault.message);
        attempt.add(Cause { invalid: Some(Box::new(fault)), ..cause });
    }
}
