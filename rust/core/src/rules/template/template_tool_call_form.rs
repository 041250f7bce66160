use super::finding;
use crate::rules::{Context, Report, Severity};
use crate::template::Mishap;

rule! {
    /// The chat template renders tool calls, but not in a form that callers commonly pass.
    ///
    /// ## What it does
    /// Renders a tool call whose `content` is `None`, as OpenAI-style clients send it, and one whose `arguments` are a
    /// dict, as transformers documents.
    ///
    /// ## Why it is bad
    /// The template raises, prints "None", or loses the call. The caller can work around that, so it is only worth
    /// knowing. It is a warning where an upgrade breaks a call that worked: from 5.23 on, fields that are `None` are
    /// removed, so `message.content is none` is no longer true.
    ///
    /// ## Example
    /// ```jinja
    /// {% if message.content is none %}{{ message.tool_calls | tojson }}{% else %}{{ '>' + message.content }}{% endif %}
    /// ```
    /// Test `message.tool_calls` instead, and print `message.content or ''`.
    name: "template-tool-call-form",
    severity: Info,
    needs: [Templates],
}

fn check(context: &Context, report: &mut Report) {
    for (template, usage) in context.templates.tool_chats() {
        let (review, release) = (&usage.review, usage.outcome.loader);
        if let Some(failure) = &review.needs_text_arguments {
            let message = format!("the chat template raises on a tool call whose `arguments` are a dict: {failure}");
            let found = finding(&template.stored, failure.offset, message).about("arguments");
            report.add(found.help("Print `arguments if arguments is string else arguments | tojson`.").on(release));
        }
        let drops_null = release.templates().drops_null_fields;
        let Some(mishap) = (if drops_null { &review.on_absent_content } else { &review.on_null_content }) else {
            continue;
        };
        let effect = match mishap {
            Mishap::Raises(_) => "raises on",
            Mishap::PrintsNone => "prints \"None\" for",
            Mishap::LosesCall => "silently drops",
        };
        // Releases that raise in different places still share one finding.
        let mut raised = [&review.on_null_content, &review.on_absent_content].into_iter().flatten();
        let offset = raised.find_map(|mishap| if let Mishap::Raises(failure) = mishap { failure.offset } else { None });
        let (cause, severity) = if review.on_null_content.is_none() {
            (", since this release removes the field; earlier ones render it", Severity::Warning)
        } else {
            ("", Severity::Info)
        };
        let message = format!("the chat template {effect} a tool call whose `content` is None{cause}");
        let found = finding(&template.stored, offset, message).about("content").severity(severity);
        report.add(found.help("Test `not message.content`, and print `message.content or ''`.").on(release));
    }
}
