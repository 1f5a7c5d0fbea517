//! Python files as units: the top level is the initialiser, and each function a method.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde_json::json;

use super::environment::Environment;
use super::interpreter::TOOL_LIMIT;
use super::{Checkout, layout};
use crate::collect::languages::snapshot::Snapshot;
use crate::study::{
    Block, Body, CoveragePoints, Digest, Digester, Edge, EdgeLabel, Implementation, Member,
    MemberKind, Name, SourceLocation, Unit, UnitProperty, UnitVersion,
};

/// What `outline.py` writes.
#[derive(Deserialize)]
struct Outline {
    functions: Vec<Function>,
    lines_of_code: u32,
}

#[derive(Deserialize)]
struct Function {
    name: Name,
    lines: Vec<(u32, String)>,
    details: String,
    choices: Vec<serde::de::IgnoredAny>,
}

pub struct Source {
    pub version: UnitVersion,
    pub bodies: Vec<(Digest, Body)>,
    /// None for a file that is neither a test nor the code under test.
    pub lines_of_code: u32,
    pub outline: PathBuf,
}

pub type Program = BTreeMap<Name, Arc<Source>>;

/// Reads each content of each file once.
#[derive(Default)]
pub struct Reader(HashMap<Digest, Arc<Source>>);

impl Reader {
    pub fn read(
        &mut self,
        checkout: &Checkout<'_>,
        environment: &Environment<'_>,
        tracked: &[String],
        snapshot: &Snapshot,
    ) -> Result<Program> {
        let folder = checkout.workspace.scratch.join("outlines");
        fs::create_dir_all(&folder)?;
        let keyed = |path: &String| {
            let file = checkout.tree.join(path);
            let content =
                snapshot.content(&file).filter(|_| path.ends_with(".py") && file.is_file())?;
            Some((Name::from(&**path), Digest::of_all([Digest::of(path), content])))
        };
        let files: Vec<(Name, Digest)> = tracked.iter().filter_map(keyed).collect();
        let new = files.iter().filter(|(_, key)| !self.0.contains_key(key));
        let new: Vec<_> =
            new.map(|(path, key)| (path, *key, folder.join(key.to_string()))).collect();
        let own = |path: &str| checkout.within_folder(path);
        let is_test = |path: &str| layout::is_test(own(path).as_deref().unwrap_or(path));
        if !new.is_empty() {
            let wanted =
                new.iter().map(|(path, _, to)| (checkout.tree.join(&***path), is_test(path), to));
            let request = json!({ "files": wanted.collect::<Vec<_>>() });
            let answer = environment.ask::<usize>(
                environment.python(&folder),
                "outline",
                &request,
                &folder,
                TOOL_LIMIT,
            )?;
            answer.map_err(|log| anyhow!("the Python files cannot be read:\n{log}"))?;
        }
        for (path, key, file) in new {
            let outline: Outline = serde_json::from_slice(&fs::read(&file)?)?;
            let counts = own(path).is_some_and(|it| !layout::is_aside(&it));
            let lines =
                outline.functions.iter().map(|it| it.lines.iter().map(|line| line.0).collect());
            let source_location = SourceLocation {
                source: Some(path.clone()),
                is_test: is_test(path),
                lines: lines.collect(),
            };
            let (mut unit, bodies) = unit_of(&outline.functions, key);
            unit.counters = counters(&unit).filter(|_| counts);
            let version =
                UnitVersion { unit: Arc::new(unit), source_location: Arc::new(source_location) };
            let lines_of_code = if counts { outline.lines_of_code } else { 0 };
            self.0.insert(key, Arc::new(Source { version, bodies, lines_of_code, outline: file }));
        }
        Ok(files.into_iter().map(|(path, key)| (path, self.0[&key].clone())).collect())
    }
}

/// A file that does not parse has no functions, and goes by its `content`.
fn unit_of(functions: &[Function], content: Digest) -> (Unit, Vec<(Digest, Body)>) {
    let (mut digester, mut members, mut bodies) = (Digester::default(), Vec::new(), Vec::new());
    for (index, function) in functions.iter().enumerate() {
        let texts = || function.lines.iter().map(|(_, text)| text);
        // The edges only count for coverage, so all lead to one empty block.
        let ways = [EdgeLabel::True, EdgeLabel::False].map(|label| Edge { label, to: 1 });
        let lines = texts().map(|text| Digest::of(text).short()).collect();
        let blocks = [(lines, ways.repeat(function.choices.len())), Default::default()];
        let blocks = blocks.map(|(lines, edges)| Block { lines, edges, handlers: Vec::new() });
        let body = Body { entries: vec![0], blocks: blocks.into() };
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
    let shape = Vec::from_iter(
        functions.is_empty().then(|| UnitProperty { name: "syntax".into(), digest: content }),
    );
    let digest = if functions.is_empty() { content } else { digester.finish() };
    (
        Unit { digest, outside: false, supertypes: Vec::new(), shape, members, counters: None },
        bodies,
    )
}

/// Importing a file does not cover it, unless it has no function.
fn counters(unit: &Unit) -> Option<CoveragePoints> {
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
