//! Repairs: what a rule proposes, and the fixer that applies and checks it.

mod edit;

pub use edit::{Action, Edit, Fix, Safety};
