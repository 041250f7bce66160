//! What a scan tells its user: findings, their fixes and excerpts, and the rows of the tables.

pub(crate) mod excerpt;
pub mod finding;
pub mod fix;
pub mod rows;
pub(crate) mod saved_secrets;
