//! Compiles a suite against one revision, in one JVM however many of its files are broken.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Tools;
use super::sources::Sources;
use crate::collect::languages::java::bytecode::ClassFile;
use crate::collect::languages::java::class_path::ClassPath;
use crate::collect::languages::java::jdk::{self, Jdk};
use crate::collect::languages::java::{assets, source};
use crate::collect::system::workspace::{copy_file, emptied};
use crate::collect::system::{build_log, process};
use crate::study::{CompileError, Digest, Name};

/// The result of compiling an external suite against one revision.
pub struct CompiledSuite {
    /// The first error of each file that has one.
    pub errors: HashMap<String, CompileError>,
    /// The line of that error, counted from 1.
    pub lines: HashMap<String, usize>,
    /// For each class, by the JVM's name for it, the class that its file is named after.
    pub source_of: HashMap<String, Name>,
    /// For each such file, a digest of all the classes compiled from it.
    pub digests: HashMap<Name, Digest>,
    /// For each class, the classes that its file names.
    pub mentioned_classes: HashMap<String, Vec<String>>,
    /// A digest of the class path and of the jars on it.
    libraries: Digest,
}

/// Compiles the suite into the folder `classes`, and copies its resources there.
/// `CompileTests.java` does the work, and reports each error and each class on a line of
/// tab-separated fields. Of a generated suite, it compiles only what can differ from the `earlier`
/// result, whose classes are still in the folder.
pub fn compile(
    tools: Tools<'_>,
    jdk: &Jdk,
    sources: &Sources,
    class_path: &ClassPath,
    classes: &Path,
    earlier: Option<&CompiledSuite>,
    is_generated: bool,
) -> Result<CompiledSuite> {
    let kept = classes.with_file_name("earlier").join("result");
    let is_incremental = is_generated && tools.request.settings.build.is_incremental();
    let jars = class_path.jars().map(|(_, jar)| jar.digest(|_| true));
    let paths = Digest::of(jdk::join(&class_path.paths())?.as_encoded_bytes());
    let libraries_digest = Digest::of_all(jars.chain([paths]));
    if !is_incremental || earlier.is_none_or(|it| it.libraries != libraries_digest) {
        emptied(classes.into())?;
        emptied(classes.with_file_name("earlier"))?;
    }
    let scratch = tempfile::tempdir_in(&tools.workspace.scratch)?;
    let (list, result) = (scratch.path().join("files"), scratch.path().join("result"));
    let mut files: BTreeSet<&str> = sources.tests.values().map(String::as_str).collect();
    // The compiler finds a helper by its name, unless it shares a file with another class. That
    // never happens in EvoSuite's scaffolding, so there the helpers need not be listed.
    if !sources.uses_evosuite {
        files.extend(sources.helpers.iter().map(String::as_str));
    }
    fs::write(&list, Vec::from_iter(files).join("\n"))?;

    let mut libraries = class_path.paths();
    libraries.retain(|path| path != classes);
    let mut java = jdk.java();
    java.args(jdk::quick_start("-XX:+UseParallelGC", &[]));
    java.args(["-Xss16m", "-Duser.language=en", "-cp"]);
    java.arg(jdk.compile(tools.workspace, assets::COMPILE_TESTS, &[], Digest::of(""))?)
        .arg("CompileTests");
    java.args([&*sources.root, &list, classes, &result])
        .arg(jdk::join(&libraries)?)
        .arg(tools.request.jobs.to_string())
        .args(is_incremental.then_some(kept));
    let finished = process::run(
        &mut java,
        &scratch.path().join("log"),
        tools.request.settings.build.timeout(),
    )?;
    ensure!(
        finished.succeeded,
        "the compiler failed:\n{}",
        build_log::tidy(&finished.output, &sources.root)
    );

    let (errors, lines, source_of, digests, mentioned_classes) = Default::default();
    let mut compiled = CompiledSuite {
        errors,
        lines,
        source_of,
        digests,
        mentioned_classes,
        libraries: libraries_digest,
    };
    let mut contents: BTreeMap<Name, BTreeMap<&str, Digest>> = BTreeMap::new();
    let result = fs::read_to_string(result)?;
    for line in result.lines() {
        match line.splitn(5, '\t').collect::<Vec<_>>()[..] {
            ["error", file, code, line, message] => {
                if let Ok(line) = line.parse() {
                    compiled.lines.insert(file.into(), line);
                }
                let message = Some(build_log::tidy(message, &sources.root));
                compiled.errors.insert(file.into(), CompileError { code: code.into(), message });
            }
            ["class", file, class] => {
                let bytes = fs::read(classes.join(format!("{class}.class")))
                    .with_context(|| format!("{class} was not written"))?;
                let source: Name = source::class_of(file).into();
                compiled.source_of.insert(class.into(), source.clone());
                let mentioned = ClassFile::parse(&bytes)?.pool.mentioned_classes();
                compiled.mentioned_classes.insert(class.into(), mentioned);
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
