//! The published results of Liu et al. (2023): a JSON file for each project, with what each tool
//! selected at each revision.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::junit::time::{DecimalMark, WrittenTime};
use crate::import::{
    ImportedProject, ImportedRevision, ImportedTest, Request, input, revision, unknown_run,
};
use crate::study::{ImportedSelection, Name, Revision, Run};
use crate::text_file::read_text;

const WHOLE_SUITE: &str = "retestall";

/// Checked while it is read, so that an error has its line.
#[derive(Deserialize)]
#[serde(try_from = "BTreeMap<String, Value>")]
struct Results(Revision, ImportedRevision);

impl TryFrom<BTreeMap<String, Value>> for Results {
    type Error = anyhow::Error;

    fn try_from(fields: BTreeMap<String, Value>) -> Result<Self> {
        let id = fields.get("sha").and_then(Value::as_str).filter(|it| !it.is_empty());
        let id = id.ok_or_else(|| anyhow!("a revision has no sha"))?;
        let mut step = ImportedRevision { lists_every_test: true, ..ImportedRevision::default() };
        let mut whole: Option<BTreeSet<Name>> = None;
        for (tool, list) in
            fields.iter().filter_map(|(key, it)| Some((key.strip_suffix("_test_classes")?, it)))
        {
            let tests = Option::deserialize(list)
                .map_err(|_| anyhow!("{tool}_test_classes of {id} is no list of names"))?;
            match tests {
                None => {}
                Some(tests) if tool == WHOLE_SUITE => whole = Some(tests),
                Some(tests) => {
                    let tool_ms = fields.get(&format!("{tool}_time")).and_then(milliseconds);
                    step.selections.insert(tool.parse()?, ImportedSelection { tests, tool_ms });
                }
            }
        }
        let whole = whole.ok_or_else(|| anyhow!("{id} has no {WHOLE_SUITE}_test_classes"))?;
        for test in whole {
            let duration_ms =
                fields.get("test_to_time").and_then(|all| milliseconds(all.get(&*test)?));
            step.tests.insert(
                test,
                ImportedTest { run: Some(Run { duration_ms, ..unknown_run() }.into()), uses: None },
            );
        }
        // Where not one test ran, the tools' empty lists say nothing.
        Ok(Self(Revision { built: !step.tests.is_empty(), ..revision(id) }, step))
    }
}

/// Seconds are a number, a text, or a list of one.
fn milliseconds(seconds: &Value) -> Option<u32> {
    match seconds {
        Value::Array(all) => milliseconds(all.first()?),
        // They are copied from Surefire's reports, which are in English.
        Value::String(text) => {
            Some(WrittenTime::parse(text)?.milliseconds(DecimalMark::Point).round() as u32)
        }
        other => other.as_f64().filter(|it| *it >= 0.0).map(|it| (1000.0 * it).round() as u32),
    }
}

pub fn read(request: &Request) -> Result<Vec<ImportedProject>> {
    let mut all = Vec::new();
    for path in &request.paths {
        let files = input::files(path, &|path| input::has_extension(path, &["json"]))?;
        ensure!(!files.is_empty(), "{} holds no JSON file", path.display());
        for file in files {
            all.push(project(request, &file)?);
        }
    }
    Ok(all)
}

fn project(request: &Request, path: &Path) -> Result<ImportedProject> {
    let text = read_text(path)?;
    let all: Vec<Results> = serde_json::from_str(&text.content).map_err(|error| {
        let message = error.to_string();
        text.error(
            error.line().max(1),
            message.replace(&format!(" at line {} column", error.line()), ", at column"),
        )
    })?;
    if all.is_empty() {
        return Err(text.error(1, "it lists no revision"));
    }
    let (revisions, steps) =
        all.into_iter().map(|Results(revision, step)| (revision, step)).unzip();
    Ok(ImportedProject {
        name: input::file_stem(path),
        is_named: true,
        is_for_teaching: false,
        description: Some("Published by Liu et al. (2023), and not measured by rtscope.".into()),
        revisions,
        suites: vec![(request.new_suite(None, None, &[]), steps)],
    })
}
