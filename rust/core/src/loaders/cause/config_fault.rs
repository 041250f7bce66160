//! Why a config class of transformers refuses config.json.

use compact_str::CompactString;
use serde::Deserialize;

use crate::formats::json::Value;

type Key = &'static str;
type Text = CompactString;

#[derive(Debug, Clone, PartialEq)]
pub enum ConfigFault {
    /// `respelled` is the same value as a type that is accepted.
    WrongType {
        key: Text,
        value: Value,
        accepts: &'static [Shape],
        respelled: Option<Value>,
    },
    OutOfBounds {
        key: Text,
        value: Value,
        bound: Bound,
    },
    ReadOnly {
        key: Text,
    },
    /// The class declares the wrong type for the key, so it refuses its own default and the usual values.
    DefaultRefused {
        key: Key,
    },
    LabelsNotAnObject,
    LabelIdNotANumber,
    UnknownProblemType,
    SingleLabel,
    AutoMapNotAnObject {
        found: &'static str,
    },
    NullQuantization,
    NestedMissing {
        key: Key,
    },
    NestedTypeUnknown {
        key: Key,
        model_type: Option<Text>,
    },
    NotAMultiple {
        whole: (Key, i64),
        part: (Key, i64),
    },
    UnknownLayer {
        key: Key,
        name: Text,
    },
    LayerCount {
        key: Key,
        length: usize,
        count: (Key, i64),
    },
    Rope {
        key: Key,
        kind: Option<Text>,
        fault: RopeFault,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum RopeFault {
    RefusedByModelType,
    RefusedByBareConfig,
    Lacks(Vec<Key>),
    Null(Key),
    TakesOnly(&'static [Key]),
}

/// A kind of JSON value that a strictly typed key accepts.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Any,
    Null,
    Bool,
    Int,
    Float,
    Str,
    List(Vec<Shape>),
    Dict(Vec<Shape>),
    Exactly(serde_json::Value),
}

#[derive(Debug, Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    NonNegative,
    NonZero,
    AtMostOne,
}

impl ConfigFault {
    pub const PROBLEM_TYPES: [&str; 3] = ["regression", "single_label_classification", "multi_label_classification"];
}
