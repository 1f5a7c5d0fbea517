//! Says where a run is to take stacks, and turns their addresses into call paths.
//!
//! The program walks its own stack with the compiler's unwinder, and writes down only addresses.
//! After all tests of a revision have run, `addr2line` finds the function and the line of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::built::{CRevision, LINE};
use super::program::Program;
use super::record::{RawCall, RawStack, WantedStacks};
use crate::collect::languages::stacks::{StackEntry, steps_of};
use crate::collect::system::paths::{file_name, normalised, relative};
use crate::collect::system::process;
use crate::study::{CallPath, DependencyKind, Destination, Frame, Name, PathStep};

/// So many addresses fit on any command line.
const ADDRESSES_PER_COMMAND: usize = 4000;
const LOOKUP_LIMIT: Duration = Duration::from_secs(120);
/// The name for code in the executable that has no probes, such as that of `c.link_flags`.
const LINKED_CODE: &str = "linked code";

/// The stacks of one run, by what they lead to.
pub type Stacks = BTreeMap<Destination, RawStack>;

/// The targets are what a revision changed, together with the places in the record for them.
pub struct Targets<'d> {
    pub destinations: &'d BTreeSet<Destination>,
    /// The changed functions, by the byte of their entry.
    pub functions: HashMap<usize, &'d Destination>,
    pub wanted: WantedStacks,
}

impl<'d> Targets<'d> {
    pub fn new(program: &Program, destinations: &'d BTreeSet<Destination>) -> Self {
        let (mut functions, mut at_notes) = (HashMap::new(), false);
        for destination in destinations {
            match destination {
                Destination::Member { unit, name, signature } => {
                    let Some(probed) = program.units.get(unit) else { continue };
                    for (member, entry) in probed.version.unit.numbered_members() {
                        if member.name == *name && member.signature == *signature {
                            functions.insert(probed.first_byte + entry as usize, destination);
                        }
                    }
                }
                // No call reads a setting, or the test's line of the list.
                Destination::Outside(dependency) => {
                    at_notes |= dependency.kind != DependencyKind::Setting
                        && !dependency.name.starts_with(LINE);
                }
            }
        }
        let wanted = WantedStacks { entries: functions.keys().copied().collect(), at_notes };
        Self { destinations, functions, wanted }
    }
}

/// A function in the source, as `addr2line` gives it for an address.
struct SourcePlace {
    function: String,
    /// From the project's root. `None` is outside the project, or not known.
    file: Option<String>,
    line: Option<u32>,
}

/// The symbols say which functions the addresses of some stacks lie in.
pub struct Symbols<'b> {
    built: &'b CRevision,
    executable: &'b Path,
    /// An address has several places where functions are inlined. The innermost comes first.
    places: HashMap<u64, Vec<SourcePlace>>,
    /// The units that define a function of each name, each with the file that holds it.
    units: HashMap<&'b str, Vec<(&'b Name, Option<&'b str>)>>,
}

impl<'b> Symbols<'b> {
    /// Looks up the addresses of the stacks. `log` is a scratch file.
    pub fn read<'s>(
        built: &'b CRevision,
        executable: &'b Path,
        stacks: impl Iterator<Item = &'s RawStack>,
        log: &Path,
    ) -> Result<Self> {
        let mut addresses = BTreeSet::new();
        for call in stacks.flat_map(|stack| &stack.calls) {
            if let RawCall::Program(address) = call {
                addresses.insert(*address);
            }
        }
        let mut symbols = Self { built, executable, places: HashMap::new(), units: HashMap::new() };
        for some in Vec::from_iter(addresses).chunks(ADDRESSES_PER_COMMAND) {
            let mut command = Command::new("addr2line");
            command.args(["-a", "-f", "-i", "-e"]).arg(executable).env("LC_ALL", "C");
            command.args(some.iter().map(|address| format!("{address:#x}")));
            let finished = process::run(&mut command, log, LOOKUP_LIMIT)?;
            ensure!(finished.succeeded, "addr2line cannot read the program");
            symbols.add_places(&finished.output);
        }
        for (name, unit) in &built.program.units {
            let source = unit.version.source_location.source.as_deref();
            for member in &unit.version.unit.members {
                symbols.units.entry(&member.name).or_default().push((name, source));
            }
        }
        Ok(symbols)
    }

    /// Reads what `addr2line` printed: each address, and then two lines for each of its places.
    fn add_places(&mut self, output: &str) {
        let mut lines = output.lines().filter(|line| !line.starts_with("addr2line: "));
        let mut address = 0;
        while let Some(line) = lines.next() {
            if let Some(digits) = line.strip_prefix("0x") {
                address = u64::from_str_radix(digits, 16).unwrap_or_default();
            } else if let Some((path, number)) = lines.next().and_then(|it| it.rsplit_once(':')) {
                // An optimiser gives its copies of a function such names as `sum.part.0`.
                let function = line.split('.').next().unwrap_or(line).into();
                let file = relative(&normalised(Path::new(path)), &self.built.tree);
                let number = number.split(' ').next().and_then(|digits| digits.parse().ok());
                let place = SourcePlace { function, file, line: number.filter(|line| *line > 0) };
                self.places.entry(address).or_default().push(place);
            }
        }
    }

    /// The path that a stack shows. There is none if the stack does not show the changed function,
    /// as in a program that the linker has stripped.
    pub fn path(&self, destination: &Destination, stack: &RawStack) -> Option<CallPath> {
        let mut entries = Vec::new();
        for call in stack.calls.iter().rev() {
            match call {
                RawCall::Library(path) => {
                    let name = file_name(path).split(".so").next().unwrap_or_default();
                    entries.push(StackEntry::Library(name.into()));
                }
                RawCall::Program(address) => {
                    entries.extend(self.places.get(address)?.iter().rev().map(|it| self.entry(it)));
                }
            }
        }
        // A thread has the name of the executable until it is given one.
        let is_named = |name: &str| !self.executable.ends_with(name);
        let thread = stack.thread.as_deref().map(|it| if is_named(it) { it } else { "unnamed" });
        let mut steps = steps_of(entries, thread)?;
        if let (Destination::Member { unit, name, .. }, Some(PathStep::Call(last))) =
            (destination, steps.last_mut())
        {
            if last.member != *name {
                return None;
            }
            last.unit = unit.clone();
        }
        // A test of C has one case, which is the run of `main`. Constructors come before that.
        let is_in_main = match &steps[0] {
            PathStep::Call(first) => &*first.member == "main",
            _ => true,
        };
        Some(CallPath { cases: is_in_main.then(|| "main".into()).into_iter().collect(), steps })
    }

    /// A function of a header is in a unit for each source that includes it, and counts as the first's.
    fn entry(&self, place: &SourcePlace) -> StackEntry {
        let units = self.units.get(&*place.function).map_or(&[][..], Vec::as_slice);
        let in_file = units.iter().find(|(_, source)| *source == place.file.as_deref());
        // After a `#line`, a function goes on in another file than that of its unit.
        let is_probed = |file: &&str| self.built.program.files.contains(*file);
        match (in_file.or(units.first()), place.file.as_deref().filter(is_probed)) {
            (Some((unit, _)), Some(file)) => StackEntry::Project(Frame {
                unit: (*unit).clone(),
                member: place.function.as_str().into(),
                file: Some(file_name(file).into()),
                line: place.line,
            }),
            _ => StackEntry::Library(LINKED_CODE.into()),
        }
    }
}
