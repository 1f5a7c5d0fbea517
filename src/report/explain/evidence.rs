//! From a change to the files and hunks of the diff that made it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use similar::{Algorithm, DiffTag};

use super::hunks::{Extent, cut_to_member, write_hunks};
use super::outline::{Outline, SourcePlace};
use crate::report::prose::Tone;
use crate::report::wording;
use crate::select::{Change, ChangeKind, MemberName};
use crate::study::{
    self, ChangedFile, DependencyKind, FileStatus, Hunk, LineKind, MemberKind, Name, Position,
    Project,
};

/// A declaration's first line of code may lie a little below the line that was edited.
const DECLARATION_LINES: u32 = 2;

/// A diff is a revision seen as the files and hunks in which it differs from its baseline.
#[derive(Clone, Copy)]
pub struct Diff<'a> {
    pub project: &'a Project,
    pub position: Position,
}

/// This is a member's code at one revision: the hash of each canonical line, and the source line
/// that it was compiled from, or 0 if that is unknown.
#[derive(Default)]
struct MemberCode {
    canonical: Vec<[u8; 4]>,
    source_lines: Vec<u32>,
}

impl MemberCode {
    fn span(&self) -> Option<RangeInclusive<u32>> {
        span_of(&self.source_lines)
    }
}

/// From the first of the source lines to the last, without those that are unknown.
fn span_of(source_lines: &[u32]) -> Option<RangeInclusive<u32>> {
    let known = || source_lines.iter().copied().filter(|line| *line > 0);
    Some(known().min()?..=known().max()?)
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
        versions.into_iter().flatten().flat_map(|version| &version.source_location.source)
    }

    fn is_source_of(self, file: &ChangedFile, change: &Change) -> bool {
        let name = &*change.subject.name;
        let mut sources = self.sources(name).peekable();
        if sources.peek().is_some() {
            return sources.any(|path| **path == file.path);
        }
        // An import has names only.
        self.project.language.is_usual_source_of(name, &file.path)
    }

    /// The source files of the program, on either side.
    pub fn source_files(self) -> BTreeSet<&'a str> {
        let versions =
            self.sides().into_iter().flat_map(|side| self.project.program(side).versions());
        versions.filter_map(|(_, version)| version.source_location.source.as_deref()).collect()
    }

    /// The changed files that may have made the change. If none is found for something that the
    /// build can change by itself, such as a library, they are the build files.
    pub fn files(self, change: &Change) -> Vec<&'a ChangedFile> {
        let name = &*change.subject.name;
        let found = match change.subject.kind {
            DependencyKind::Unit if self.project.language.has_headers() => {
                self.files_of_preprocessed_unit(change)
            }
            DependencyKind::Unit | DependencyKind::SetUp | DependencyKind::DebugData => {
                return self.files_where(|file| self.is_source_of(file, change));
            }
            DependencyKind::Untracked => return self.all_files().iter().collect(),
            DependencyKind::TestCode => return Vec::new(),
            DependencyKind::Resource | DependencyKind::Declarations => self.files_of_resource(name),
            DependencyKind::File | DependencyKind::Presence | DependencyKind::Listing => {
                self.files_of_path(name)
            }
            _ => self.files_where(|file| wording::file_name(&file.path).starts_with(name)),
        };
        if found.is_empty() { self.files_where(|file| file.is_build_file) } else { found }
    }

    fn files_where(self, is_wanted: impl Fn(&ChangedFile) -> bool) -> Vec<&'a ChangedFile> {
        self.all_files().iter().filter(|file| is_wanted(file)).collect()
    }

    /// A preprocessed unit changes by its source or a header, or else by a definition in another
    /// source.
    fn files_of_preprocessed_unit(self, change: &Change) -> Vec<&'a ChangedFile> {
        let language = &self.project.language;
        let found = self
            .files_where(|file| self.is_source_of(file, change) || language.is_header(&file.path));
        if !found.is_empty() {
            return found;
        }
        let sources = self.source_files();
        self.files_where(|file| sources.contains(&*file.path))
    }

    /// A resource is a compiled class, a file on the search path, or the name under which a source
    /// file or a folder is imported.
    fn files_of_resource(self, name: &str) -> Vec<&'a ChangedFile> {
        let language = &self.project.language;
        if let Some(class) = language.class_of_resource(name) {
            return self.files_where(|file| self.sources(&class).any(|path| **path == file.path));
        }
        let sources = self.source_files();
        let folder = format!("{name}/");
        self.files_where(|file| {
            let is_imported_source = language.has_files_as_units()
                && sources.contains(&*file.path)
                && file.path.rsplit_once('.').is_some_and(|(stem, _)| stem == name);
            has_path_suffix(file, name) || is_imported_source || file.path.starts_with(&folder)
        })
    }

    /// Only the path's last part is compared, as the build may have copied it from elsewhere.
    fn files_of_path(self, path: &str) -> Vec<&'a ChangedFile> {
        let name = wording::file_name(path);
        self.files_where(|file| {
            let is_in_folder = format!("/{}", file.path).contains(&format!("/{name}/"));
            has_path_suffix(file, name) || (is_in_folder && file.status != FileStatus::Modified)
        })
    }

    /// The member's code at that revision, if it has any there.
    fn locate(self, member: &MemberName, side: Position) -> Option<MemberCode> {
        let version = self.project.program(side).version(&member.unit)?;
        let index = version.unit.members.iter().position(|candidate| member.names(candidate))?;
        let body = self.project.bodies.get(&version.unit.members[index].body()?)?;
        Some(MemberCode {
            canonical: body.lines(),
            source_lines: version.source_location.lines.get(index)?.clone(),
        })
    }

    /// The code of the changed member at the baseline, and at the revision itself.
    fn located(self, change: &Change) -> [MemberCode; 2] {
        self.sides().map(|side| {
            change.member.as_ref().and_then(|member| self.locate(member, side)).unwrap_or_default()
        })
    }

    /// The file, and the first line in it at which the compiled code differs.
    pub fn place(self, change: &Change) -> (Option<String>, Option<u32>) {
        let path = if change.subject.kind.is_program()
            && let Some(source) = self.sources(&change.subject.name).last()
        {
            Some(source.to_string())
        } else {
            self.files(change).first().map(|file| file.path.clone())
        };
        let [old, new] = self.located(change);
        let [old_lines, new_lines] = differing_lines(&old, &new);
        let line = new_lines.first().copied().or(new.span().map(|span| *span.start()));
        (path, line.or(old_lines.first().copied()))
    }

    /// The indexes of the hunks that bear on a change. A change is found in compiled code, so its
    /// hunks must be guessed. The first of these guesses that finds any wins: the hunks that edit a
    /// line whose code differs, those that edit the member, those that mention its name, and all.
    fn relevant(self, change: &Change, hunks: &[Hunk]) -> Vec<usize> {
        let [old, new] = self.located(change);
        let [old_lines, new_lines] = differing_lines(&old, &new);
        let touches_differing = |hunk: &Hunk| {
            hunk.edits().any(|line| match line.kind {
                LineKind::Removed => old_lines.contains(&line.old),
                _ => new_lines.contains(&line.new),
            })
        };
        let near = |side: &MemberCode, line: u32| {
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
        let guesses: [&dyn Fn(&Hunk) -> bool; _] = [&touches_differing, &touches_member, &mentions];
        for guess in guesses {
            let found: Vec<usize> =
                (0..hunks.len()).filter(|&index| guess(&hunks[index])).collect();
            if !found.is_empty() {
                return found;
            }
        }
        (0..hunks.len()).collect()
    }

    /// Where an editor finds the change. What was removed is found at the baseline.
    pub fn source_place(self, change: &Change) -> Option<SourcePlace> {
        let (path, line) = self.place(change);
        let [baseline, position] = self.sides();
        let position = if change.kind == ChangeKind::Removed { baseline } else { position };
        Some(SourcePlace { position, path: path?, line })
    }

    /// Where the member's code lies at that revision.
    fn extent(self, member: &MemberName, side: Position) -> Extent {
        let span = self.locate(member, side).and_then(|code| code.span());
        let is_strewn = matches!(member.kind, MemberKind::Initialiser | MemberKind::Constructor);
        // A lambda lies within its method, and so does a nested function.
        let is_apart = |other: &RangeInclusive<u32>| match &span {
            _ if is_strewn => true,
            Some(own) => other.end() < own.start() || own.end() < other.start(),
            None => member.kind == MemberKind::Method,
        };
        let mut other_methods = Vec::new();
        if let Some(version) = self.project.program(side).version(&member.unit) {
            for (other, lines) in version.unit.members.iter().zip(&version.source_location.lines) {
                if other.kind == MemberKind::Method {
                    other_methods.extend(span_of(lines).filter(is_apart));
                }
            }
        }
        Extent { span, other_methods }
    }

    /// The hunks that bear on a change, cut down to the changed member.
    fn hunks_of(self, change: &Change, all: Vec<Hunk>) -> Vec<Hunk> {
        let relevant = self.relevant(change, &all).into_iter().map(|index| all[index].clone());
        let Some(member) = &change.member else { return relevant.collect() };
        let name = match member.kind {
            MemberKind::Constructor => member.unit.rsplit(['.', '$']).next(),
            _ => member.name.rsplit('.').next(),
        };
        let extents = self.sides().map(|side| self.extent(member, side));
        cut_to_member(relevant.collect(), name.unwrap_or_default(), &extents)
    }

    /// Writes the hunks behind a change. If its own source is unedited, it writes those of the
    /// constants among `all` that the compiler may have copied into it.
    pub fn show_change(self, outline: &mut Outline, change: &Change, all: &[Change]) {
        let files = self.files(change);
        for file in &files {
            let is_preprocessed =
                change.subject.kind == DependencyKind::Unit && self.project.language.has_headers();
            if is_preprocessed && !self.is_source_of(file, change) {
                self.show_whole_file(outline, file);
                continue;
            }
            let place = SourcePlace {
                path: file.path.clone(),
                ..self.source_place(change).unwrap_or_else(|| self.place_of(file))
            };
            self.show_file(outline, file, place, |hunks| self.hunks_of(change, hunks));
        }
        if files.is_empty()
            && (change.member.is_some() || change.subject.kind == DependencyKind::TestCode)
        {
            outline.say(Tone::Quiet, "Its source is the same: the compiler copied in another constant, or bound a name anew.");
            let is_constant = |other: &&Change| {
                other.kind == ChangeKind::Details
                    && other.member.as_ref().is_some_and(|member| member.kind == MemberKind::Field)
            };
            for constant in
                all.iter().filter(is_constant).filter(|constant| !self.files(constant).is_empty())
            {
                self.show_change(outline, constant, all);
            }
        }
    }

    pub fn show_whole_file(self, outline: &mut Outline, file: &ChangedFile) {
        self.show_file(outline, file, self.place_of(file), |hunks| hunks);
    }

    fn place_of(self, file: &ChangedFile) -> SourcePlace {
        SourcePlace { position: self.position, path: file.path.clone(), line: None }
    }

    /// Writes the hunks that `choose` leaves. Without a patch, it names the place.
    fn show_file(
        self,
        outline: &mut Outline,
        file: &ChangedFile,
        place: SourcePlace,
        choose: impl Fn(Vec<Hunk>) -> Vec<Hunk>,
    ) {
        if let Some(patch) = &file.patch {
            write_hunks(outline, &self.place_of(file), &choose(study::hunks(patch)));
            return;
        }
        let line = match place.line {
            Some(line) if place.position == self.position => format!(", new line {line}"),
            Some(line) => format!(", old line {line}"),
            None => String::new(),
        };
        let size = match file.line_counts {
            Some((added, removed)) => format!("+{added} -{removed} in the file"),
            None => "binary".into(),
        };
        outline.say(Tone::Quiet, format!("{}{line}  ({size})", file.path)).place = Some(place);
    }

    /// Says how to get the diffs, if the study has none.
    pub fn note_missing_source(self, outline: &mut Outline) {
        if !self.project.has_source() && !self.all_files().is_empty() {
            let advice = "This study holds no source. With --repo CLONE the diffs appear here.";
            outline.say(Tone::Quiet, advice);
        }
    }
}

/// The source lines, old and new, of the canonical lines that differ.
fn differing_lines(old: &MemberCode, new: &MemberCode) -> [BTreeSet<u32>; 2] {
    let edits = similar::capture_diff_slices(Algorithm::Myers, &old.canonical, &new.canonical);
    let edits = || edits.iter().filter(|edit| edit.tag() != DiffTag::Equal);
    let lines = |side: &MemberCode, indexes: Vec<usize>| {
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

fn has_path_suffix(file: &ChangedFile, suffix: &str) -> bool {
    file.path == suffix || file.path.ends_with(&format!("/{suffix}"))
}
