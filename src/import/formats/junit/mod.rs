//! JUnit's XML reports, as Surefire, Gradle, pytest and GoogleTest write them.

mod pytest;
pub mod time;
pub mod xml;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use time::DecimalMark;
use xml::{Case, Report, ReportedSuite};

use crate::import::input::{self, Snapshot};
use crate::import::{ImportedProject, ImportedRevision, ImportedTest, Notes, Request};
use crate::study::{Cases, ImportedSelection, Name, Outcome, Reruns, Run, Study};
use crate::text;

const NAMED_TESTS: usize = 3;

/// The cases of each test.
type CasesByTest = BTreeMap<String, Vec<Case>>;

/// A file, the decimal mark of its times, and the cases that it has of one test.
type CasesInFile<'p> = (&'p Path, DecimalMark, Vec<Case>);

/// Counts the cases of each class in one report.
pub fn cases_in_report(path: &Path) -> Result<BTreeMap<String, Cases>> {
    let mut counts: BTreeMap<String, Cases> = BTreeMap::new();
    for suite in xml::parse(&xml::read_text(path)?)?.suites {
        for case in suite.cases {
            let (failed, skipped) = (case.failure.is_some().into(), case.is_skipped.into());
            let class = case.class.unwrap_or_else(|| suite.name.clone());
            counts.entry(class).or_default().add(Cases { total: 1, failed, skipped });
        }
    }
    Ok(counts)
}

pub fn read(request: &Request, study: &Study, notes: &mut Notes) -> Result<ImportedProject> {
    let is_xml = |path: &Path| input::has_extension(path, &["xml"]);
    let snapshots = input::snapshots(request, study, "XML report", &is_xml, notes)?;
    let (mut steps, mut perhaps_retried) = (Vec::new(), BTreeSet::new());
    for snapshot in &snapshots {
        steps.push(read_revision(request, snapshot, &mut perhaps_retried)?);
    }
    if !perhaps_retried.is_empty() {
        notes.push(format!(
            "Counted as failed, although a later case has the failed one's name: {}. If those were retries, set Gradle's reports.junitXml.mergeReruns.",
            text::enumerate_some(perhaps_retried.into_iter(), NAMED_TESTS)
        ));
    }
    Ok(ImportedProject::of(&snapshots, request.new_suite(None, None, &[]), steps))
}

fn read_revision(
    request: &Request,
    snapshot: &Snapshot,
    perhaps_retried: &mut BTreeSet<String>,
) -> Result<ImportedRevision> {
    let mut reports: Vec<(&Path, Report)> = Vec::new();
    for path in &snapshot.files {
        let file = xml::read_text(path)?;
        let report = xml::parse(&file)?;
        // Other XML is refused only if the user named it.
        if report.suites.is_empty() && request.paths.contains(path) {
            let message = "it is no JUnit report, which starts with <testsuite> or <testsuites>";
            return Err(file.error(1, message));
        }
        reports.push((path, report));
    }
    let all_marks = reports.iter().flat_map(|(_, report)| report.marks.clone()).collect();

    let mut files_by_test: BTreeMap<String, Vec<CasesInFile<'_>>> = BTreeMap::new();
    for (path, mut report) in reports {
        let mark = decimal_mark(&mut report, &all_marks)?;
        let mut by_test = CasesByTest::new();
        for suite in report.suites {
            add_cases(suite, &mut by_test, perhaps_retried);
        }
        for (test, mut cases) in by_test {
            cases.sort_by(|a, b| a.name.cmp(&b.name));
            files_by_test.entry(test).or_default().push((path, mark, cases));
        }
    }
    let tests_with_files =
        files_by_test.iter().flat_map(|(test, files)| files.iter().map(|file| (&**test, file.0)));
    snapshot.check_is_one_revision(request, tests_with_files)?;
    ensure!(
        !files_by_test.is_empty() || request.technique.is_some(),
        "{} has no testcase, nor has any report beside it",
        snapshot.files[0].display()
    );

    // A build that selects runs only a part of the suite.
    let lists_every_test = request.technique.is_none();
    let mut step = ImportedRevision { lists_every_test, ..ImportedRevision::default() };
    let mut tests_that_ran = ImportedSelection::default();
    for (test, mut files) in files_by_test {
        let test = Name::from(test);
        files.dedup_by(|(_, _, later), (_, _, earlier)| is_copy(earlier, later));
        let cases: Vec<(&Case, DecimalMark)> =
            files.iter().flat_map(|(_, mark, cases)| cases.iter().map(|it| (it, *mark))).collect();
        for (case, _) in cases.iter().filter(|(case, _)| case.retries > 0) {
            let failures = case.retries + u32::from(case.failure.is_some());
            let reruns = Reruns { runs: case.retries + 1, failures };
            step.retries.insert((test.clone(), case.name.as_str().into()), reruns);
        }
        let run = run_of(&cases);
        if run.outcome != Outcome::Skipped {
            tests_that_ran.tests.insert(test.clone());
        }
        step.tests.insert(test, ImportedTest { run: Some(run.into()), uses: None });
    }
    if let Some(technique) = request.technique {
        step.selections.insert(technique, tests_that_ran);
    }
    Ok(step)
}

/// What `1,234` means in a report follows from its other times, or else from those of the reports
/// beside it. If they do not agree on one mark, such a time is refused.
fn decimal_mark(report: &mut Report, all_marks: &BTreeSet<DecimalMark>) -> Result<DecimalMark> {
    let marks = if report.marks.is_empty() { all_marks } else { &report.marks };
    match (marks.first(), report.ambiguity.take()) {
        (Some(mark), _) if marks.len() == 1 => Ok(*mark),
        (_, Some(refusal)) => Err(refusal),
        (_, None) => Ok(DecimalMark::Point),
    }
}

/// Whether two files tell of one run, as TestNG's and Ant's summaries repeat their other reports.
fn is_copy(one: &[Case], other: &[Case]) -> bool {
    let facts = |it: &Case| (it.name.clone(), it.time, it.is_skipped, it.failure.is_some());
    one.iter().map(facts).eq(other.iter().map(facts))
}

/// Gives each case to its test. Gradle and pytest list each try as a case of its own, so a case
/// with the name of one that failed takes its place, provided that no two cases can share that name.
fn add_cases(
    suite: ReportedSuite,
    by_test: &mut CasesByTest,
    perhaps_retried: &mut BTreeSet<String>,
) {
    let is_pytest = pytest::wrote(&suite);
    // By the names of test and case: where in the test's cases the failed try lies.
    let mut failed: BTreeMap<(String, String), usize> = BTreeMap::new();
    for mut case in suite.cases {
        let has_unique_name = is_pytest || is_name_of_method(&case.name);
        let test = if is_pytest { pytest::node_id(&case) } else { class_of(&suite.name, &case) };
        if let Some((_, nested_class)) = case.class.as_ref().and_then(|it| it.split_once('$')) {
            case.name = format!("{nested_class}.{}", case.name);
        }
        let cases = by_test.entry(test.clone()).or_default();
        let key = (test, case.name.clone());
        let has_failed = case.failure.is_some();
        let index = match failed.remove(&key) {
            Some(index) if is_pytest && pytest::is_failed_teardown(&case) => index,
            Some(index) if has_unique_name && !case.is_skipped => {
                case.retries += cases[index].retries + 1;
                cases[index] = case;
                index
            }
            earlier => {
                if earlier.is_some() && !has_failed && is_identifier(&case.name) {
                    perhaps_retried.insert(key.0.clone());
                }
                cases.push(case);
                cases.len() - 1
            }
        };
        if has_failed {
            failed.insert(key, index);
        }
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
}

/// Whether it is such as `opens()`, `opens(int)[2]` or `testOpens`. Gradle gives a parameterised
/// case only its display name, such as `[1] true` or `EUR`, which cases of two methods may share.
fn is_name_of_method(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '[' || c == ']');
    match name.split_once('(') {
        Some((method, parameters)) => is_identifier(method) && parameters.ends_with(')'),
        None => is_identifier(name) && name.starts_with("test") && name != "test",
    }
}

/// The top-level class of a case, or else its suite.
fn class_of(suite: &str, case: &Case) -> String {
    let class = match &case.class {
        Some(class) => class,
        None if suite.is_empty() => return case.name.clone(),
        None => suite,
    };
    match class.split_once('$') {
        Some((outer, _)) if !outer.is_empty() => outer.into(),
        _ => class.into(),
    }
}

/// The counts that a report declares can be wrong, so its cases are counted.
fn run_of(cases: &[(&Case, DecimalMark)]) -> Run {
    let mut counts = Cases { total: cases.len() as u32, failed: 0, skipped: 0 };
    let (mut total_ms, mut message) = (Some(0.0), None);
    for (case, mark) in cases {
        if let Some(failure) = &case.failure {
            counts.failed += 1;
            message.get_or_insert_with(|| format!("{}: {failure}", case.name));
        } else if case.is_skipped {
            counts.skipped += 1;
        }
        match case.time {
            Some(time) => total_ms = total_ms.map(|total| total + time.milliseconds(*mark)),
            None if case.is_skipped || case.name == xml::WHOLE_CLASS && cases.len() > 1 => {}
            None => total_ms = None,
        }
    }
    let outcome = if counts.failed > 0 {
        Outcome::Failed
    } else if counts.skipped == counts.total {
        Outcome::Skipped
    } else {
        Outcome::Passed
    };
    let duration_ms = total_ms.map(|total| total.round() as u32);
    Run { outcome, duration_ms, cases: Some(counts), message, trace: None }
}
