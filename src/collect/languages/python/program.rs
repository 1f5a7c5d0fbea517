//! Python files as units. The effects of the top level are the initialiser, and each definition is a member.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};

use super::install::{Checkout, Environment};
use super::layout;
use crate::collect::languages::build_outcome::BuildOutcome;
use crate::collect::languages::snapshot::Snapshot;
use crate::study::{
    Access, Block, Body, CoveragePoints, Digest, Digester, Edge, EdgeLabel, Implementation, Member,
    MemberKind, Name, NameHash, Naming, SourceLocation, Unit, UnitProperty, UnitVersion,
};

/// An outline describes one Python file. The plugin's `outline.py` writes it.
#[derive(Deserialize)]
struct Outline {
    /// The first is the file's top level. A file that does not compile has none.
    members: Vec<OutlinedMember>,
    lines_of_code: u32,
    /// The code that never runs.
    unreachable: String,
    /// A text that changes when any code moves to another line.
    line_numbers: String,
}

/// One member of an outline. The plugin's `members.py` explains the fields.
#[derive(Deserialize)]
struct OutlinedMember {
    name: Name,
    kind: Kind,
    starts: Value,
    choices: Vec<Value>,
    blocks: Vec<Vec<(u32, String)>>,
    head: String,
    docstring: String,
    access: Access,
    position: u32,
    uses: Vec<String>,
    needs: Vec<String>,
    links: Vec<String>,
    sees: Vec<Sight>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Top,
    Function,
    Class,
    Constant,
}

/// A sight is something that code looks at, and that the recorder cannot see it look at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sight {
    /// The numbers of lines.
    Lines,
    /// The compiled code of functions.
    Code,
    /// The size or the mode of the files in a folder that it lists.
    Status,
    /// Any file.
    Anything,
}

/// One Python file as a unit of the program.
pub struct PythonFile {
    pub version: UnitVersion,
    pub bodies: Vec<(Digest, Body)>,
    /// It is 0 for a file that is neither a test nor the code under test.
    pub lines_of_code: u32,
    pub line_numbers: Digest,
    /// Whether importing it does more than define names.
    pub has_effects: bool,
    /// What the plugin's tracer needs of each function: its name, first edge, starts and choices.
    pub functions: Value,
    /// Each with the edge by which the function that has it is entered.
    sights: Vec<(u32, Sight)>,
}

/// A program is the Python files of a revision and those that its build wrote, by their paths.
pub type Program = BTreeMap<Name, Arc<PythonFile>>;

/// A reader makes the program of each revision. It outlines each version of a file only once.
#[derive(Default)]
pub struct ProgramReader {
    /// By a digest of the file's path and content.
    known: HashMap<Digest, Arc<PythonFile>>,
}

impl ProgramReader {
    pub fn read(
        &mut self,
        checkout: &Checkout<'_>,
        environment: &Environment<'_>,
        tracked: &[String],
        snapshot: &Snapshot,
    ) -> Result<Program> {
        let folder = tempfile::tempdir_in(&checkout.workspace.scratch)?;
        let outline_file = |key: &Digest| folder.path().join(key.to_string());
        let tracked: HashSet<&str> = tracked.iter().map(String::as_str).collect();

        // Each file has its path, whether the build wrote it, and a digest of all that.
        let mut files: Vec<(Name, bool, Digest)> = Vec::new();
        for (path, content) in snapshot.files(checkout.tree).filter(|it| it.0.ends_with(".py")) {
            let is_generated = !tracked.contains(&*path);
            let key = Digest::of(format!("{path} {is_generated} {content}"));
            // A file that is reached through a link to its folder is in the program by its own path.
            let is_reached_by_link =
                checkout.tree.join(&path).ancestors().skip(1).any(Path::is_symlink);
            if !is_generated || !(is_reached_by_link || path.starts_with("build/")) {
                files.push((path.into(), is_generated, key));
            }
        }
        let new_files: Vec<_> = files.iter().filter(|it| !self.known.contains_key(&it.2)).collect();
        if !new_files.is_empty() {
            let wanted = new_files.iter().map(|(path, is_generated, key)| {
                (
                    checkout.tree.join(&**path),
                    is_test(checkout, path),
                    is_generated,
                    outline_file(key),
                )
            });
            let request = json!({ "question": "outline", "files": wanted.collect::<Vec<_>>() });
            BuildOutcome::of(environment.ask::<usize>(checkout, request))?
                .or_error(|log| anyhow!("the Python files cannot be read:\n{log}"))?;
        }
        for (path, is_generated, key) in new_files {
            let outline = serde_json::from_slice(&fs::read(outline_file(key))?)?;
            let is_counted = !is_generated
                && checkout.within_folder(path).is_some_and(|it| !layout::is_aside(&it));
            let location = SourceLocation {
                source: Some(path.clone()),
                is_test: is_test(checkout, path),
                lines: Vec::new(),
            };
            self.known.insert(*key, Arc::new(PythonFile::of(&outline, *key, location, is_counted)));
        }
        Ok(files.into_iter().map(|(path, _, key)| (path, self.known[&key].clone())).collect())
    }
}

impl PythonFile {
    /// A file that does not compile is known by `key`, a digest of its path and content. `is_counted` says
    /// whether it counts for coverage and for the lines of code.
    fn of(outline: &Outline, key: Digest, mut location: SourceLocation, is_counted: bool) -> Self {
        let (mut digester, mut members, mut namings) =
            (Digester::default(), Vec::new(), Vec::new());
        let (mut bodies, mut functions, mut sights, mut entry) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for outlined in &outline.members {
            let (member, body) = outlined.member();
            digester.add(format!("{member:?} {}", outlined.position));
            if let Some(body) = member.body().zip(body) {
                functions.push(json!([outlined.name, entry, outlined.starts, outlined.choices]));
                sights.extend(outlined.sees.iter().map(|sight| (entry, *sight)));
                bodies.push(body);
            }
            entry += member.edge_count();
            members.push(member);
            namings.push(outlined.naming());
            location
                .lines
                .push(outlined.blocks.iter().flat_map(|it| with_end(it)).map(|it| it.0).collect());
        }
        let (mut digest, mut shape) = (digester.add(&outline.unreachable).finish(), Vec::new());
        if members.is_empty() {
            digest = key;
            shape.push(UnitProperty { name: "syntax".into(), digest });
        }
        let supertypes = Vec::new();
        let mut unit =
            Unit { digest, outside: false, supertypes, shape, members, counters: None, namings };
        if is_counted {
            unit.counters = coverage_points(&unit);
        }
        Self {
            version: UnitVersion { unit: Arc::new(unit), source_location: Arc::new(location) },
            bodies,
            lines_of_code: if is_counted { outline.lines_of_code } else { 0 },
            line_numbers: Digest::of(&outline.line_numbers),
            has_effects: outline.members.first().is_none_or(|top| !top.blocks[0].is_empty()),
            functions: functions.into(),
            sights,
        }
    }

    /// The sights of the functions that a test entered, which crossed these edges.
    pub fn sights(&self, crossed: &[u32]) -> impl Iterator<Item = Sight> {
        self.sights.iter().filter(|(entry, _)| crossed.contains(entry)).map(|(_, sight)| *sight)
    }
}

impl OutlinedMember {
    fn member(&self) -> (Member, Option<Body>) {
        let (kind, body) = match self.kind {
            Kind::Top => (MemberKind::Initialiser, Some(self.body())),
            Kind::Function => (MemberKind::Method, Some(self.body())),
            Kind::Class => (MemberKind::NestedType, None),
            Kind::Constant => (MemberKind::Field, None),
        };
        let texts = Digest::of_all(self.blocks.iter().flatten().map(|(_, text)| text));
        let implementation = body.as_ref().map_or(Implementation::Unobserved, |body| {
            Implementation::Code { body: body.digest(texts), edges: body.edge_count() as u32 }
        });
        let member = Member {
            kind,
            name: self.name.clone(),
            signature: Name::default(),
            inherited: false,
            modifiers: 0,
            annotations: Some(Digest::of(&self.docstring)),
            details: Some(Digest::of(&self.head)),
            implementation,
        };
        (member, body)
    }

    /// The graph is coarse. Its first block holds the code that may run in any case, and has an edge to
    /// the code behind each way of each condition. That tells an audit which lines a test cannot have run.
    fn body(&self) -> Body {
        let mut blocks = Vec::new();
        for lines in &self.blocks {
            let lines = with_end(lines).map(|(_, text)| Digest::of(text).short()).collect();
            blocks.push(Block { lines, edges: Vec::new(), handlers: Vec::new() });
        }
        let labels = [EdgeLabel::True, EdgeLabel::False].into_iter().cycle();
        blocks[0].edges = (1..self.blocks.len() as u32)
            .zip(labels)
            .map(|(to, label)| Edge { label, to })
            .collect();
        Body::new(vec![0], blocks)
    }

    fn naming(&self) -> Naming {
        let hashes = |names: &[String]| names.iter().map(|it| NameHash::of(it)).collect();
        let Self { access, position, .. } = *self;
        Naming {
            access,
            position,
            uses: hashes(&self.uses),
            needs: hashes(&self.needs),
            links: hashes(&self.links),
        }
    }
}

/// The lines of a block, and one more if there are any. An audit would take the last line of a block for
/// one after which a run always crosses an edge.
fn with_end(block: &[(u32, String)]) -> impl Iterator<Item = (u32, &str)> {
    let end = block.last().map(|_| (0, "end"));
    block.iter().map(|(number, text)| (*number, &**text)).chain(end)
}

fn is_test(checkout: &Checkout<'_>, path: &str) -> bool {
    layout::is_test(checkout.within_folder(path).as_deref().unwrap_or(path))
}

/// The edges that count for coverage. The entry of the top level does not, because importing a
/// file does not cover it, unless the file has branches and no function.
fn coverage_points(unit: &Unit) -> Option<CoveragePoints> {
    let with_code = unit.numbered_members().filter(|(member, _)| member.body().is_some());
    let mut entries: Vec<u32> = with_code.map(|(_, entry)| entry).collect();
    let branches = (0..unit.edge_count()).filter(|edge| entries.binary_search(edge).is_err());
    let branches: Vec<Vec<u32>> = branches.map(|edge| vec![edge]).collect();
    if entries.len() > 1 {
        entries.remove(0);
    } else if branches.is_empty() {
        return None;
    }
    Some(CoveragePoints { entries, branches })
}
