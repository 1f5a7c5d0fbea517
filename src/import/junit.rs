//! JUnit's XML reports, as Surefire, Gradle and pytest write them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::input::{self, Snapshot};
use super::{ImportedProject, ImportedRevision, ImportedTest, Notes, Request};
use crate::study::{Cases, Name, Outcome, Reported, Reruns, Run};
use crate::text_file::{TextFile, quoted, read_text};

const MAX_DEPTH: usize = 100;

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Case {
    pub test: String,
    pub name: String,
    pub duration_ms: Option<f64>,
    pub is_skipped: bool,
    /// The message of the failure that stands.
    pub failure: Option<String>,
    /// The tries that failed beside the one that stands.
    pub retries: u32,
}

pub fn read(request: &Request, notes: &mut Notes) -> Result<ImportedProject> {
    let snapshots = input::snapshots(
        request,
        "XML report",
        &|path| input::has_extension(path, &["xml"]),
        notes,
    )?;
    let steps = snapshots.iter().map(|it| step(request, it)).collect::<Result<_>>()?;
    Ok(ImportedProject::of(&snapshots, request.new_suite(None, None, &[]), steps))
}

fn step(request: &Request, snapshot: &Snapshot) -> Result<ImportedRevision> {
    let mut by_test: BTreeMap<String, Vec<Case>> = BTreeMap::new();
    for path in &snapshot.files {
        let is_named = request.paths.iter().any(|it| it == path as &Path);
        for case in parse(&read_text(path)?, is_named)? {
            by_test.entry(case.test.clone()).or_default().push(case);
        }
    }
    ensure!(
        !by_test.is_empty() || request.technique.is_some(),
        "{} has no testcase, nor has any report beside it",
        snapshot.files[0].display()
    );
    // A build that selects runs only a part of the suite.
    let mut step = ImportedRevision {
        lists_every_test: request.technique.is_none(),
        ..ImportedRevision::default()
    };
    let mut ran = Reported::default();
    for (test, cases) in by_test {
        let (test, run) = (Name::from(test), run(&cases));
        for case in cases.iter().filter(|case| case.retries > 0) {
            let reruns = Reruns {
                runs: case.retries + 1,
                failures: case.retries + u32::from(case.failure.is_some()),
            };
            step.retries.insert((test.clone(), case.name.as_str().into()), reruns);
        }
        ran.tests.extend((run.outcome != Outcome::Skipped).then(|| test.clone()));
        step.tests.insert(test, ImportedTest { run: Some(run.into()), uses: None });
    }
    step.selections.extend(request.technique.map(|technique| (technique, ran)));
    Ok(step)
}

/// The counts that a report declares can be wrong, so its cases are counted.
fn run(all: &[Case]) -> Run {
    let count = |fits: fn(&Case) -> bool| all.iter().filter(|case| fits(case)).count() as u32;
    let cases = Cases {
        total: all.len() as u32,
        failed: count(|it| it.failure.is_some()),
        skipped: count(|it| it.is_skipped && it.failure.is_none()),
    };
    let outcome = match cases {
        Cases { failed: 1.., .. } => Outcome::Failed,
        _ if cases.skipped == cases.total => Outcome::Skipped,
        _ => Outcome::Passed,
    };
    let duration: Option<f64> =
        all.iter().map(|it| it.duration_ms.or(it.is_skipped.then_some(0.0))).sum();
    let message =
        all.iter().find_map(|case| Some(format!("{}: {}", case.name, case.failure.as_ref()?)));
    Run {
        outcome,
        duration_ms: duration.map(|it| it.round() as u32),
        cases: Some(cases),
        message,
        trace: None,
    }
}

/// Other XML has no cases, and is refused only if the user named it. No entity is ever looked up.
pub(super) fn parse(text: &TextFile, is_named: bool) -> Result<Vec<Case>> {
    let mut reader = Reader::from_str(&text.content);
    reader.config_mut().expand_empty_elements = true;
    let (mut all, mut open, mut depth) = (Vec::<Case>::new(), None::<Case>, 0);
    let (mut suite, mut failed) = (String::new(), BTreeMap::<(String, String), usize>::new());
    let mut is_report = false;
    loop {
        let offset = reader.buffer_position() as usize;
        let fail = |message: String| text.error_at(offset, message);
        match reader.read_event().map_err(|error| fail(error.to_string()))? {
            Event::Start(element) => {
                depth += 1;
                let value =
                    |name: &str| attribute(&element, name).map_err(|error| fail(error.to_string()));
                match (element.local_name().into_inner(), &mut open) {
                    _ if depth > MAX_DEPTH => {
                        return Err(fail(format!("it nests deeper than the limit of {MAX_DEPTH}")));
                    }
                    ("testsuite" | "testsuites", None) => {
                        (suite, is_report) = (value("name")?.unwrap_or_default(), true)
                    }
                    _ if !is_report => break,
                    ("testcase", None) => {
                        let name =
                            value("name")?.ok_or_else(|| fail("a testcase has no name".into()))?;
                        let time = value("time")?.map(|it| {
                            milliseconds(&it).ok_or_else(|| {
                                fail(format!("{} is no time in seconds", quoted(&it)))
                            })
                        });
                        let test = test_name(&suite, value("classname")?.as_deref(), &name);
                        let class = value("classname")?
                            .and_then(|it| Some(format!("{}.", it.split_once('$')?.1)));
                        open = Some(Case {
                            test,
                            name: class.unwrap_or_default() + &name,
                            duration_ms: time.transpose()?,
                            ..Case::default()
                        });
                    }
                    ("failure" | "error", Some(case)) => {
                        let words: Vec<String> =
                            [value("type")?, value("message")?].into_iter().flatten().collect();
                        case.failure.get_or_insert(words.join(": "));
                    }
                    ("skipped", Some(case)) => case.is_skipped = true,
                    ("flakyFailure" | "flakyError" | "rerunFailure" | "rerunError", Some(case)) => {
                        case.retries += 1
                    }
                    _ => {}
                }
            }
            Event::End(element) => {
                depth -= 1;
                let Some(mut case) =
                    open.take_if(|_| element.local_name().into_inner() == "testcase")
                else {
                    continue;
                };
                // Gradle and pytest list each try as a case of its own.
                let key = (case.test.clone(), case.name.clone());
                let index = failed.remove(&key).unwrap_or(all.len());
                failed.extend(case.failure.is_some().then_some((key, index)));
                match all.get_mut(index) {
                    Some(earlier) => {
                        case.retries += earlier.retries + 1;
                        *earlier = case;
                    }
                    None => all.push(case),
                }
            }
            Event::Eof if depth > 0 => return Err(fail("the report is cut short".into())),
            Event::Eof => break,
            _ => {}
        }
    }
    if is_named && !is_report {
        return Err(
            text.error(1, "it is no JUnit report, which starts with <testsuite> or <testsuites>")
        );
    }
    Ok(all)
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Result<Option<String>> {
    let Some(found) = element.try_get_attribute(name)? else { return Ok(None) };
    Ok(Some(found.normalized_value(XmlVersion::Implicit1_0)?.trim().to_owned())
        .filter(|it| !it.is_empty()))
}

/// A Java class without its nested ones, or pytest's id of the case.
fn test_name(suite: &str, class: Option<&str>, case: &str) -> String {
    match class {
        Some(class) if suite == "pytest" => {
            let parts: Vec<&str> = class.split('.').collect();
            let module = parts
                .iter()
                .rposition(|it| !it.starts_with(char::is_uppercase))
                .map_or(1, |last| last + 1);
            [&[&*(parts[..module].join("/") + ".py")], &parts[module..], &[case]]
                .concat()
                .join("::")
        }
        Some(class) => class.split('$').next().filter(|it| !it.is_empty()).unwrap_or(class).into(),
        None if suite.is_empty() || suite == "pytest" => case.into(),
        None => suite.into(),
    }
}

/// Surefire groups thousands with commas. Any other comma is a decimal one.
pub(super) fn milliseconds(seconds: &str) -> Option<f64> {
    let whole = seconds.split('.').next()?;
    let is_grouped =
        !whole.starts_with('0') && whole.split(',').skip(1).all(|group| group.len() == 3);
    let seconds: f64 = seconds.replace(',', if is_grouped { "" } else { "." }).parse().ok()?;
    (0.0..=f64::from(u32::MAX) / 1000.0).contains(&seconds).then_some(1000.0 * seconds)
}
