//! The first page of a package.

use super::{RERUN, SHELVES, STUDY};
use crate::study::{Project, Study};
use crate::text;

pub fn text(study: &Study, gaps: &[String]) -> String {
    let list = |lines: Vec<String>| -> String {
        lines.iter().map(|line| format!("- {}\n", escaped(line))).collect()
    };
    let projects = list(study.projects.iter().map(summary).collect());
    let gaps = match gaps {
        [] => String::new(),
        _ => format!("\n## Before a rerun\n\n{}", list(gaps.to_vec())),
    };
    format!(
        "# Replication package

A study of regression test selection, written by rtscope {version}. `rtscope {STUDY}` explores it, and
`rtscope bundle --study {STUDY} -o results` writes every table and chart.

{projects}
| Path | Holds |
| --- | --- |
| `{STUDY}` | The study, an SQLite file |
| `{SHELVES}/` | The generated tests, if there are any, and how each suite was made |
| `tools.csv` | The versions of the tools and libraries that the tests ran with |
| `rerun.toml` | The projects, as `rtscope batch` takes them |
| `projects/` | For each: the commit ids, the settings, and the files that these name |
{gaps}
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

fn summary(project: &Project) -> String {
    let suites: Vec<String> = project.suites.iter().map(|suite| suite.name.clone()).collect();
    let size = project.revisions.len() - usize::from(project.is_of_versions());
    format!(
        "{}: {}, with {}",
        project.name,
        text::count(size, project.revision_noun()),
        text::enumerate(&suites)
    )
}

fn escaped(line: &str) -> String {
    let special = ["\\", "`", "*", "_", "[", "<", "#", "&"];
    special.iter().fold(text::printable(line).into_owned(), |line, sign| {
        line.replace(sign, &format!("\\{sign}"))
    })
}
