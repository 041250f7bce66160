//! The ways in which loaders differ about chat templates.

/// How a loader finds and renders chat templates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Templates {
    /// It reads chat_template.jinja and additional_chat_templates/.
    pub reads_files: bool,
    /// Templates may use `break` and `continue`.
    pub has_loop_controls: bool,
    /// Templates may call `strftime_now`.
    pub has_clock: bool,
    /// Templates see the list `additional_special_tokens`, and no token that is an empty string.
    pub passes_token_list: bool,
    /// A message's fields are removed where they are `None`.
    pub drops_null_fields: bool,
    /// `namespace` refuses names that start with `_`, and `dict` has no attribute but `fromkeys`.
    pub restricts_globals: bool,
}
