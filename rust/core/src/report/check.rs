//! The identity of a rule, for what is reported under it.

/// A rule as the tables know it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Check {
    pub name: &'static str,
}
