//! The option that gives suites the user's own labels.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use crate::cli::messages::usage;
use crate::report::{Analysis, SuiteLabels};

/// A longer label would leave a figure no room for anything else.
const MAX_LABEL_CHARACTERS: usize = 60;

/// The labels that the user has given to suites.
#[derive(clap::Args)]
pub struct LabelArgs {
    /// Your own label for a suite, such as mwt=Manual; may be given for each suite
    #[arg(long = "label", value_name = "SUITE=TEXT", value_parser = suite_and_label)]
    labels: Vec<(String, String)>,
}

fn suite_and_label(text: &str) -> Result<(String, String)> {
    let (suite, label) = text
        .split_once('=')
        .map(|(suite, label)| (suite.trim(), label.trim()))
        .filter(|(suite, label)| !suite.is_empty() && !label.is_empty())
        .context("give a suite's name and a label, such as mwt=Manual")?;
    ensure!(
        label.chars().count() <= MAX_LABEL_CHARACTERS,
        "a label can have at most {MAX_LABEL_CHARACTERS} characters"
    );
    Ok((suite.into(), label.into()))
}

impl LabelArgs {
    pub fn is_given(&self) -> bool {
        !self.labels.is_empty()
    }

    /// Refuses a label for a suite that is not there, and labels that would make two suites look
    /// like one, as a chart tells its series apart by their labels.
    pub fn suite_labels(&self, analysis: &Analysis<'_>) -> Result<SuiteLabels> {
        let suites = analysis.project_indexes().flat_map(|index| &analysis.project(index).suites);
        let known: BTreeSet<&str> = suites.map(|suite| suite.name.as_str()).collect();
        let labels = SuiteLabels::new(self.labels.iter().cloned());
        for (suite, _) in &self.labels {
            if !known.contains(suite.as_str()) {
                let known = Vec::from_iter(known).join(", ");
                return Err(usage(&format!("there is no suite {suite:?} to label, only {known}")));
            }
        }
        for (suite, label) in &self.labels {
            if labels.of(suite) != *label {
                return Err(usage(&format!("--label gives {suite} two labels")));
            }
            if let Some(other) = known.iter().find(|it| *it != suite && labels.of(it) == *label) {
                return Err(usage(&format!(
                    "{suite} and {other} would both be labelled {label:?}"
                )));
            }
        }
        Ok(labels)
    }
}
