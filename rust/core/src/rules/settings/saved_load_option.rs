use super::settings;
use crate::files::names::TOKENIZER_CONFIG;
use crate::report::fix::{Edit, Fix};
use crate::rules::{Context, Finding, Report};

rule! {
    /// An argument of `from_pretrained` was saved with the tokenizer.
    ///
    /// ## What it does
    /// Reports keys such as `is_local`, `local_files_only`, `use_fast` and `trust_remote_code`. `save_pretrained`
    /// writes back whatever arguments the tokenizer was loaded with.
    ///
    /// ## Why it is bad
    /// It does no harm, as the next load takes these from its own arguments. But it looks like a setting: a saved
    /// `trust_remote_code: true` trusts nothing, and a saved `use_fast: false` picks no slow class.
    ///
    /// ## Example
    /// ```json
    /// "is_local": false,
    /// "local_files_only": false
    /// ```
    /// Delete the keys.
    ///
    /// ## Fix safety
    /// Safe: the key is deleted, and nothing reads it.
    name: "saved-load-option",
    severity: Info,
    fix: Safe,
    needs: [Content(TOKENIZER_CONFIG)],
}

fn check(context: &Context, report: &mut Report) {
    for (key, _) in settings(context).filter(|(key, _)| is_load_option(key)) {
        let pointer = format!("/{key}");
        report.add(
            Finding::new(TOKENIZER_CONFIG, format!("`{key}` is a load option, saved by accident. It has no effect"))
                .help("Delete the key.")
                .fix(Fix::safe([Edit::remove(TOKENIZER_CONFIG, &pointer)]))
                .at(pointer),
        );
    }
}

fn is_load_option(key: &str) -> bool {
    matches!(
        key,
        "is_local"
            | "local_files_only"
            | "use_fast"
            | "trust_remote_code"
            | "cache_dir"
            | "force_download"
            | "resume_download"
            | "revision"
            | "device_map"
            | "torch_dtype"
            | "low_cpu_mem_usage"
    )
}
