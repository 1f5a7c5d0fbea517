//! Compiles a suite against one revision, in one JVM however many of its files are broken.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Tools;
use super::sources::Sources;
use crate::collect::languages::java::class_path::ClassPath;
use crate::collect::languages::java::jdk::{self, Jdk};
use crate::collect::languages::java::{assets, source};
use crate::collect::system::workspace::copy_file;
use crate::collect::system::{build_log, process};
use crate::study::{CompileError, Digest, Name};

#[derive(Default)]
pub struct Compiled {
    /// The first error of each file that has one.
    pub errors: HashMap<String, CompileError>,
    /// Where that error is, from 1.
    pub lines: HashMap<String, usize>,
    /// For each class, by the JVM's name for it, the class that its file is named after.
    pub source_of: HashMap<String, Name>,
    /// Over all the classes of each such file.
    pub digests: HashMap<Name, Digest>,
}

pub fn compile(
    tools: Tools<'_>,
    jdk: &Jdk,
    sources: &Sources,
    class_path: &ClassPath,
    classes: &Path,
) -> Result<Compiled> {
    fs::remove_dir_all(classes)?;
    fs::create_dir_all(classes)?;
    let scratch = tempfile::tempdir_in(&tools.workspace.scratch)?;
    let (list, result) = (scratch.path().join("files"), scratch.path().join("result"));
    // The compiler finds helpers by their names. Only one that shares a file cannot be found so.
    let helpers = sources.helpers.iter().filter(|_| !sources.uses_evosuite);
    let files: BTreeSet<&str> = sources.tests.values().chain(helpers).map(String::as_str).collect();
    fs::write(&list, Vec::from_iter(files).join("\n"))?;

    let mut libraries = class_path.paths();
    libraries.retain(|path| path != classes);
    let mut java = jdk.java();
    java.args([
        "-XX:+UseParallelGC",
        "-XX:TieredStopAtLevel=1",
        "-Xss16m",
        "-Duser.language=en",
        "-cp",
    ]);
    java.arg(jdk.compile(tools.workspace, assets::COMPILE_TESTS, &[], Digest::of(""))?)
        .arg("CompileTests");
    java.args([&*sources.root, &list, classes, &result])
        .arg(jdk::join(&libraries)?)
        .arg(tools.request.jobs.to_string());
    let finished =
        process::run(&mut java, &scratch.path().join("log"), tools.request.config.build.timeout())?;
    ensure!(
        finished.succeeded,
        "the compiler failed:\n{}",
        build_log::tidy(&finished.output, &sources.root)
    );

    let mut compiled = Compiled::default();
    let mut contents: BTreeMap<Name, BTreeMap<&str, Digest>> = BTreeMap::new();
    let result = fs::read_to_string(result)?;
    for line in result.lines() {
        match line.splitn(5, '\t').collect::<Vec<_>>()[..] {
            ["error", file, code, line, message] => {
                compiled.lines.extend(line.parse().map(|line| (file.into(), line)));
                let message = Some(build_log::tidy(message, &sources.root));
                compiled.errors.insert(file.into(), CompileError { code: code.into(), message });
            }
            ["class", file, class] => {
                let bytes = fs::read(classes.join(format!("{class}.class")))
                    .with_context(|| format!("{class} was not written"))?;
                let source: Name = source::class_of(file).into();
                compiled.source_of.insert(class.into(), source.clone());
                contents.entry(source).or_default().insert(class, Digest::of(bytes));
            }
            _ => {}
        }
    }
    compiled.digests = contents
        .into_iter()
        .map(|(source, each)| (source, Digest::of_all(each.values())))
        .collect();
    for resource in &sources.resources {
        copy_file(&sources.root.join(resource), &classes.join(resource))?;
    }
    Ok(compiled)
}
