//! From a change to the files and hunks of the diff that made it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use similar::{Algorithm, DiffTag};

use super::prose::{Prose, Tone};
use super::wording;
use crate::select::{Change, ChangeKind, MemberName};
use crate::study::{
    self, ChangedFile, DependencyKind, FileStatus, Hunk, LineKind, MemberKind, Name, Position,
    Project,
};
use crate::text;

/// A declaration's first line of code may lie a little below the line that was edited.
const DECLARATION_LINES: u32 = 2;

/// A revision, seen as a diff against its baseline.
#[derive(Clone, Copy)]
pub struct Diff<'a> {
    pub project: &'a Project,
    pub position: Position,
}

/// The hunks that have been shown, by file and index, so that none is shown twice.
pub type Shown = BTreeSet<(String, Option<usize>)>;

/// A member's code at one revision.
#[derive(Default)]
struct Located {
    canonical: Vec<[u8; 4]>,
    source_lines: Vec<u32>,
}

impl Located {
    fn span(&self) -> Option<RangeInclusive<u32>> {
        let known = || self.source_lines.iter().copied().filter(|line| *line > 0);
        Some(known().min()?..=known().max()?)
    }
}

impl<'a> Diff<'a> {
    fn all_files(self) -> &'a [ChangedFile] {
        &self.project.revisions[self.position].files
    }

    /// The baseline, then the revision itself.
    fn sides(self) -> [Position; 2] {
        [self.project.revisions[self.position].baseline.unwrap_or(self.position), self.position]
    }

    fn sources(self, unit: &str) -> impl Iterator<Item = &'a Name> {
        let versions = self.sides().map(|side| self.project.program(side).version(unit));
        versions.into_iter().flatten().flat_map(|version| &version.placement.source)
    }

    fn is_source_of(self, file: &ChangedFile, change: &Change) -> bool {
        let name = &*change.subject.name;
        let mut sources = self.sources(name).peekable();
        if sources.peek().is_some() {
            return sources.any(|path| **path == file.path);
        }
        // An import has names only.
        let class = format!("/{}", name.split('$').next().unwrap_or(name).replace('.', "/"));
        file.path == name
            || format!("/{}", file.path).rsplit_once('.').is_some_and(|it| it.0.ends_with(&class))
    }

    /// The source files of the program, on either side.
    pub fn source_files(self) -> BTreeSet<&'a str> {
        let versions =
            self.sides().into_iter().flat_map(|side| self.project.program(side).versions());
        versions.filter_map(|(_, version)| version.placement.source.as_deref()).collect()
    }

    pub fn files(self, change: &Change) -> Vec<&'a ChangedFile> {
        let name = &*change.subject.name;
        let files = |wanted: &dyn Fn(&ChangedFile) -> bool| -> Vec<&'a ChangedFile> {
            self.all_files().iter().filter(|file| wanted(file)).collect()
        };
        let ends_with = |file: &ChangedFile, tail: &str| {
            file.path == tail || file.path.ends_with(&format!("/{tail}"))
        };
        let found = match change.subject.kind {
            // A header may have changed it, or a definition in another source.
            DependencyKind::Unit if wording::is_c(name) => {
                let near =
                    files(&|file| self.is_source_of(file, change) || file.path.ends_with(".h"));
                if near.is_empty() { files(&|file| wording::is_c(&file.path)) } else { near }
            }
            DependencyKind::Unit => {
                return files(&|file| self.is_source_of(file, change));
            }
            DependencyKind::Unseen => return files(&|_| true),
            DependencyKind::TestCode => return Vec::new(),
            DependencyKind::Resource => match name.strip_suffix(".class") {
                Some(class) => files(&|file| {
                    self.sources(&class.replace('/', ".")).any(|path| **path == file.path)
                }),
                // For Python it is the stem of an import.
                None => files(&|file| {
                    ends_with(file, name)
                        || file
                            .path
                            .strip_prefix(name)
                            .is_some_and(|rest| rest == ".py" || rest.starts_with('/'))
                }),
            },
            DependencyKind::File | DependencyKind::Presence | DependencyKind::Listing => {
                // The build may have copied it from somewhere else in the tree.
                let last = name.rsplit('/').next().unwrap_or(name);
                let is_entry = |file: &ChangedFile| {
                    file.status != FileStatus::Modified
                        && format!("/{}", file.path).contains(&format!("/{last}/"))
                };
                files(&|file| ends_with(file, last) || is_entry(file))
            }
            _ => files(&|file| {
                file.path.rsplit('/').next().is_some_and(|file| file.starts_with(name))
            }),
        };
        if found.is_empty() { files(&|file| file.is_build_file) } else { found }
    }

    fn locate(self, member: &MemberName, side: Position) -> Option<Located> {
        let version = self.project.program(side).version(&member.unit)?;
        let index = version.unit.members.iter().position(|candidate| member.names(candidate))?;
        let body = self.project.bodies.get(&version.unit.members[index].body()?)?;
        Some(Located {
            canonical: body.lines(),
            source_lines: version.placement.lines.get(index)?.clone(),
        })
    }

    fn located(self, change: &Change) -> [Located; 2] {
        self.sides().map(|side| {
            change.member.as_ref().and_then(|member| self.locate(member, side)).unwrap_or_default()
        })
    }

    /// The file, and the first line in it at which the compiled code differs.
    pub fn place(self, change: &Change) -> (Option<String>, Option<u32>) {
        let own =
            self.sources(&change.subject.name).last().filter(|_| change.subject.kind.is_program());
        let path = own
            .map(|path| path.to_string())
            .or_else(|| Some(self.files(change).first()?.path.clone()));
        let [old, new] = self.located(change);
        let [old_lines, new_lines] = differing_lines(&old, &new);
        let line = new_lines.first().copied().or(new.span().map(|span| *span.start()));
        (path, line.or(old_lines.first().copied()))
    }

    /// The indexes of the hunks that bear on a change: the narrowest guess that finds any.
    fn relevant(self, change: &Change, hunks: &[Hunk]) -> Vec<usize> {
        let [old, new] = self.located(change);
        let [old_lines, new_lines] = differing_lines(&old, &new);
        let touches_differing = |hunk: &Hunk| {
            hunk.edits().any(|line| match line.kind {
                LineKind::Removed => old_lines.contains(&line.old),
                _ => new_lines.contains(&line.new),
            })
        };
        let near = |side: &Located, line: u32| {
            side.span().is_some_and(|span| {
                (span.start().saturating_sub(DECLARATION_LINES)..=*span.end()).contains(&line)
            })
        };
        let touches_member = |hunk: &Hunk| {
            hunk.edits().any(|line| match line.kind {
                LineKind::Removed => near(&old, line.old),
                _ => near(&new, line.new),
            })
        };
        let word = match &change.member {
            Some(member) if member.kind != MemberKind::Initialiser => &*member.name,
            _ => change.subject.name.rsplit([':', '.', '$']).next().unwrap_or_default(),
        };
        let may_be_named = change.member.is_some()
            || !matches!(
                change.kind,
                ChangeKind::Reordered | ChangeKind::Added | ChangeKind::Removed
            );
        let mentions =
            |hunk: &Hunk| may_be_named && hunk.lines.iter().any(|line| line.text.contains(word));
        let guesses: [&dyn Fn(&Hunk) -> bool; _] =
            [&touches_differing, &touches_member, &mentions, &|_| true];
        let matching = guesses.iter().map(|guess| {
            (0..hunks.len()).filter(|&index| guess(&hunks[index])).collect::<Vec<_>>()
        });
        matching.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub fn show_change(
        self,
        prose: &mut Prose,
        change: &Change,
        all: &[Change],
        shown: &mut Shown,
    ) {
        let files = self.files(change);
        for file in &files {
            if wording::is_c(&change.subject.name) && !self.is_source_of(file, change) {
                self.show_file(prose, file, None, shown, |hunks| (0..hunks.len()).collect());
                continue;
            }
            let line = self.place(change).1;
            self.show_file(prose, file, line, shown, |hunks| self.relevant(change, hunks));
        }
        if files.is_empty()
            && (change.member.is_some() || change.subject.kind == DependencyKind::TestCode)
        {
            prose.say(Tone::Quiet, "Its source is the same: the compiler copied in another constant, or bound a name anew.");
            let is_constant = |other: &&Change| {
                other.kind == ChangeKind::Details
                    && other.member.as_ref().is_some_and(|member| member.kind == MemberKind::Field)
            };
            for constant in
                all.iter().filter(is_constant).filter(|constant| !self.files(constant).is_empty())
            {
                self.show_change(prose, constant, all, shown);
            }
        }
    }

    pub fn show_file(
        self,
        prose: &mut Prose,
        file: &ChangedFile,
        line: Option<u32>,
        shown: &mut Shown,
        choose: impl Fn(&[Hunk]) -> Vec<usize>,
    ) {
        let Some(patch) = &file.patch else {
            let place = line.map_or(file.path.clone(), |line| format!("{}:{line}", file.path));
            let size = file
                .line_counts
                .map_or("binary".into(), |(added, removed)| format!("+{added} -{removed}"));
            prose.say(Tone::Quiet, format!("{place}  {size}"));
            if !self.project.has_source() && shown.insert(Default::default()) {
                prose.say(
                    Tone::Quiet,
                    "This study holds no source. With --repo CLONE the diff appears here.",
                );
            }
            return;
        };
        let hunks = study::hunks(patch);
        let chosen = choose(&hunks);
        let fresh: Vec<usize> = chosen
            .iter()
            .copied()
            .filter(|&index| shown.insert((file.path.clone(), Some(index))))
            .collect();
        let note = if fresh.is_empty() && !chosen.is_empty() { ", as above" } else { "" };
        prose.say(Tone::Quiet, format!("{}{note}", file.path));
        for (nth, index) in fresh.into_iter().enumerate() {
            if nth > 0 {
                prose.paragraph().lead(Tone::Quiet, "   ⋮");
            }
            show_hunk(prose, &hunks[index]);
        }
    }
}

/// The source lines, old and new, of the canonical lines that differ.
fn differing_lines(old: &Located, new: &Located) -> [BTreeSet<u32>; 2] {
    let edits = similar::capture_diff_slices(Algorithm::Myers, &old.canonical, &new.canonical);
    let edits = || edits.iter().filter(|edit| edit.tag() != DiffTag::Equal);
    let lines = |side: &Located, indexes: Vec<usize>| {
        indexes
            .into_iter()
            .filter_map(|index| side.source_lines.get(index).copied())
            .filter(|line| *line > 0)
            .collect()
    };
    [
        lines(old, edits().flat_map(|edit| edit.old_range()).collect()),
        lines(new, edits().flat_map(|edit| edit.new_range()).collect()),
    ]
}

/// Without the indentation that all its lines share, as panes are narrow.
fn show_hunk(prose: &mut Prose, hunk: &Hunk) {
    let texts: Vec<_> = hunk.lines.iter().map(|line| text::printable(&line.text)).collect();
    let filled = texts.iter().filter(|text| !text.trim_start_matches(' ').is_empty());
    let indent =
        filled.map(|text| text.len() - text.trim_start_matches(' ').len()).min().unwrap_or(0);
    for (line, text) in hunk.lines.iter().zip(&texts) {
        let (tone, mark, number) = match line.kind {
            LineKind::Context => (Tone::Plain, "   ", line.new),
            LineKind::Removed => (Tone::Removed, " - ", line.old),
            LineKind::Added => (Tone::Added, " + ", line.new),
        };
        let paragraph =
            prose.paragraph().lead(Tone::Quiet, format!("{number:>4}")).lead(tone, mark);
        paragraph.text(tone, text.get(indent..).unwrap_or_default()).is_code = true;
    }
}
