//! A loaded tokenizer, whoever loaded it.

mod loaded;
pub(crate) mod step;

pub use loaded::{
    Added, Backend, Extra, MergeList, Named, Origin, Pipeline, PythonBackend, ROLES, Side, Source, Step, Tokenizer,
    is_everyday,
};
