//! What a scan tells its user: findings, their fixes and excerpts, and the rows of the tables.

mod check;
pub mod excerpt;
pub mod finding;
pub mod fix;
mod not_checked;
pub mod rows;
pub(crate) mod saved_secrets;

pub use check::Check;
pub use not_checked::{NotChecked, Reason};
