//! Python files as units: the top level is the initialiser, and each function a method.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde_json::json;

use super::environment::{Checkout, Environment};
use super::interpreter::TOOL_LIMIT;
use super::layout;
use crate::collect::languages::build_outcome::BuildOutcome;
use crate::collect::languages::snapshot::Snapshot;
use crate::study::{
    Block, Body, CoveragePoints, Digest, Digester, Edge, EdgeLabel, Implementation, Member,
    MemberKind, Name, SourceLocation, Unit, UnitProperty, UnitVersion,
};

/// An outline describes one Python file. The plugin's `outline.py` writes it.
#[derive(Deserialize)]
struct Outline {
    functions: Vec<Function>,
    lines_of_code: u32,
}

/// One function of an outline. The first is the file's top level.
#[derive(Deserialize)]
struct Function {
    name: Name,
    /// The number and the text of each line.
    lines: Vec<(u32, String)>,
    details: String,
    /// One entry for each place where the function branches. Only their number is needed.
    choices: Vec<serde::de::IgnoredAny>,
}

/// One Python file as a unit of the program.
pub struct PythonFile {
    pub version: UnitVersion,
    pub bodies: Vec<(Digest, Body)>,
    /// It is 0 for a file that is neither a test nor the code under test.
    pub lines_of_code: u32,
    /// The file that holds its outline, which the plugin reads when it runs tests.
    pub outline: PathBuf,
}

/// A program is the tracked Python files of a revision, by their paths.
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
        let folder = checkout.workspace.scratch.join("outlines");
        fs::create_dir_all(&folder)?;
        let outline_file = |key: &Digest| folder.join(key.to_string());

        let mut files: Vec<(Name, Digest)> = Vec::new();
        for path in tracked.iter().filter(|path| path.ends_with(".py")) {
            let file = checkout.tree.join(path);
            if file.is_file()
                && let Some(content) = snapshot.content(&file)
            {
                files.push((Name::from(&**path), Digest::of_all([Digest::of(path), content])));
            }
        }
        let new_files: Vec<&(Name, Digest)> =
            files.iter().filter(|(_, key)| !self.known.contains_key(key)).collect();
        if !new_files.is_empty() {
            let wanted = new_files.iter().map(|(path, key)| {
                (checkout.tree.join(&**path), is_test(checkout, path), outline_file(key))
            });
            let request = json!({ "files": wanted.collect::<Vec<_>>() });
            let python = environment.python(&folder);
            let answer = environment.ask::<usize>(python, "outline", &request, &folder, TOOL_LIMIT);
            BuildOutcome::of(answer)?
                .or_error(|log| anyhow!("the Python files cannot be read:\n{log}"))?;
        }
        for (path, key) in new_files {
            let file = PythonFile::of_outline(checkout, path, *key, &outline_file(key))?;
            self.known.insert(*key, Arc::new(file));
        }
        Ok(files.into_iter().map(|(path, key)| (path, self.known[&key].clone())).collect())
    }
}

impl PythonFile {
    /// `key` is a digest of the file's path and content.
    fn of_outline(
        checkout: &Checkout<'_>,
        path: &Name,
        key: Digest,
        outline_file: &Path,
    ) -> Result<Self> {
        let outline: Outline = serde_json::from_slice(&fs::read(outline_file)?)?;
        let line_numbers =
            |function: &Function| function.lines.iter().map(|(number, _)| *number).collect();
        let source_location = SourceLocation {
            source: Some(path.clone()),
            is_test: is_test(checkout, path),
            lines: outline.functions.iter().map(line_numbers).collect(),
        };
        let (mut unit, bodies) = unit_of(&outline.functions, key);
        let mut lines_of_code = 0;
        if checkout.within_folder(path).is_some_and(|path| !layout::is_aside(&path)) {
            unit.counters = coverage_points(&unit);
            lines_of_code = outline.lines_of_code;
        }
        let version =
            UnitVersion { unit: Arc::new(unit), source_location: Arc::new(source_location) };
        Ok(Self { version, bodies, lines_of_code, outline: outline_file.into() })
    }
}

fn is_test(checkout: &Checkout<'_>, path: &str) -> bool {
    layout::is_test(checkout.within_folder(path).as_deref().unwrap_or(path))
}

/// Makes the unit of a file, and the bodies of its functions. A file that does not parse has no
/// functions, and is known by the digest of its `content`.
fn unit_of(functions: &[Function], content: Digest) -> (Unit, Vec<(Digest, Body)>) {
    let (mut digester, mut members, mut bodies) = (Digester::default(), Vec::new(), Vec::new());
    for (index, function) in functions.iter().enumerate() {
        let texts = || function.lines.iter().map(|(_, text)| text);
        // The edges only count for coverage, so all lead to one empty block.
        let ways = [EdgeLabel::True, EdgeLabel::False].map(|label| Edge { label, to: 1 });
        let lines = texts().map(|text| Digest::of(text).short()).collect();
        let blocks = [(lines, ways.repeat(function.choices.len())), Default::default()];
        let blocks = blocks.map(|(lines, edges)| Block { lines, edges, handlers: Vec::new() });
        let body = Body::new(vec![0], blocks.into());
        let digest = body.digest(Digest::of_all(texts()));
        digester.add(&*function.name).add(digest);
        members.push(Member {
            kind: if index == 0 { MemberKind::Initialiser } else { MemberKind::Method },
            name: function.name.clone(),
            signature: Name::default(),
            inherited: false,
            modifiers: 0,
            annotations: None,
            details: Some(Digest::of(&function.details)),
            implementation: Implementation::Code { body: digest, edges: body.edge_count() as u32 },
        });
        bodies.push((digest, body));
    }
    let (digest, shape) = if functions.is_empty() {
        (content, vec![UnitProperty { name: "syntax".into(), digest: content }])
    } else {
        (digester.finish(), Vec::new())
    };
    (
        Unit { digest, outside: false, supertypes: Vec::new(), shape, members, counters: None },
        bodies,
    )
}

/// The edges that count for coverage. The entry of the top level does not, because importing a
/// file does not cover it, unless the file has branches and no function.
fn coverage_points(unit: &Unit) -> Option<CoveragePoints> {
    let mut entries: Vec<u32> = unit.numbered_members().map(|(_, entry)| entry).collect();
    let branches = (0..unit.edge_count()).filter(|edge| entries.binary_search(edge).is_err());
    let branches: Vec<Vec<u32>> = branches.map(|edge| vec![edge]).collect();
    if entries.len() > 1 {
        entries.remove(0);
    } else if branches.is_empty() {
        return None;
    }
    Some(CoveragePoints { entries, branches })
}
