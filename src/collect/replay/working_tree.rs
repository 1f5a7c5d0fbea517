//! Uncommitted edits as one more revision, which is built and compared but runs no test.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::Replay;
use super::builder::add_built_revision;
use super::suite_recorder::SuiteRecorder;
use crate::collect::languages::definition::LanguageDefinition;
use crate::select::{self, Change};
use crate::study::{DependencyKind, Outcome, Position, Project, Revision, Run, TestId};

/// Stands for the run of a new test, to make it available. Selection reads only earlier runs.
const NOT_RUN: Run =
    Run { outcome: Outcome::Skipped, duration_ms: None, cases: None, message: None, trace: None };

impl Replay<'_> {
    /// Appends the user's uncommitted edits to the project, whose only suite must be its own.
    pub fn add_working_tree(&mut self, project: &mut Project) -> Result<()> {
        let Self { request, language, builder, .. } = self;
        let root = builder.history.working_folder()?;
        let ours = [&request.study, &request.generated_root].map(|it| it.canonicalize().ok());
        let is_left_out = |path: &Path| {
            // Only the start of the path is compared, because the study's lock begins as it does.
            let whole = root.join(path).into_os_string().into_encoded_bytes();
            ours.iter().flatten().any(|it| whole.starts_with(it.as_os_str().as_encoded_bytes()))
                || builder.front_end.is_output(&root, path)
        };
        let (history, id) = builder.tree.commit_working_tree(builder.history, &is_left_out)?;
        let revision = Revision {
            id: Revision::WORKING_TREE.into(),
            subject: None,
            is_working_tree: true,
            ..builder.describe(project, &history, &id)?
        };
        let mut build = builder.build_once(&id)?.or_error(|log| {
            anyhow!("the working tree does not build. {}", language.describe_failed_build(log))
        })?;
        let position = project.end();
        add_built_revision(project, revision, &mut *build)?;

        let runner = build.runner(&project.suites[0].name)?;
        let candidates = runner.candidates();
        project.suites[0].recorded = position.number();
        SuiteRecorder::default().carry_states(&mut project.suites[0], position, &*runner);
        let changes = select::changes(project, &project.suites[0], position);
        for test in &candidates {
            let is_known = project.suites[0].tests.get(position, test).is_some();
            if !is_known && may_be_new_test(*language, project, position, test, &changes) {
                project.suites[0].tests.set(position, test, Some(&NOT_RUN));
            }
        }
        project.suites[0].tests.retain(position, |test| candidates.contains(test));
        Ok(())
    }
}

/// Whether a candidate that the study does not know as a test may be one now.
///
/// If it is a unit of the program, it may be one that is only named like a test. Such a unit can
/// gain tests only by a change to the build, to itself, to a supertype, or to a unit nested in one.
fn may_be_new_test(
    language: &dyn LanguageDefinition,
    project: &Project,
    position: Position,
    candidate: &str,
    changes: &[Change],
) -> bool {
    let program = project.program(position);
    // A method that the study does not know is new, or the build's filters left it out.
    let candidate = match project.language.test_id(candidate) {
        TestId { container, case: Some(_), scope: None } => container,
        _ => candidate,
    };
    let has_changed_build = project.revisions[position].files.iter().any(|file| file.is_build_file);
    if program.unit(candidate).is_none() || has_changed_build {
        return true;
    }
    let mut with_supertypes = vec![candidate];
    let mut next = 0;
    while let Some(name) = with_supertypes.get(next) {
        if let Some(unit) = program.unit(name) {
            with_supertypes.extend(unit.supertypes.iter().map(|supertype| &**supertype));
        }
        next += 1;
    }
    changes.iter().any(|change| {
        let changed = language.outermost_unit(&change.subject.name);
        matches!(change.subject.kind, DependencyKind::Setting | DependencyKind::Library)
            || with_supertypes.iter().any(|name| language.outermost_unit(name) == changed)
    })
}
