//! Reads a `.history` file: a tiny repository with the right answers beside it.
//! tests/fixtures/README.md gives the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::{ScratchFolder, in_project, words};

/// The built-in techniques, from the coarsest to the finest.
const TECHNIQUES: [&str; 4] = ["file", "method", "block", "edge"];
/// The outcomes of a test that an `expect` section can name.
const OUTCOMES: [&str; 5] = ["failed", "skipped", "timed_out", "exited", "crashed"];

/// A history is the commits of one fixture, oldest first.
pub struct History {
    pub(super) commits: Vec<Commit>,
    /// The techniques that rtscope records for the history's language.
    pub(super) techniques: &'static [&'static str],
}

/// A commit is a subject, the changes to files, and what must hold afterwards.
pub(super) struct Commit {
    subject: String,
    changes: Vec<Section>,
    pub expected: Expectations,
    /// The same for the suite `mwt-methods`.
    pub expected_of_methods: Expectations,
}

/// Expectations are the answers of one `expect` section. What it leaves out is not checked.
#[derive(Default)]
pub(super) struct Expectations {
    pub is_broken: bool,
    /// The simple names of the selected tests, by technique.
    pub selected: BTreeMap<String, BTreeSet<String>>,
    /// The one cause of everything that is selected.
    pub cause: Option<String>,
    /// The simple names of the available tests.
    pub tests: Option<BTreeSet<String>>,
    /// The simple names of the tests that end so, by outcome.
    pub outcomes: BTreeMap<String, BTreeSet<String>>,
    pub cases: Option<u32>,
    pub coverage: Option<String>,
}

/// A section is a line that starts with a marker, and the lines up to the next such line.
struct Section {
    /// The rest of the marker's line.
    heading: String,
    body: String,
}

/// Splits a text at the lines that start with `marker`. What comes before the first is a comment.
fn sections(text: &str, marker: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for line in text.split_inclusive('\n') {
        if let Some(heading) = line.strip_prefix(marker) {
            sections.push(Section { heading: heading.trim_end().into(), body: String::new() });
        } else if let Some(section) = sections.last_mut() {
            section.body.push_str(line);
        }
    }
    sections
}

impl History {
    /// Reads `tests/fixtures/<fixture>.history`, and panics if it is malformed.
    pub fn read(fixture: &str) -> Self {
        let path = in_project(&format!("tests/fixtures/{fixture}.history"));
        // Python is recorded by file and by method only.
        let techniques =
            if fixture.starts_with("python/") { &TECHNIQUES[..2] } else { &TECHNIQUES };
        Self::parse(&fs::read_to_string(path).unwrap(), techniques)
            .unwrap_or_else(|mistake| panic!("{fixture}.history: {mistake}"))
    }

    fn parse(text: &str, techniques: &'static [&'static str]) -> Result<Self, String> {
        let mut commits: Vec<Commit> = Vec::new();
        for section in sections(text, "=== ") {
            if let Some(subject) = section.heading.strip_prefix("commit ") {
                commits.push(Commit {
                    subject: subject.into(),
                    changes: sections(&section.body, "--- "),
                    expected: Expectations::default(),
                    expected_of_methods: Expectations::default(),
                });
            } else if ["expect", "expect mwt-methods"].contains(&&*section.heading)
                && let Some(commit) = commits.last_mut()
            {
                let expected = if section.heading == "expect" {
                    &mut commit.expected
                } else {
                    &mut commit.expected_of_methods
                };
                *expected = Expectations::parse(&section.body, techniques)
                    .map_err(|mistake| format!("at {:?}, {mistake}", commit.subject))?;
            } else {
                return Err(format!("the section {:?} is out of place", section.heading));
            }
        }
        Ok(Self { commits, techniques })
    }

    /// Reads a fixture, and makes its commits in the repository of the scratch folder.
    pub fn commit_into(scratch: &ScratchFolder, fixture: &str) -> Self {
        let history = Self::read(fixture);
        for commit in &history.commits {
            for change in &commit.changes {
                apply(scratch, change);
            }
            scratch.commit(&commit.subject);
        }
        history
    }
}

impl Expectations {
    /// Reads lines of the form `key: value`, or `key, key: value` where keys share an answer.
    fn parse(body: &str, techniques: &[&str]) -> Result<Self, String> {
        let mut expected = Self::default();
        let mut seen_keys = BTreeSet::new();
        for line in body.lines().filter(|line| !line.is_empty()) {
            let Some((keys, value)) = line.split_once(':') else {
                return Err(format!("the line {line:?} has no colon"));
            };
            for key in keys.split(", ") {
                if !seen_keys.insert(key) {
                    return Err(format!("`{key}` is given twice"));
                }
                expected.set(key, value.trim(), techniques)?;
            }
        }
        if seen_keys.contains("method") {
            for finer in &techniques[2..] {
                if !seen_keys.contains(finer) {
                    return Err(format!("`method` is given without `{finer}`"));
                }
            }
        }
        Ok(expected)
    }

    fn set(&mut self, key: &str, value: &str, techniques: &[&str]) -> Result<(), String> {
        match key {
            "built" if value == "false" => self.is_broken = true,
            "cause" => self.cause = Some(value.into()),
            "tests" => self.tests = Some(words(value)),
            "cases" => self.cases = Some(value.parse().map_err(|_| "`cases` is no number")?),
            "coverage" => self.coverage = Some(value.into()),
            _ if techniques.contains(&key) => {
                self.selected.insert(key.into(), words(value));
            }
            _ if OUTCOMES.contains(&key) => {
                self.outcomes.insert(key.into(), words(value));
            }
            _ => return Err(format!("`{key}: {value}` is no expectation")),
        }
        Ok(())
    }
}

/// Makes one change to the files of the repository. A heading without an action writes the file.
fn apply(scratch: &ScratchFolder, change: &Section) {
    let (action, file) = change.heading.split_once(' ').unwrap_or(("write", &change.heading));
    let file = format!("subject/{file}");
    match action {
        "write" => scratch.write(&file, &change.body),
        "delete" => fs::remove_file(scratch.path(&file)).unwrap(),
        "sql" => {
            fs::create_dir_all(scratch.path(&file).parent().unwrap()).unwrap();
            let database = rusqlite::Connection::open(scratch.path(&file)).unwrap();
            database.execute_batch(&change.body).unwrap();
        }
        #[cfg(unix)]
        "executable" => scratch.make_executable(&file),
        #[cfg(unix)]
        "link" => {
            let _ = fs::remove_file(scratch.path(&file));
            std::os::unix::fs::symlink(change.body.trim(), scratch.path(&file)).unwrap();
        }
        "edit" => {
            // With a line break in front of each text, only whole lines can match.
            let mut old = String::from("\n");
            let mut new = String::from("\n");
            for line in change.body.lines() {
                if let Some(removed) = line.strip_prefix('-') {
                    old += &format!("{removed}\n");
                } else if let Some(added) = line.strip_prefix('+') {
                    new += &format!("{added}\n");
                }
            }
            let content = format!("\n{}", scratch.read(&file));
            assert_eq!(content.matches(&old).count(), 1, "{file} must hold once: {old}");
            scratch.write(&file, &content.replace(&old, &new)[1..]);
        }
        _ => panic!("unknown action {action}"),
    }
}

#[test]
fn an_incomplete_or_mistyped_answer_is_refused() {
    let parse = |answers: &str| {
        History::parse(&format!("=== commit Begin\n=== expect\n{answers}"), &TECHNIQUES)
    };
    for (answers, mistake) in [
        ("method: ATest\nedge: ATest", "`method` is given without `block`"),
        ("method, block: ATest", "`method` is given without `edge`"),
        ("method, block, edge: ATest\nedge:", "`edge` is given twice"),
        ("fialed: ATest", "is no expectation"),
    ] {
        super::assert_says(&parse(answers).err().unwrap(), mistake);
    }
    let history = parse("method, block: ATest BTest\nedge:").unwrap();
    let selected = &history.commits[0].expected.selected;
    assert_eq!([&selected["block"], &selected["edge"]], [&words("ATest BTest"), &words("")]);
}
