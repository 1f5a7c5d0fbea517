//! Tiny histories with the right answers beside them. tests/fixtures/README.md gives the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::{
    Row, Sandbox, columns, in_project, junit_folder, quick_javac, simple_name, words,
};

const OUTCOMES: [&str; 5] = ["failed", "skipped", "timed_out", "exited", "crashed"];

pub struct History {
    /// For each commit, the keys and values of its `expect` section.
    expectations: Vec<BTreeMap<String, String>>,
}

/// The first line of each part that starts with `marker`, and the rest of it.
fn sections<'a>(text: &'a str, marker: &str) -> Vec<(&'a str, &'a str)> {
    let starts: Vec<usize> = (text.match_indices(marker).map(|(at, _)| at))
        .filter(|&at| at == 0 || text[..at].ends_with('\n'))
        .chain([text.len()])
        .collect();
    let parts = starts.windows(2).map(|bounds| &text[bounds[0] + marker.len()..bounds[1]]);
    parts.map(|part| part.split_once('\n').unwrap()).collect()
}

impl History {
    pub fn commit_into(sandbox: &Sandbox, fixture: &str) -> Self {
        let text = fs::read_to_string(in_project(&format!("tests/fixtures/{fixture}.history")));
        let mut expectations = Vec::new();
        for (heading, body) in sections(&text.unwrap(), "=== ") {
            if let Some(subject) = heading.strip_prefix("commit ") {
                sections(body, "--- ")
                    .into_iter()
                    .for_each(|(file, text)| apply(sandbox, file, text));
                sandbox.commit(subject);
                expectations.push(BTreeMap::new());
            } else {
                let pairs = body
                    .lines()
                    .filter(|line| !line.is_empty())
                    .map(|line| line.split_once(':').unwrap());
                *expectations.last_mut().unwrap() =
                    pairs.map(|(key, value)| (key.into(), value.trim().into())).collect();
            }
        }
        Self { expectations }
    }

    /// Checks the study in the sandbox against every expectation.
    pub fn check(&self, sandbox: &Sandbox) {
        assert!(self.expectations.iter().any(|expected| expected.contains_key("method")));
        let commits = sandbox.table(&["report", "commits", "--technique", "file"]);
        assert_eq!(commits.len(), self.expectations.len());
        check_finer_techniques(sandbox, &commits);
        for (position, expected) in (1..).zip(&self.expectations) {
            let why = || sandbox.run(&["why", "--commit", &position.to_string()]);
            let built = expected.get("built").map_or("true", String::as_str);
            assert_eq!(commits[position - 1]["built"], built, "{}", why());
            for (key, value) in expected {
                let actual = match key.as_str() {
                    "built" => continue,
                    "file" | "method" | "block" | "edge" => sandbox.selected(position, key, &[]),
                    "cause" => {
                        assert_eq!(
                            sandbox.selected(position, "file", &["--ignore", value]),
                            words("")
                        );
                        continue;
                    }
                    _ => observed(sandbox, position, key),
                };
                assert_eq!(actual, words(value), "{key} at commit {position}:\n{}", why());
            }
        }
    }
}

/// In every history, they select within `method`, and each test whose outcome changes.
fn check_finer_techniques(sandbox: &Sandbox, commits: &[Row]) {
    let selected: BTreeSet<String> =
        columns(&sandbox.table(&["select"]), "commit technique test").into_iter().collect();
    let has_paths = selected.iter().any(|row| row.contains(" edge "));
    let finest: &[&str] = if has_paths { &["block", "edge"] } else { &["method"] };
    let mut before: Vec<String> = Vec::new();
    for commit in commits.iter().filter(|row| row["built"] == "true").map(|row| &row["commit"]) {
        let tests = sandbox.table(&["report", "tests", "--commit", commit]);
        let endings = columns(&tests, "test outcome cases_failed");
        for (row, ending) in tests.iter().zip(&endings) {
            let selects = |technique: &str| {
                selected.contains(&format!("{commit} {technique} {}", row["test"]))
            };
            for technique in finest {
                assert!(
                    selects(technique) || before.contains(ending),
                    "{technique} misses {ending}"
                );
                assert!(selects("method") || !selects(technique), "{technique} goes beyond method");
            }
        }
        before = endings;
    }
}

fn observed(sandbox: &Sandbox, position: usize, key: &str) -> BTreeSet<String> {
    let tests = sandbox.table(&["report", "tests", "--commit", &position.to_string()]);
    if key == "coverage" {
        let row = &sandbox.table(&["report", "coverage"])[0];
        let counter =
            |name: &str| format!("{name}={}/{}", row[&format!("{name}_covered")], row[name]);
        return [counter("branches"), counter("classes")].into();
    }
    if key == "cases" {
        let total: u32 = tests.iter().map(|row| row["cases"].parse::<u32>().unwrap()).sum();
        return words(&total.to_string());
    }
    assert!(key == "tests" || OUTCOMES.contains(&key), "unknown key {key}");
    let matching = tests.iter().filter(|row| key == "tests" || row["outcome"] == key);
    matching.map(|row| simple_name(&row["test"])).collect()
}

fn apply(sandbox: &Sandbox, heading: &str, text: &str) {
    let (action, file) = heading.split_once(' ').unwrap_or(("write", heading));
    let file = format!("subject/{file}");
    match action {
        "write" => sandbox.write(&file, text),
        "delete" => fs::remove_file(sandbox.path(&file)).unwrap(),
        #[cfg(unix)]
        "executable" => {
            let mode = std::os::unix::fs::PermissionsExt::from_mode(0o755);
            fs::set_permissions(sandbox.path(&file), mode).unwrap();
        }
        "edit" => {
            let side = |sign| -> String {
                text.lines()
                    .filter_map(|line| Some(format!("{}\n", line.strip_prefix(sign)?)))
                    .collect()
            };
            let (old, new) = (format!("\n{}", side('-')), format!("\n{}", side('+')));
            let content = format!("\n{}", fs::read_to_string(sandbox.path(&file)).unwrap());
            assert_eq!(content.matches(&old).count(), 1, "{file}: {old}");
            sandbox.write(&file, &content.replace(&old, &new)[1..]);
        }
        _ => panic!("unknown action {action}"),
    }
}

/// Writes `plain.toml`, which builds without Maven, and returns the arguments that collect with it.
pub fn plain_build(sandbox: &Sandbox) -> [&'static str; 4] {
    let settings = fs::read_to_string(in_project("tests/fixtures/plain-build.toml")).unwrap();
    let javac = if sandbox.java_home.is_none() { quick_javac() } else { "javac" };
    let settings = settings.replace("|| javac", &format!("|| {javac}"));
    sandbox.write("plain.toml", settings.replace("/opt/junit", junit_folder().to_str().unwrap()));
    ["collect", "subject", "--config", "plain.toml"]
}
