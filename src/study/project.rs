//! A project and its revisions.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Bodies, Language, MutantSample, Name, Position, Program, ShardLabel, Suite, Timeline,
    UnitVersion,
};
use crate::study::Named;

/// One program with its revisions, and the suites that were recorded on them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Project {
    pub name: String,
    pub kind: ProjectKind,
    pub language: Language,
    /// What a reader should know about it.
    pub description: Option<String>,
    /// Whether its history was made up to teach. Such a project is in no average.
    pub is_for_teaching: bool,
    /// The settings with which it was collected. An imported project has none.
    pub settings: Option<SettingsHashes>,
    /// Which part of a longer history it is, if it is one shard of that.
    pub shard: Option<ShardLabel>,
    /// For variants: a hash of the list of tests and of the folders that are recorded so far.
    pub variants_digest: Option<String>,
    pub revisions: Vec<Revision>,
    /// The classes or source files of the program at each revision.
    pub units: Timeline<Name, UnitVersion>,
    pub bodies: Bodies,
    pub suites: Vec<Suite>,
    /// By the id of the commit that was mutated. A shard may lack that commit.
    pub mutant_samples: BTreeMap<String, MutantSample>,
    /// The commits at which a test starts to fail in a suite that the user has left out. They are
    /// faults for the other suites to find. This is not stored.
    pub failures_elsewhere: Vec<Position>,
}

/// What the revisions of a project are.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = ProjectKind::unknown_name)]
pub enum ProjectKind {
    /// A history. Each commit is compared with the last one before it that built.
    #[default]
    Commits,
    /// The first revision is a base, with which each of the others is compared. Tests are
    /// recorded at the base only.
    Variants,
    /// Tests are generated for each release and run at all later ones. Nothing is selected.
    Releases,
}

impl ProjectKind {
    /// What people call one revision of such a project.
    pub fn revision_noun(self) -> &'static str {
        match self {
            Self::Commits => "commit",
            Self::Variants => "version",
            Self::Releases => "release",
        }
    }
}

/// The settings that decide what is built and run. Their values may be private, so each has a hash.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SettingsHashes {
    /// The key and the hash of each setting that differs from its default.
    pub hashes: Vec<(String, String)>,
    /// Whether a password could be guessed from them, so that an export must leave them out.
    pub covers_secrets: bool,
}

impl SettingsHashes {
    /// The key of the project's folder within its repository, which is never a secret.
    pub const FOLDER: &str = "folder";

    pub fn get(&self, key: &str) -> Option<&str> {
        self.hashes.iter().find(|(known, _)| known == key).map(|(_, hash)| hash.as_str())
    }
}

impl std::fmt::Display for SettingsHashes {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.hashes.is_empty() {
            return formatter.write_str("defaults");
        }
        let parts: Vec<_> = self.hashes.iter().map(|(key, hash)| format!("{key}:{hash}")).collect();
        formatter.write_str(&parts.join(" "))
    }
}

/// One commit, variant or release of a project.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Revision {
    /// The full commit id, or the version's name.
    pub id: String,
    /// Seconds since 1970.
    pub time: Option<i64>,
    pub subject: Option<String>,
    pub built: bool,
    /// Whether it stands for uncommitted edits. Such a revision is never stored.
    pub is_working_tree: bool,
    /// The revision that it is compared with. It always lies earlier, and built.
    pub baseline: Option<Position>,
    /// Why it did not build.
    pub log: Option<String>,
    /// What differs from the baseline.
    pub files: Vec<ChangedFile>,
    pub lines_of_code: Option<LinesOfCode>,
    /// How long its build took, without the reading of its program.
    pub build_time: Option<Duration>,
    /// How long it took to read its program and compare that with the baseline's.
    pub analysis: Option<Duration>,
}

/// How many lines of a revision are neither blank nor only a comment.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LinesOfCode {
    pub main: u32,
    pub tests: u32,
}

impl Revision {
    /// The id under which uncommitted edits are shown.
    pub const WORKING_TREE: &str = "working tree";

    pub fn short_id(&self) -> &str {
        let is_commit = self.id.len() >= 40 && self.id.bytes().all(|b| b.is_ascii_hexdigit());
        if is_commit { &self.id[..8] } else { &self.id }
    }
}

/// A file that differs between a revision and its baseline.
#[derive(Debug, Clone, PartialEq)]
pub struct ChangedFile {
    pub path: String,
    pub status: FileStatus,
    /// Whether it describes the build, and so may explain a changed library or setting.
    pub is_build_file: bool,
    /// Lines added and removed; unknown for a binary file.
    pub line_counts: Option<(u32, u32)>,
    /// The hunks of a unified diff. Absent for binary or huge files, and in a study without source.
    pub patch: Option<String>,
}

/// What a revision did to a file.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = FileStatus::unknown_name)]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
}

impl Project {
    pub fn program(&self, position: Position) -> Program<'_> {
        Program { units: &self.units, position }
    }

    pub fn is_of_releases(&self) -> bool {
        self.kind == ProjectKind::Releases
    }

    pub fn is_of_variants(&self) -> bool {
        self.kind == ProjectKind::Variants
    }

    pub fn is_imported(&self) -> bool {
        self.suites.iter().all(|suite| suite.imported_from().is_some())
    }

    pub fn revision_noun(&self) -> &'static str {
        self.kind.revision_noun()
    }

    /// How many commits, releases or versions it has. The base of a C program is no version.
    pub fn size(&self) -> usize {
        self.revisions.len() - usize::from(self.is_of_variants())
    }

    /// The position that a further revision would get.
    pub fn end(&self) -> Position {
        Position::new(self.revisions.len())
    }

    pub fn positions(&self) -> impl DoubleEndedIterator<Item = Position> + Clone + use<> {
        Position::range(0..self.revisions.len())
    }

    pub fn last_built(&self) -> Option<Position> {
        self.revisions.iter().rposition(|revision| revision.built).map(Position::new)
    }

    /// Whether the revision built, and the suite is recorded there.
    pub fn is_known(&self, suite: &Suite, position: Position) -> bool {
        position < suite.end() && self.revisions.get(position.index()).is_some_and(|it| it.built)
    }

    /// The last revision that built, among those at which the suite is recorded.
    pub fn last_of(&self, suite: &Suite) -> Option<Position> {
        let recorded = if self.is_of_variants() { suite.recorded.min(1) } else { suite.recorded };
        self.revisions.iter().take(recorded).rposition(|revision| revision.built).map(Position::new)
    }

    /// The revision for which a generated or imported suite was written, once that is recorded.
    pub fn written_at(&self, suite: &Suite) -> Option<Position> {
        let id = suite.generation.written_at.as_ref()?;
        self.revisions
            .iter()
            .take(suite.recorded)
            .position(|revision| revision.built && revision.id == *id)
            .map(Position::new)
    }

    /// The revisions that `name` may mean: an id, the start of one, or a position.
    pub fn find(&self, name: &str) -> Vec<Position> {
        let name = name.trim();
        let matching = |fits: &dyn Fn(Position, &str) -> bool| -> Vec<Position> {
            Position::range(0..self.revisions.len())
                .filter(|&at| fits(at, &self.revisions[at].id))
                .collect()
        };
        // Like git, take no fewer than four characters for an id.
        let readings = [
            matching(&|_, id| id == name),
            matching(&|_, id| name.len() >= 4 && id.starts_with(&name.to_lowercase())),
            matching(&|at, _| name.parse() == Ok(at.number())),
        ];
        readings.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub fn has_source(&self) -> bool {
        self.revisions.iter().any(|revision| revision.subject.is_some())
    }
}

impl FileStatus {
    /// The letter by which git abbreviates the status.
    pub fn letter(self) -> char {
        match self {
            Self::Added => 'A',
            Self::Modified => 'M',
            Self::Deleted => 'D',
        }
    }
}
