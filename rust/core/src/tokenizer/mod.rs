//! A loaded tokenizer, whoever loaded it.

pub mod bytes;
mod digest;
pub mod encoder;
mod loaded;
mod scores;
pub mod steps;

pub(crate) use digest::digest;
pub use loaded::{
    Added, Backend, Extra, Matching, MergeList, Named, Origin, Pipeline, PythonBackend, ROLES, Side, Source, Tokenizer,
    is_everyday,
};
pub use scores::Rounding;
