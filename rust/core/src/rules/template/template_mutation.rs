use super::{accidents, finding, severity};
use crate::rules::{Context, Report};
use crate::template::FailureKind;

rule! {
    /// The chat template changes a list or a dict, which the sandbox forbids.
    ///
    /// ## What it does
    /// Finds calls of `append`, `update`, `pop` and their like, dead branches included, and `set` on an attribute of
    /// anything but a namespace.
    ///
    /// ## Why it is bad
    /// transformers renders in Jinja2's immutable sandbox, which raises at such a call. It is an error where plain
    /// chat gets there, and a warning otherwise.
    ///
    /// ## Example
    /// ```jinja
    /// {% set seen = [] %}{{ seen.append(message) }}
    /// ```
    /// Build a new list in a namespace: `{% set ns.seen = ns.seen + [message] %}`.
    name: "template-mutation",
    severity: Error,
    needs: [Templates],
}

const HELP: &str = "Build a new value in a namespace, as in `{% set ns.items = ns.items + [item] %}`.";

fn check(context: &Context, report: &mut Report) {
    for (template, usage) in context.templates.uses() {
        let (message, offset, is_ordinary) = if let Some((probe, failure)) =
            accidents(usage, FailureKind::Mutation).next()
        {
            let message = format!("the chat template raises on {}: {failure}", probe.description());
            (message, failure.offset, probe.is_ordinary())
        } else if let Some(call) = template.inspection.mutations.first() {
            let message = format!(
                "the chat template raises on any conversation that gets to its call of `{}`, which the sandbox forbids",
                call.what
            );
            (message, Some(call.offset), false)
        } else {
            continue;
        };
        let found = finding(&template.stored, offset, message).help(HELP);
        report.add(found.severity(severity(usage, is_ordinary)).on(usage.outcome.loader));
    }
}
