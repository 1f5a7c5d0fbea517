//! How the call paths of one suite at one revision are packed into a row.
//!
//! Most tests reach a change by the same few calls. So a name, a step, a whole path or a destination
//! is spelt out only where it first occurs, and is a number from then on. The result is encoded
//! with postcard and compressed. Changing a type here needs a new format version.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::read::history::Ids;
use super::tables::{Tables, blob};
use super::trace_delta::{compress, decompress};
use crate::study::{
    CallPath, CallPaths, Dependency, Destination, Frame, Name, Named, PathStep, Suite,
};

/// A value that may occur many times in a row of the table.
#[derive(Serialize, Deserialize)]
enum Shared<T> {
    First(T),
    /// The values of each type are numbered in the order of their first occurrence.
    Again(u32),
}

/// The paths of one test.
#[derive(Serialize, Deserialize)]
struct PackedTest {
    /// The test's id, less that of the test before it.
    id_difference: i64,
    paths: Vec<PackedPath>,
}

/// A [`CallPath`] with its destination.
#[derive(Serialize, Deserialize)]
struct PackedPath {
    destination: Shared<PackedDestination>,
    cases: Vec<Shared<Name>>,
    steps: Shared<Vec<Shared<PackedStep>>>,
}

/// A [`Destination`].
#[derive(Serialize, Deserialize)]
enum PackedDestination {
    /// The unit, the name and the signature.
    Member([Shared<Name>; 3]),
    /// The kind, the scope and the name.
    Outside([Shared<Name>; 3]),
}

/// A [`PathStep`].
#[derive(Serialize, Deserialize)]
enum PackedStep {
    Call { unit: Shared<Name>, member: Shared<Name>, file: Option<Shared<Name>>, line: Option<u32> },
    Library { name: Shared<Name>, calls: u32 },
    NewThread(Shared<Name>),
}

/// `test_id` gives the id under which a test is stored.
pub fn pack(paths: &CallPaths, mut test_id: impl FnMut(&str) -> Result<i64>) -> Result<Vec<u8>> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let mut packer = Packer::default();
    let mut tests = Vec::new();
    let mut last_id = 0;
    for (test, by_destination) in paths {
        let id = test_id(test)?;
        let paths = by_destination.iter().map(|(to, path)| packer.path(to, path)).collect();
        tests.push(PackedTest { id_difference: id - last_id, paths });
        last_id = id;
    }
    compress(&postcard::to_stdvec(&tests)?)
}

/// Gives each suite its call paths.
pub fn read(tables: &Tables<'_>, ids: &Ids, suites: &mut [Suite]) -> Result<()> {
    let mut rows: Vec<(i64, i64, Vec<u8>)> = Vec::new();
    tables.scan("call_paths", "revision_id, suite_id, packed", |row| {
        rows.push((row.get(0)?, row.get(1)?, blob(row, 2)?.into()));
        Ok(())
    })?;
    let unpacked = rows.par_iter().map(|(revision_id, suite_id, packed)| {
        let (suite, position) = ids.suite_at(*revision_id, *suite_id)?;
        let paths = unpack(packed, |test_id| {
            let (suite_of_test, _, test) = ids.test_at(*revision_id, test_id)?;
            ensure!(suite_of_test == suite, "a call path is of a test that its suite lacks");
            Ok(test)
        })?;
        Ok((suite, position, paths))
    });
    for (suite, position, paths) in unpacked.collect::<Result<Vec<_>>>()? {
        suites[suite].call_paths.insert(position, paths);
    }
    Ok(())
}

fn unpack(packed: &[u8], test_name: impl Fn(i64) -> Result<Name>) -> Result<CallPaths> {
    let mut all = CallPaths::new();
    if packed.is_empty() {
        return Ok(all);
    }
    let bytes = decompress(&mut zstd::bulk::Decompressor::new()?, packed)?;
    let mut unpacker = Unpacker::default();
    let mut id = 0i64;
    for test in postcard::from_bytes::<Vec<PackedTest>>(&bytes)? {
        id = id.wrapping_add(test.id_difference);
        let paths = test.paths.into_iter().map(|path| unpacker.path(path));
        all.insert(test_name(id)?, paths.collect::<Result<BTreeMap<_, _>>>()?);
    }
    Ok(all)
}

/// A packer remembers the number of each value that it has spelt out.
#[derive(Default)]
struct Packer {
    names: HashMap<Name, u32>,
    destinations: HashMap<Destination, u32>,
    steps: HashMap<PathStep, u32>,
    paths: HashMap<Vec<PathStep>, u32>,
}

/// Returns the number of a value that has occurred before. A new one gets the next number.
fn earlier_number<T: Clone + Eq + Hash>(numbers: &mut HashMap<T, u32>, value: &T) -> Option<u32> {
    let known = numbers.get(value).copied();
    if known.is_none() {
        numbers.insert(value.clone(), numbers.len() as u32);
    }
    known
}

impl Packer {
    fn path(&mut self, destination: &Destination, path: &CallPath) -> PackedPath {
        let destination = self.destination(destination);
        let cases = path.cases.iter().map(|case| self.name(case)).collect();
        let steps = match earlier_number(&mut self.paths, &path.steps) {
            Some(number) => Shared::Again(number),
            None => Shared::First(path.steps.iter().map(|step| self.step(step)).collect()),
        };
        PackedPath { destination, cases, steps }
    }

    fn destination(&mut self, destination: &Destination) -> Shared<PackedDestination> {
        if let Some(number) = earlier_number(&mut self.destinations, destination) {
            return Shared::Again(number);
        }
        Shared::First(match destination {
            Destination::Member { unit, name, signature } => {
                PackedDestination::Member([unit, name, signature].map(|it| self.name(it)))
            }
            Destination::Outside(Dependency { kind, scope, name }) => {
                let kind = Name::from(kind.name());
                PackedDestination::Outside([&kind, scope, name].map(|it| self.name(it)))
            }
        })
    }

    fn step(&mut self, step: &PathStep) -> Shared<PackedStep> {
        if let Some(number) = earlier_number(&mut self.steps, step) {
            return Shared::Again(number);
        }
        Shared::First(match step {
            PathStep::Call(frame) => PackedStep::Call {
                unit: self.name(&frame.unit),
                member: self.name(&frame.member),
                file: frame.file.as_ref().map(|file| self.name(file)),
                line: frame.line,
            },
            PathStep::Library { name, calls } => {
                PackedStep::Library { name: self.name(name), calls: *calls }
            }
            PathStep::NewThread(name) => PackedStep::NewThread(self.name(name)),
        })
    }

    fn name(&mut self, name: &Name) -> Shared<Name> {
        match earlier_number(&mut self.names, name) {
            Some(number) => Shared::Again(number),
            None => Shared::First(name.clone()),
        }
    }
}

/// An unpacker keeps the values that were spelt out. It must meet them in the packer's order.
#[derive(Default)]
struct Unpacker {
    names: Vec<Name>,
    destinations: Vec<Destination>,
    steps: Vec<PathStep>,
    paths: Vec<Vec<PathStep>>,
}

fn remember<T: Clone>(values: &mut Vec<T>, value: T) -> T {
    values.push(value.clone());
    value
}

fn recall<T: Clone>(values: &[T], number: u32) -> Result<T> {
    values.get(number as usize).cloned().context("a call path is garbled")
}

impl Unpacker {
    fn path(&mut self, packed: PackedPath) -> Result<(Destination, CallPath)> {
        let destination = self.destination(packed.destination)?;
        let cases = packed.cases.into_iter().map(|case| self.name(case)).collect::<Result<_>>()?;
        let steps = match packed.steps {
            Shared::Again(number) => recall(&self.paths, number)?,
            Shared::First(steps) => {
                let steps = steps.into_iter().map(|step| self.step(step)).collect::<Result<_>>()?;
                remember(&mut self.paths, steps)
            }
        };
        Ok((destination, CallPath { cases, steps }))
    }

    fn destination(&mut self, packed: Shared<PackedDestination>) -> Result<Destination> {
        let destination = match packed {
            Shared::Again(number) => return recall(&self.destinations, number),
            Shared::First(PackedDestination::Member(names)) => {
                let [unit, name, signature] = names.map(|it| self.name(it));
                Destination::Member { unit: unit?, name: name?, signature: signature? }
            }
            Shared::First(PackedDestination::Outside(names)) => {
                let [kind, scope, name] = names.map(|it| self.name(it));
                Destination::Outside(Dependency::new(kind?.parse()?, scope?, name?))
            }
        };
        Ok(remember(&mut self.destinations, destination))
    }

    fn step(&mut self, packed: Shared<PackedStep>) -> Result<PathStep> {
        let step = match packed {
            Shared::Again(number) => return recall(&self.steps, number),
            Shared::First(PackedStep::Call { unit, member, file, line }) => PathStep::Call(Frame {
                unit: self.name(unit)?,
                member: self.name(member)?,
                file: file.map(|file| self.name(file)).transpose()?,
                line,
            }),
            Shared::First(PackedStep::Library { name, calls }) => {
                PathStep::Library { name: self.name(name)?, calls }
            }
            Shared::First(PackedStep::NewThread(name)) => PathStep::NewThread(self.name(name)?),
        };
        Ok(remember(&mut self.steps, step))
    }

    fn name(&mut self, packed: Shared<Name>) -> Result<Name> {
        match packed {
            Shared::First(name) => Ok(remember(&mut self.names, name)),
            Shared::Again(number) => recall(&self.names, number),
        }
    }
}
