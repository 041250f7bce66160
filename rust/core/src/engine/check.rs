//! Checks one folder: what each release does with it, and then what the rules find.

use std::sync::Arc;

use crate::drift::{Comparer, Drift};
use crate::files::Folder;
use crate::loader::{self, Outcome};
use crate::rules::{Context, Report, Reported};
use crate::settings::Settings;
use crate::source::{Candidate, Contents, Reader};
use crate::template;

/// The settings and the caches of one scan. Its threads share it.
pub struct Checker<'a> {
    pub settings: &'a Settings,
    pub reader: Reader,
    comparer: Comparer,
    templates: template::Cache,
}

#[derive(Debug)]
pub struct Checked {
    /// One for each selected release, the reference first.
    pub outcomes: Vec<Outcome>,
    /// Beside each outcome but the reference's, where the tokenizer works on both.
    pub drifts: Vec<Option<Arc<Drift>>>,
    /// In the order of the rules, without those that the settings ignore for this name.
    pub findings: Vec<Reported>,
    pub ignored: usize,
    pub template: template::Columns,
    /// The limit that a rule met.
    pub incomplete: Option<String>,
}

impl<'a> Checker<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            reader: Reader::default(),
            comparer: Comparer::default(),
            templates: template::Cache::default(),
        }
    }

    pub fn read<'b>(&'b self, candidate: &'b Candidate) -> Result<Contents<'b>, String> {
        self.reader.read(candidate, self.settings.configs_only)
    }

    pub fn check(&self, folder: &Folder) -> Checked {
        let settings = self.settings;
        let outcomes: Vec<_> = settings.releases.iter().map(|release| loader::load(folder, release)).collect();
        let drifts = self.comparer.compare_releases(&outcomes);
        let templates = template::analyse(folder, &outcomes, &self.templates);
        let context = Context { folder, outcomes: &outcomes, drifts: &drifts, templates: &templates };
        let mut report = Report::default();
        if let Some(reason) = drifts.iter().flatten().find_map(|drift| drift.exceeded.as_ref()) {
            report.incomplete(reason);
        }
        for &(rule, severity) in &settings.rules {
            (rule.check)(&context, &mut report);
            report.close(rule, severity, &settings.releases);
        }
        let Report { mut findings, incomplete, .. } = report;
        let found = findings.len();
        findings.retain(|reported| !settings.ignores(&folder.name, reported.rule));
        let template = templates.columns();
        Checked { outcomes, drifts, template, ignored: found - findings.len(), findings, incomplete }
    }
}
