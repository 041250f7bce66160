use super::finding;
use crate::rules::{Context, Report};

rule! {
    /// The chat template reaches for Python's internals.
    ///
    /// ## What it does
    /// Searches the syntax tree of every template in the folder, used or not, dead branches included. It reports
    /// attributes such as `__class__` and `gi_frame`, the `attr` filter, format strings that read private attributes,
    /// Jinja's `self`, `lipsum`, `cycler` and `joiner`, and tags that load other files. Comments and literal output
    /// are ignored. A name that is computed while rendering escapes it, so no finding does not mean safe.
    ///
    /// ## Why it is bad
    /// No chat format needs these, and they are the steps by which a template runs code. transformers renders in a
    /// sandbox, but other programs that read the same file have not always done so.
    ///
    /// ## Example
    /// ```jinja
    /// {% if false %}{{ messages.__class__ }}{% endif %}
    /// ```
    name: "template-python-internals",
    severity: Warning,
    needs: [Templates],
}

fn check(context: &Context, report: &mut Report) {
    for template in &context.templates.all {
        let reaches = &template.inspection.internals;
        let Some(first) = reaches.first() else { continue };
        let deeds = reaches.iter().map(|reach| reach.what.as_str()).collect::<Vec<_>>().join(" and ");
        let message = format!("the chat template {deeds}, which can lead to running code outside a sandbox");
        let found = finding(&template.stored, Some(first.offset), message);
        report.add(found.help("Remove it, and until then render this template only in a sandbox."));
    }
}
