//! Reads one XML report into its suites and cases, as they are written. No entity is looked up.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Error, Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use indexmap::IndexMap;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::time::{DecimalMark, WrittenTime};
use crate::text_file::{TextFile, quoted, read_bytes};

const MAX_DEPTH: usize = 100;
/// The name of a failure that is no case's own, as when a class cannot be loaded or set up.
pub const WHOLE_CLASS: &str = "(the whole class)";
/// The values of `status` and `result` by which GoogleTest, CTest and others tell an outcome.
const NOT_RUN: [&str; 5] = ["notrun", "disabled", "suppressed", "skipped", "ignored"];
const FAILED: [&str; 4] = ["fail", "failed", "failure", "error"];

/// An element's attributes, in the order in which they are written.
type Attributes = IndexMap<String, String>;

/// One XML file.
#[derive(Default)]
pub struct Report {
    /// Empty if the file is other XML. Each suite comes after those within it.
    pub suites: Vec<ReportedSuite>,
    /// The decimal marks that its times show.
    pub marks: BTreeSet<DecimalMark>,
    /// The refusal of its first ambiguous time, for the case that nothing settles that.
    pub ambiguity: Option<Error>,
}

/// A `testsuite` or `testsuites` element, with the cases that lie directly in it.
#[derive(Default)]
pub struct ReportedSuite {
    pub name: String,
    pub outer_name: String,
    pub attributes: Attributes,
    pub cases: Vec<Case>,
    /// What the suite says of itself, outside any case.
    own: Case,
    has_inner_suites: bool,
}

/// A `testcase` element.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Case {
    pub class: Option<String>,
    pub name: String,
    pub file: Option<String>,
    pub time: Option<WrittenTime>,
    pub is_skipped: bool,
    /// The message of the failure that stands.
    pub failure: Option<String>,
    /// The tries that failed beside the one that stands.
    pub retries: u32,
}

/// Reads a file in the encoding that its XML declaration names.
pub fn read_text(path: &Path) -> Result<TextFile> {
    let bytes = read_bytes(path)?;
    let first_tag = bytes.split_inclusive(|byte| *byte == b'>').next().unwrap_or_default();
    let mut encoding = UTF_8;
    if let Ok(Event::Decl(declaration)) = Reader::from_reader(first_tag).read_event()
        && let Some(Ok(label)) = declaration.encoding()
        && let Some(declared) = Encoding::for_label(label.as_bytes())
    {
        // A declaration that can be read byte by byte is not in UTF-16, whatever it says.
        encoding = declared.output_encoding();
    }
    TextFile::decode(path, &bytes, encoding)
}

pub fn parse(file: &TextFile) -> Result<Report> {
    let mut reader = Reader::from_str(&file.content);
    reader.config_mut().expand_empty_elements = true;
    let mut parser =
        Parser { file, offset: 0, report: Report::default(), suites: Vec::new(), case: None };
    let mut depth = 0;
    loop {
        parser.offset = reader.buffer_position() as usize;
        let outcome = match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_DEPTH => {
                Err(anyhow!("it nests deeper than the limit of {MAX_DEPTH}"))
            }
            Ok(Event::Start(element)) => {
                depth += 1;
                if parser.suites.is_empty() && !is_suite(element.local_name().into_inner()) {
                    return Ok(parser.report);
                }
                parser.start(&element)
            }
            Ok(Event::End(element)) => {
                depth -= 1;
                parser.end(element.local_name().into_inner())
            }
            Ok(Event::Eof) if depth > 0 => Err(anyhow!("the report is cut short")),
            Ok(Event::Eof) => return Ok(parser.report),
            Ok(_) => Ok(()),
            Err(error) => Err(error.into()),
        };
        outcome.map_err(|error| file.error_at(parser.offset, error))?;
    }
}

fn is_suite(element: &str) -> bool {
    matches!(element, "testsuite" | "testsuites")
}

/// Reads the attributes of an element, and leaves out the empty ones.
fn attributes(element: &BytesStart<'_>) -> Result<Attributes> {
    let mut all = Attributes::new();
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        if !value.trim().is_empty() {
            all.insert(attribute.key.into_inner().to_owned(), value.trim().to_owned());
        }
    }
    Ok(all)
}

/// The elements that are open at one place in a report, and what was read before it.
struct Parser<'f> {
    file: &'f TextFile,
    offset: usize,
    report: Report,
    /// The outermost first.
    suites: Vec<ReportedSuite>,
    case: Option<Case>,
}

impl Parser<'_> {
    fn start(&mut self, element: &BytesStart<'_>) -> Result<()> {
        let name = element.local_name().into_inner();
        if self.case.is_none() && is_suite(name) {
            self.start_suite(attributes(element)?);
            return Ok(());
        }
        if self.case.is_none() && name == "testcase" {
            return self.start_case(attributes(element)?);
        }
        let suites_own = self.suites.last_mut().map(|suite| &mut suite.own);
        let Some(case) = self.case.as_mut().or(suites_own) else { return Ok(()) };
        match name {
            "failure" | "error" if case.failure.as_deref().is_none_or(str::is_empty) => {
                let mut attributes = attributes(element)?;
                let words = ["type", "message"].map(|name| attributes.swap_remove(name));
                case.failure = Some(words.into_iter().flatten().collect::<Vec<_>>().join(": "));
            }
            "skipped" | "ignored" => case.is_skipped = true,
            "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" => case.retries += 1,
            _ => {}
        }
        Ok(())
    }

    fn start_suite(&mut self, attributes: Attributes) {
        let mut suite = ReportedSuite::default();
        if let Some(outer) = self.suites.last_mut() {
            outer.has_inner_suites = true;
            suite.outer_name.clone_from(&outer.name);
        }
        if let Some(time) = attributes.get("time").and_then(|time| WrittenTime::parse(time)) {
            self.report.marks.extend(time.mark);
        }
        suite.name = attributes.get("name").cloned().unwrap_or_default();
        self.suites.push(ReportedSuite { attributes, ..suite });
    }

    fn start_case(&mut self, mut attributes: Attributes) -> Result<()> {
        let mut case = Case {
            class: attributes.swap_remove("classname"),
            name: attributes.swap_remove("name").unwrap_or_default(),
            file: attributes.swap_remove("file"),
            is_skipped: attributes.get("ignored").is_some_and(|value| value == "true"),
            ..Case::default()
        };
        for status in ["status", "result"].iter().filter_map(|name| attributes.get(*name)) {
            case.is_skipped |= NOT_RUN.contains(&&*status.to_lowercase());
            if FAILED.contains(&&*status.to_lowercase()) {
                case.failure = Some(String::new());
            }
        }
        if let Some(written) = attributes.get("time") {
            let Some(time) = WrittenTime::parse(written) else {
                bail!("{} is no time in seconds", quoted(written));
            };
            self.report.marks.extend(time.mark);
            if time.is_ambiguous && self.report.ambiguity.is_none() {
                let message = format!(
                    "the time {} may have thousands or a fraction, and the other times do not tell which; write it as {} or {}",
                    quoted(written),
                    written.replace(',', ""),
                    written.replace(',', ".")
                );
                self.report.ambiguity = Some(self.file.error_at(self.offset, message));
            }
            case.time = Some(time);
        }
        self.case = Some(case);
        Ok(())
    }

    fn end(&mut self, element: &str) -> Result<()> {
        if element == "testcase"
            && let Some(mut case) = self.case.take()
            && let Some(suite) = self.suites.last_mut()
        {
            // Surefire and GoogleTest report a failed set-up as a case without a name.
            if case.name.is_empty() {
                ensure!(case.failure.is_some() || case.is_skipped, "a testcase has no name");
                case.name = WHOLE_CLASS.into();
            }
            suite.cases.push(case);
        } else if is_suite(element)
            && self.case.is_none()
            && let Some(mut suite) = self.suites.pop()
        {
            suite.count_own_outcome();
            self.report.suites.push(suite);
        }
        Ok(())
    }
}

impl ReportedSuite {
    /// A failure outside any case counts as one more case. So does what a suite without any cases
    /// says of itself.
    fn count_own_outcome(&mut self) {
        let mut own = std::mem::take(&mut self.own);
        let is_empty = self.cases.is_empty() && !self.has_inner_suites;
        let declares = |name: &str| {
            self.attributes.get(name).is_some_and(|it| it.parse::<u32>().is_ok_and(|it| it > 0))
        };
        if is_empty && (declares("errors") || declares("failures")) {
            own.failure.get_or_insert_default();
        }
        if own.failure.is_none() && !(is_empty && own.is_skipped) {
            return;
        }
        // Where all the cases are of one class, the suite is that class, whatever its name.
        let classes: BTreeSet<_> = self.cases.iter().map(|case| &case.class).collect();
        if classes.len() == 1 {
            own.class.clone_from(&self.cases[0].class);
        }
        self.cases.push(Case { name: WHOLE_CLASS.into(), ..own });
    }
}
