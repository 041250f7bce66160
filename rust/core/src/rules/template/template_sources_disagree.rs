use super::finding;
use crate::formats::json::Value;
use crate::report::fix::{Edit, Fix};
use crate::rules::{Context, Related, Report};
use crate::template::Store;

rule! {
    /// Two files hold different chat templates.
    ///
    /// ## What it does
    /// Compares chat_template.jinja, the `chat_template` key of tokenizer_config.json, chat_template.json and the key
    /// of processor_config.json. Line ends and a final newline do not count.
    ///
    /// ## Why it is bad
    /// Each reader takes a different one. The tokenizer prefers the file, while releases before 4.47 and tools that
    /// read only the config take the key, and a processor prefers chat_template.json. An edit to the wrong copy does
    /// nothing.
    ///
    /// ## Example
    /// A corrected `chat_template` in tokenizer_config.json, beside the old chat_template.jinja. Keep one, or make them
    /// equal.
    ///
    /// ## Fix safety
    /// The fix copies the tokenizer's template over the other. It is unsafe, as the other may be the one that was meant.
    name: "template-sources-disagree",
    severity: Warning,
    fix: Unsafe,
    needs: [Templates],
}

fn check(context: &Context, report: &mut Report) {
    let all = &context.templates.all;
    for copy in all {
        let (stored, Some(pointer)) = (&copy.stored, &copy.stored.pointer) else { continue };
        let Some(first) = all.iter().find(|other| other.stored.name == stored.name) else { continue };
        if first.hash == copy.hash || first.stored.file == stored.file {
            continue;
        }
        let readers = match (first.stored.store, stored.store) {
            (Store::Processor, _) => "which one a processor uses depends on the release",
            (_, Store::Processor) => "the tokenizer uses that one, and a processor may use this one",
            _ => "current releases use the file, and older ones and other tools use this key",
        };
        let message = format!("this chat template differs from the one in {}: {readers}", first.stored.file);
        let fix = Fix::unsafe_([Edit::set(stored.file, pointer.as_ref(), Value::String(first.stored.text.into()))]);
        let file = first.stored.file.to_owned().into();
        let other = Related { file, pointer: first.stored.pointer.clone(), label: "the other template" };
        let found = finding(stored, None, message).related(other);
        report.add(found.help("Delete the stale copy, or make the two equal.").fix(fix));
    }
}
