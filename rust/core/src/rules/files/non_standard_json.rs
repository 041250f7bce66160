use crate::rules::{Context, Finding, Report, Severity};

rule! {
    /// A config holds JSON that only Python reads.
    ///
    /// ## What it does
    /// Finds `NaN`, `Infinity`, numbers too large for a float, and escapes of half a surrogate pair.
    ///
    /// ## Why it is bad
    /// transformers reads the file, but strict parsers, such as those of JavaScript and Rust, refuse it. Half a
    /// surrogate pair is a warning: it is no character, so Python raises when it encodes or saves that string.
    ///
    /// ## Example
    /// ```json
    /// {"model_max_length": Infinity}
    /// ```
    ///
    /// Use instead:
    /// ```json
    /// {"model_max_length": 8192}
    /// ```
    name: "non-standard-json",
    severity: Info,
    needs: [Configs],
}

fn check(context: &Context, report: &mut Report) {
    for (file, config) in context.folder.configs() {
        if let Some(offset) = config.non_finite {
            let finding =
                Finding::new(file, "this number is not finite: Python reads it, but strict JSON parsers do not");
            report.add(finding.at_offset(offset).about("non-finite").help("Write a finite number, or null."));
        }
        if let Some(offset) = config.lone_surrogate {
            let finding =
                Finding::new(file, "this escape is half of a surrogate pair, so the string is not valid text");
            let help = "Write the whole character, or both halves of its escape.";
            report.add(finding.at_offset(offset).about("surrogate").help(help).severity(Severity::Warning));
        }
    }
}
