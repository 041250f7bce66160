use super::{accidents, finding, severity};
use crate::rules::{Context, Report};
use crate::template::{FailureKind, Probe};

rule! {
    /// The chat template uses a filter, test or function that transformers does not provide.
    ///
    /// ## What it does
    /// Compares each name in the template, dead branches included, with Jinja2's and those that the release adds.
    ///
    /// ## Why it is bad
    /// The template raises when it gets there. Templates written for other runtimes often use `fromjson` in the branch
    /// for tool calls, so plain chat works and hides the fault. It is an error where plain chat raises, and a warning
    /// otherwise.
    ///
    /// ## Example
    /// ```jinja
    /// {% for name, value in (call.arguments | fromjson).items() %}
    /// ```
    /// Nothing parses JSON in a template. Expect a dict, as transformers passes.
    name: "template-unknown-name",
    severity: Error,
    needs: [Templates],
}

fn check(context: &Context, report: &mut Report) {
    for (template, usage) in context.templates.uses() {
        let inspection = &template.inspection;
        let clock = inspection.clock.iter().filter(|_| !usage.outcome.loader.templates().has_clock);
        let is_broken = usage.review.broken.as_ref().is_some_and(|failure| failure.kind == FailureKind::UnknownName);
        for name in inspection.unknown_names.iter().chain(clock) {
            let bare = name.name();
            let reached = accidents(usage, FailureKind::UnknownName)
                .find(|(_, failure)| failure.reason.split(' ').any(|word| word == bare))
                .map(|(probe, _)| *probe);
            let when = match reached {
                _ if is_broken => "every use".to_owned(),
                Some(probe) => probe.description().to_owned(),
                None => "any conversation that gets there".to_owned(),
            };
            let message = format!("the chat template raises on {when}: transformers has no {}", name.what);
            let found = finding(&template.stored, Some(name.offset), message).about(name.what.clone());
            let is_ordinary = is_broken || reached.is_some_and(Probe::is_ordinary);
            report.add(found.help(help(bare)).severity(severity(usage, is_ordinary)).on(usage.outcome.loader));
        }
    }
}

fn help(name: &str) -> &'static str {
    match name {
        "fromjson" | "from_json" => "Nothing parses JSON in a template: expect a dict, or print the text as it is.",
        "strftime_now" => "Use it only `if strftime_now is defined`, or require a newer release.",
        "split" | "strip" | "startswith" | "endswith" => "Call it as a method of the string, as in `text.split(',')`.",
        "len" => "Use the `length` filter.",
        "str" => "Use the `string` filter.",
        _ => "Correct its spelling, or use one of Jinja2's built-in filters, tests or functions.",
    }
}
