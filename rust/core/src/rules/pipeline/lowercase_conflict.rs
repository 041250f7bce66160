use crate::files::names;
use crate::rules::{Context, Finding, Related, Report, Severity};
use crate::tokenizer::steps::Normalizer;

rule! {
    /// The class and the vocabulary files disagree on whether text is lowercased.
    ///
    /// ## What it does
    /// Compares whether the loaded tokenizer lowercases with what tokenizer.json's normalizer does. Without that file,
    /// it reports lowercasing that is only the class's default, when the vocabulary has capitalised words. Where a
    /// release differs from the reference, the `drift` rules report that.
    ///
    /// ## Why it is bad
    /// BERT's classes take `do_lower_case` from tokenizer_config.json, true by default, and overwrite the normalizer
    /// with it. A cased model then never sees a capital, and servers that read only tokenizer.json give other ids.
    ///
    /// ## Example
    /// tokenizer.json has `"lowercase": false`, and this config lacks `"do_lower_case": false`:
    ///
    /// ```json
    /// { "tokenizer_class": "BertTokenizer" }
    /// ```
    name: "lowercase-conflict",
    severity: Error,
    needs: [Vocabulary],
}

fn check(context: &Context, report: &mut Report) {
    let folder = context.folder;
    let pipelines = || context.vocabularies().filter_map(|(release, tokenizer)| Some((release, tokenizer.pipeline()?)));
    let Some((_, reference)) = pipelines().next() else { return };
    let Some(bert) = reference.normalizer.iter().find_map(Normalizer::as_bert) else { return };
    let does = bert.lowercase;
    let is_stated = folder.tokenizer_config.read().is_some_and(|config| config.get("do_lower_case").is_some());
    let is_cased = ["The", "Hello", "In"].iter().any(|word| reference.vocabulary.contains(word));
    let evidence = match folder.tokenizer_json.read() {
        Some(file) if file.normalizer.lowercases() == reference.normalizer.lowercases() => return,
        Some(_) if does => "tokenizer.json keeps case",
        Some(_) => "tokenizer.json lowercases",
        None if does && is_cased && !is_stated => "the vocabulary is cased",
        None => return,
    };
    let effect = if does { "text is lowercased" } else { "text keeps its case" };
    let cause = if is_stated { "`do_lower_case` says so" } else { "that is the class's default" };
    let finding = Finding::new(names::TOKENIZER_CONFIG, format!("{effect} because {cause}, but {evidence}"))
        .at("/do_lower_case")
        .related(
            folder
                .tokenizer_json
                .read()
                .map(|_| Related::at(names::TOKENIZER_JSON, "/normalizer", "the other setting")),
        )
        .on_all(pipelines().filter(|(_, other)| other.normalizer.lowercases() == does).map(|(release, _)| release));
    // Lowercasing for a vocabulary that has no capitals is right, whatever tokenizer.json says.
    let finding = finding.severity(if does && !is_cased { Severity::Warning } else { Severity::Error });
    report.add(if is_stated {
        finding
            .help("Make `do_lower_case` and the normalizer in tokenizer.json both say what the model was trained with.")
    } else {
        finding.help(format!("Set `do_lower_case` to {}, unless the model was trained this way.", !does))
    });
}
