//! Draws mutants through PIT, the mutation tool for Java. `DrawMutants.java` calls it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::built::JavaRevision;
use super::bytecode::ClassFile;
use super::external_suite::{Tools, libraries};
use super::program::ProjectClass;
use super::{assets, jdk};
use crate::collect::languages::mutants::{DrawnMutants, MutantCode};
use crate::collect::system::{build_log, process};
use crate::study::{Body, Digest, Mutant, MutantSample, MutatedBody};

/// The last version that runs on Java 8.
const VERSION_FOR_JAVA_8: &str = "1.17.4";
/// It needs Java 11, and reads the class files of Java 26.
const VERSION: &str = "1.22.1";

/// Draws the first `count` mutants of the project's main code, in the order that `seed` gives.
pub fn draw(tools: Tools<'_>, built: &JavaRevision, seed: u32, count: u32) -> Result<DrawnMutants> {
    let version = if tools.project_jdk.version < 11 { VERSION_FOR_JAVA_8 } else { VERSION };
    // Of two classes with one name, PIT sees the one that comes first on its class path.
    let mut targets: BTreeMap<&str, &ProjectClass> = BTreeMap::new();
    for class in built.classes.all.iter().filter(|class| !built.is_test(class)) {
        targets.entry(&class.internal_name).or_insert(class);
    }
    let folder = tempfile::tempdir_in(&tools.workspace.scratch)?;
    write_inputs(folder.path(), built, &targets)?;
    run_pit(tools, version, folder.path(), [seed, count])?;

    let listed = fs::read_to_string(folder.path().join("mutants"))?;
    let mut lines = listed.lines();
    let population = lines.next().context("PIT listed nothing")?.parse()?;
    let tool = format!("PIT {version}");
    let mut sample = MutantSample { tool, seed, population, mutants: BTreeMap::new() };
    let mut code = BTreeMap::new();
    for (line, number) in lines.zip(1..) {
        let (name, fields) =
            line.split_once('\t').context("PIT listed a mutant without a class")?;
        let class = targets.get(name).with_context(|| format!("PIT mutated the unknown {name}"))?;
        let mutated = fs::read(folder.path().join(format!("{number}.class")))?;
        let mutant = read_mutant(built, class, fields, &mutated)
            .with_context(|| format!("cannot read PIT's mutant of {name}"))?;
        sample.mutants.insert(number, mutant);
        code.insert(
            number,
            MutantCode { name: name.into(), original: class.bytes.to_vec(), mutated },
        );
    }
    Ok(DrawnMutants { sample, code })
}

fn write_inputs(
    folder: &Path,
    built: &JavaRevision,
    targets: &BTreeMap<&str, &ProjectClass>,
) -> Result<()> {
    let code_folders: BTreeSet<&Path> = targets.values().map(|class| &*class.folder.path).collect();
    let entries = built.modules.iter().flat_map(|module| &module.class_path.entries);
    let libraries: BTreeSet<&Path> =
        entries.filter(|it| !it.is_own()).map(|it| &*it.path).collect();
    let lines = |paths: &BTreeSet<&Path>| -> String {
        paths.iter().map(|path| format!("{}\n", path.display())).collect()
    };
    fs::write(folder.join("code-folders"), lines(&code_folders))?;
    fs::write(folder.join("class-path"), lines(&code_folders) + &lines(&libraries))?;
    let classes: String = targets.keys().map(|name| name.replace('/', ".") + "\n").collect();
    Ok(fs::write(folder.join("classes"), classes)?)
}

fn run_pit(tools: Tools<'_>, version: &str, folder: &Path, seed_and_count: [u32; 2]) -> Result<()> {
    let mut class_path =
        libraries::fetch(tools, &[&format!("org.pitest:pitest-entry:{version}")], true)?;
    let jdk = tools.project_jdk;
    class_path.push(jdk.compile(
        tools.workspace,
        assets::DRAW_MUTANTS,
        &class_path,
        Digest::of(version),
    )?);
    let mut java = jdk.java();
    java.arg("-cp").arg(jdk::join(&class_path)?).arg("DrawMutants").arg(folder);
    java.args(seed_and_count.map(|number| number.to_string()));
    let finished =
        process::run(&mut java, &folder.join("log"), tools.request.settings.build.timeout())?;
    ensure!(
        finished.succeeded,
        "PIT {version} failed:\n{}",
        build_log::tidy(&finished.output, folder)
    );
    Ok(())
}

/// Makes a mutant of the fields of its line, and of its class file.
fn read_mutant(
    built: &JavaRevision,
    class: &ProjectClass,
    fields: &str,
    mutated: &[u8],
) -> Result<Mutant> {
    let [name, descriptor, line, instruction, operator, description] =
        fields.splitn(6, '\t').collect::<Vec<_>>()[..]
    else {
        bail!("its line lacks a field");
    };
    let mut mutant = Mutant {
        unit: class.unit_name.clone(),
        method: name.into(),
        signature: descriptor.into(),
        line: line.parse().ok().filter(|line| *line > 0),
        instruction: instruction.parse()?,
        operator: operator.into(),
        description: description.into(),
        body: None,
    };
    let Some(index) = member_index(class, name, descriptor)? else { return Ok(mutant) };
    let member = &class.unit.members[index];
    (mutant.method, mutant.signature) = (member.name.clone(), member.signature.clone());

    // PIT writes the whole class anew, but only this method is meant to differ.
    let variant =
        built.classes.with_other_code(class, mutated, &built.modules[0].test_task.stamps)?;
    let mutated_index = member_index(&variant, name, descriptor)?.context("its method is gone")?;
    let ((old_digest, old), (digest, new)) =
        (body_of(class, index)?, body_of(&variant, mutated_index)?);
    if digest != old_digest {
        mutant.body = Some(MutatedBody::new(digest, &old.packed(), &new.packed()));
    }
    Ok(mutant)
}

/// The place of a method among the members of the class's unit, unless that leaves it out.
fn member_index(class: &ProjectClass, name: &str, descriptor: &str) -> Result<Option<usize>> {
    let file = ClassFile::parse(&class.bytes)?;
    for (method, place) in file.methods.iter().zip(&class.analysed.methods) {
        if file.pool.text(method.name)? == name && file.pool.text(method.descriptor)? == descriptor
        {
            return Ok(place.map(|(index, _)| index));
        }
    }
    Ok(None)
}

fn body_of(class: &ProjectClass, member: usize) -> Result<(Digest, &Body)> {
    let digest = class.unit.members[member].body();
    let found = class.analysed.bodies.iter().find(|(known, _)| Some(*known) == digest);
    found.map(|(digest, body)| (*digest, &**body)).context("its method has no code")
}
