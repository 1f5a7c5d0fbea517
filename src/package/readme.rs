//! The first page of a package.

use super::{GENERATED_ROOT, Notes, RERUN, STUDY};
use crate::collect::Placeholder;
use crate::study::{Project, Study};
use crate::text;

pub fn text(study: &Study, notes: &Notes) -> String {
    let list = |lines: Vec<String>| -> String {
        lines.iter().map(|line| format!("- {}\n", escaped(line))).collect()
    };
    let projects = list(study.projects.iter().map(summary).collect());
    let remarks = list(notes.remarks.clone());
    let mut gaps = String::new();
    if !notes.warnings.is_empty() {
        gaps = format!("\n## Before a rerun\n\n{}", list(notes.warnings.clone()));
    }
    let placeholders = placeholders(notes);
    format!(
        "# Replication package

A study of regression test selection, written by rtscope {version}. `rtscope {STUDY}` explores it, and
`rtscope bundle --study {STUDY} -o results` writes the tables and charts.

{projects}
| Path | Holds |
| --- | --- |
| `{STUDY}` | The study, an SQLite file |
| `{GENERATED_ROOT}/` | The generated tests, if there are any, and how each suite was made |
| `tools.csv` | The versions of the tools and libraries that the tests ran with |
| `rerun.toml` | The projects, as `rtscope batch` takes them |
| `projects/` | For each: the commit ids, the settings, the files that these name, and its repository |

The study has no build logs and no messages of tests. A repository holds a stand-in for each commit of the
study, which git and rtscope find under the original's id.

{remarks}{gaps}{placeholders}
## Rerun

Install each project's build tool, and the JDK or Python of `tools.csv`. rtscope finds JDK 17 in `JAVA_HOME_17`
or in the usual places, and others likewise. The rerun builds each commit and runs its tests, and so its code.

```sh
rtscope batch rerun.toml
rtscope select --study {STUDY} --format csv > published.csv
rtscope select --study {RERUN} --format csv > rerun.csv
diff published.csv rerun.csv
```

`diff` prints nothing if the selections are the same. The generated tests are reused, since a generator with
a time limit never writes the same ones twice. Times differ, and so may the selections of a flaky test, or of
a library whose version the project leaves open.
",
        version = env!("CARGO_PKG_VERSION"),
    )
}

fn placeholders(notes: &Notes) -> String {
    if notes.placeholders.is_empty() {
        return String::new();
    }
    let mut text = "
## Values that are left out

These values may be private, so the settings have `${NAME}` in their place. A rerun takes each from the
environment variable of that name.

| Variable | Stands for | If it is not set |
| --- | --- | --- |
"
    .to_owned();
    for (name, Placeholder { setting, default }) in &notes.placeholders {
        let consequence = match default.as_deref() {
            Some(Placeholder::HOME) => "Your home folder is used.".into(),
            Some(value) => {
                format!("The rerun warns, and uses `{value}`. Selections may then differ.")
            }
            None => "The project is refused.".into(),
        };
        text += &format!("| `{name}` | {} | {consequence} |\n", escaped(setting));
    }
    text
}

fn summary(project: &Project) -> String {
    let suites: Vec<String> = project.suites.iter().map(|suite| suite.name.clone()).collect();
    format!(
        "{}: {}, with {}",
        project.name,
        text::count(project.size(), project.revision_noun()),
        text::enumerate(&suites)
    )
}

fn escaped(line: &str) -> String {
    let special = ["\\", "`", "*", "_", "[", "<", "#", "&", "|"];
    special.iter().fold(text::printable(line).into_owned(), |line, sign| {
        line.replace(sign, &format!("\\{sign}"))
    })
}
