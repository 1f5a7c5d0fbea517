//! The options that every command shares, and the study that they name.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::lookup;
use crate::cli::messages::note;
use crate::history::{History, restore_versions};
use crate::report::{self, Analysis, Format, ListingScope, Narrowed, Query};
use crate::select::Technique;
use crate::store;
use crate::study::{BrokenTestPolicy, Cause, Named, Project, Study};

pub const DEFAULT_STUDY: &str = "rtscope.db";

/// A parser for one of our named enums that lists its values in the help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: Named + std::str::FromStr<Err = anyhow::Error> + Send + Sync,
{
    let names = PossibleValuesParser::new(T::ALL.iter().map(|value| value.name()));
    names.try_map(|name| name.parse::<T>())
}

/// The options that every command takes.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// The study [default: rtscope.db; if that is absent, the explorer and the tables use the built-in sample]
    #[arg(long, global = true, value_name = "FILE")]
    pub study: Option<PathBuf>,
    /// Read the built-in sample
    #[arg(long, global = true, conflicts_with = "study")]
    pub sample: bool,
    /// Only this project; for collect and import, the name to give it
    #[arg(long, global = true, value_name = "NAME")]
    pub project: Vec<String>,
    /// Only this suite, or this union of suites, such as mwt+rgt or rgt-all
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    pub suite: Vec<String>,
    /// Only this technique, such as file or method, or an imported one; for import, the name to give it
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    pub technique: Vec<Technique>,
    /// Leave out the selections that have this cause
    #[arg(long, global = true, value_name = "CAUSE", value_delimiter = ',', value_parser = one_of::<Cause>())]
    pub ignore: Vec<Cause>,
    /// Which generated tests count: those that compile at every commit, each until it first breaks, or
    /// each wherever it compiles
    #[arg(long, global = true, value_name = "WHEN", default_value = "throughout", value_parser = one_of::<BrokenTestPolicy>())]
    pub keep: BrokenTestPolicy,
    /// A clone, or a folder around a base and its versions, that supplies subjects and diffs to a study without source
    #[arg(long, global = true, value_name = "DIR")]
    pub repo: Vec<PathBuf>,
    /// How to print results
    #[arg(long, global = true, default_value = "text", value_parser = one_of::<Format>())]
    pub format: Format,
}

impl Options {
    /// The file that a reading command is to open. `None` stands for the built-in sample.
    pub fn study_to_read(&self) -> Option<&Path> {
        if let Some(named) = &self.study {
            return Some(named);
        }
        let default = Path::new(DEFAULT_STUDY);
        let is_there = default.symlink_metadata().is_ok() || store::is_begun(default);
        if is_there && !self.sample { Some(default) } else { None }
    }

    /// Fails if the sample would be read although neither it nor one of its projects is named.
    /// Scripts act on `check` and `select`, and would take an answer about the sample for one about
    /// their project.
    pub fn refuse_unnamed_sample(&self) -> Result<()> {
        let is_named = self.sample || !self.project.is_empty();
        ensure!(
            self.study_to_read().is_some() || is_named,
            "there is no {DEFAULT_STUDY} here; name a study with --study, make one with \
             `rtscope collect`, or read the built-in sample with --sample"
        );
        Ok(())
    }

    /// Reads the study, and restores its source from `--repo`. `sample` reads as much of the
    /// built-in sample as is needed.
    fn load_stored(&self, sample: impl FnOnce() -> Result<Study>) -> Result<Study> {
        let mut study = self.study_to_read().map_or_else(sample, store::open)?;
        ensure!(
            !study.projects.is_empty(),
            "the study holds no commits yet; `rtscope collect` adds them"
        );
        let mut found = Vec::new();
        for project in study.projects.iter_mut().filter(|it| it.is_of_variants()) {
            found.extend(restore_versions(&self.repo, project)?.into_iter().flatten());
        }
        for folder in
            self.repo.iter().filter(|folder| !found.iter().any(|it| it.starts_with(folder)))
        {
            ensure!(
                !study.projects.iter().all(Project::is_of_variants),
                "{} does not hold the base and the versions of a project in the study; --repo may be given for each",
                folder.display()
            );
            let history = History::open(folder)?;
            let mut is_used = false;
            for project in &mut study.projects {
                is_used |= history.restore_source(project)?;
            }
            ensure!(
                is_used,
                "{} lacks commits of every project in the study; is it a full clone of one?",
                folder.display()
            );
        }
        Ok(study)
    }

    /// The whole study with the tests that `--keep` keeps, and the unions that `--suite` names.
    pub fn load_all(&self) -> Result<Study> {
        self.load_kept(store::whole_sample)
    }

    fn load_kept(&self, sample: impl FnOnce() -> Result<Study>) -> Result<Study> {
        let mut study = self.load_stored(sample)?;
        for project in &mut study.projects {
            for suite in &mut project.suites {
                suite.keep(self.keep);
            }
            for name in &self.suite {
                project.add_union(name);
            }
        }
        Ok(study)
    }

    /// Reads the projects and suites that the options name.
    pub fn load(&self) -> Result<Study> {
        self.narrow(self.load_kept(|| store::sample(&self.project))?)
    }

    /// Like [`Self::load`], but leaves out the projects of releases, in which nothing is selected.
    pub fn load_commits(&self) -> Result<Study> {
        let mut study = self.load()?;
        study.projects.retain(|project| !project.is_of_releases());
        ensure!(!study.projects.is_empty(), crate::report::NO_COMMITS);
        Ok(study)
    }

    /// Like [`Self::load`], but keeps every test and adds no union, as a copy of the study needs
    /// it.
    pub fn load_as_stored(&self) -> Result<Study> {
        self.narrow(self.load_stored(|| store::sample(&self.project))?)
    }

    fn narrow(&self, mut study: Study) -> Result<Study> {
        if self.study_to_read().is_none() && !self.sample {
            note(&format!("There is no {DEFAULT_STUDY} here, so this is the built-in sample."));
        }
        self.check_names(&study)?;
        let is_wanted =
            |wanted: &[String], name: &String| wanted.is_empty() || wanted.contains(name);
        study.projects.retain(|project| is_wanted(&self.project, &project.name));
        for project in &mut study.projects {
            crate::measure::keep_suites(project, |suite| is_wanted(&self.suite, &suite.name));
        }
        for name in &self.suite {
            let mut suites = study.projects.iter().flat_map(|project| &project.suites);
            ensure!(
                suites.any(|suite| suite.name == *name),
                "the study has no suite {name:?} in {}",
                self.project.join(" or ")
            );
        }
        Ok(study)
    }

    /// Fails if the options name a project, a suite or a technique that the study lacks.
    pub fn check_names(&self, study: &Study) -> Result<()> {
        let projects: Vec<&str> = study.projects.iter().map(|project| &*project.name).collect();
        let suites: Vec<&str> = study
            .projects
            .iter()
            .flat_map(|project| &project.suites)
            .map(|suite| &*suite.name)
            .collect();
        for (kind, wanted, known) in
            [("project", &self.project, projects), ("suite", &self.suite, suites)]
        {
            if let Some(unknown) = wanted.iter().find(|name| !known.contains(&name.as_str())) {
                return Err(lookup::not_found(kind, unknown, known));
            }
        }
        let known = [Technique::BUILT_IN, &report::techniques(&study.projects)].concat();
        if let Some(unknown) = self.technique.iter().find(|it| !known.contains(it)) {
            let known: Vec<&str> = Technique::in_order(known).iter().map(|it| it.name()).collect();
            return Err(crate::cli::messages::usage(&format!(
                "the study has no technique {:?}, only {}",
                unknown.name(),
                known.join(", ")
            )));
        }
        Ok(())
    }

    /// Prepares to measure a study that one of the `load` methods has returned.
    pub fn analysis<'a>(&self, study: &'a Study) -> Result<Analysis<'a>> {
        Analysis::new(
            study,
            Narrowed { projects: !self.project.is_empty(), suites: !self.suite.is_empty() },
        )
    }

    pub fn query<'a>(&self, analysis: &'a Analysis<'a>) -> Query<'a> {
        let techniques = self.techniques(analysis.techniques.clone());
        Query {
            keep: self.keep,
            has_named_techniques: !self.technique.is_empty(),
            ..Query::new(analysis, techniques, self.ignore.iter().copied().collect())
        }
    }

    pub fn scope<'a>(&self, study: &'a Study) -> ListingScope<'a> {
        ListingScope::new(
            study.projects.iter(),
            self.techniques(report::usual_techniques(study)),
            self.ignore.iter().copied().collect(),
        )
    }

    fn techniques(&self, all: Vec<Technique>) -> Vec<Technique> {
        if self.technique.is_empty() {
            all
        } else {
            Technique::in_order(self.technique.iter().copied())
        }
    }
}
