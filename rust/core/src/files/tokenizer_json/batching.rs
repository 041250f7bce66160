//! The `truncation` and `padding` that a tokenizer.json was saved with.

use compact_str::CompactString;
use serde_json::Value;

use crate::tokenizer::Side;

#[derive(Debug)]
pub struct Truncation {
    pub side: Side,
    pub max_length: Option<i64>,
}

#[derive(Debug)]
pub struct Padding {
    pub side: Side,
    /// `None` pads to the longest text of a batch.
    pub fixed_length: Option<i64>,
    pub pad_token: Option<CompactString>,
}

impl Truncation {
    pub(super) fn parse(spelled: &Value) -> Option<Self> {
        Some(Self { side: side(spelled)?, max_length: spelled["max_length"].as_i64() })
    }
}

impl Padding {
    pub(super) fn parse(spelled: &Value) -> Option<Self> {
        Some(Self {
            side: side(spelled)?,
            fixed_length: spelled["strategy"]["Fixed"].as_i64(),
            pad_token: spelled["pad_token"].as_str().map(Into::into),
        })
    }
}

fn side(spelled: &Value) -> Option<Side> {
    spelled.is_object().then(|| if spelled["direction"] == "Left" { Side::Left } else { Side::Right })
}
