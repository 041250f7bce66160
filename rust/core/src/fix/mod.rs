//! Repairs. Rules propose a [`Fix`]; [`run`] applies each, checks it by scanning again, and writes the result.

mod draft;
mod edit;
mod patch;
mod plan;
mod run;
mod store;

pub use draft::Draft;
pub use edit::{Action, Edit, Fix, Safety};
pub use patch::Patch;
pub use plan::{Plan, Proposal, plan};
pub use run::{Mode, Repaired, run};
