//! Uncommitted edits as one more revision, which is built and compared but runs no test.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::Replay;
use super::suite_recorder::SuiteRecorder;
use crate::collect::log_excerpt;
use crate::select::{self, Change};
use crate::study::{DependencyKind, Outcome, Position, Project, Revision, Run, Suite};

/// Makes a test available. Selection reads only the runs of the baseline.
const NOT_RUN: Run =
    Run { outcome: Outcome::Skipped, duration_ms: None, cases: None, message: None, trace: None };

impl Replay<'_> {
    /// The project's only suite is its own.
    pub fn add_working_tree(&mut self, project: &mut Project) -> Result<()> {
        let root = self.history.working_folder()?;
        let ours =
            [&self.request.study, &self.request.generated_root].map(|it| it.canonicalize().ok());
        let is_left_out = |path: &Path| {
            // By the start of the name, which the study shares with its lock.
            let whole = root.join(path).into_os_string().into_encoded_bytes();
            ours.iter().flatten().any(|it| whole.starts_with(it.as_os_str().as_encoded_bytes()))
                || self.language.is_output(&root, path)
        };
        let (history, id) = self.tree.commit_working_tree(self.history, &is_left_out)?;
        let built = self.build_once(&id)?;
        built.map_err(|log| anyhow!("the working tree does not build. {}", log_excerpt(&log)))?;
        self.add_revision(project, &history, &id, None)?;
        let position = project.end() - 1;
        let revision = &mut project.revisions[position];
        (revision.id, revision.subject) = (Revision::WORKING_TREE.into(), None);
        revision.is_working_tree = true;

        let runner = self.language.runner(Suite::OWN)?;
        let candidates = runner.candidates();
        project.suites[0].recorded = position.number();
        SuiteRecorder::default().carry_states(&mut project.suites[0], position, &*runner);
        let changes = select::changes(project, &project.suites[0], position);
        for test in &candidates {
            let is_known = project.suites[0].tests.get(position, test).is_some();
            if !is_known && may_be_new(project, position, test, &changes) {
                project.suites[0].tests.set(position, test, Some(&NOT_RUN));
            }
        }
        project.suites[0].tests.retain(position, |test| candidates.contains(test));
        Ok(())
    }
}

/// A class that is named like a test, and held none, can gain some only by a change of its own, of
/// its ancestors or nested classes, or of the build.
fn may_be_new(project: &Project, position: Position, class: &str, changes: &[Change]) -> bool {
    let program = project.program(position);
    let mut family = vec![class];
    let mut next = 0;
    while let Some(name) = family.get(next) {
        family.extend(program.unit(name).iter().flat_map(|unit| &unit.supertypes).map(|it| &**it));
        next += 1;
    }
    let bears_on_it = |change: &Change| {
        let outermost = change.subject.name.split('$').next().unwrap_or_default();
        matches!(change.subject.kind, DependencyKind::Setting | DependencyKind::Library)
            || family.iter().any(|name| name.split('$').next() == Some(outermost))
    };
    program.unit(class).is_none()
        || project.revisions[position].files.iter().any(|file| file.is_build_file)
        || changes.iter().any(bears_on_it)
}
