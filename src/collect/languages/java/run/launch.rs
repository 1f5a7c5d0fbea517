//! The command line of a test JVM.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::call_paths::PathWatcher;
use super::probes::{self, InstrumentedClass};
use super::{evosuite, hooks};
use crate::collect::languages::java::class_path::write_class;
use crate::collect::languages::java::module::{Framework, Module};
use crate::collect::languages::java::suite_runtime::{RunMode, SuiteRuntime};
use crate::collect::languages::java::{assets, exit, jdk};
use crate::collect::system::workspace::{Workspace, emptied};
use crate::study::Digest;

/// The working folder of generated tests, within a worker's own.
const WORK: &str = "work";
const MANIFEST: &str =
    "Manifest-Version: 1.0\nPremain-Class: java.rtscope.Agent\nCan-Redefine-Classes: true\n";

/// What all test JVMs of a suite have in common at one revision: the recorder, and the options that
/// load it.
pub struct JvmSetup<'a> {
    runtime: &'a SuiteRuntime<'a>,
    workspace: &'a Workspace,
    /// The folder of the recorder's compiled classes.
    classes: PathBuf,
    options: Vec<OsString>,
    /// The folders that go before the module's own class path.
    front: Vec<PathBuf>,
}

/// How to start a test JVM for one module.
pub struct JvmCommand<'a> {
    runtime: &'a SuiteRuntime<'a>,
    module: &'a Module,
    arguments: Vec<OsString>,
}

impl<'a> JvmSetup<'a> {
    /// Compiles the recorder, and writes the files that its agent reads. `instrumented` is `None`
    /// if no traces are wanted.
    pub fn new(
        runtime: &'a SuiteRuntime<'a>,
        workspace: &'a Workspace,
        instrumented: Option<&[InstrumentedClass<'_>]>,
    ) -> Result<Self> {
        let jdk = runtime.jdk;
        let mut hooked = hooks::hooked_classes(jdk, workspace)?;
        let mut front = Vec::new();
        match runtime.run_mode() {
            Some(RunMode::Generated) => {
                front.push(exit::trap(jdk, workspace)?);
                // Instrumented classes have the trap in them already.
                if instrumented.is_none() {
                    let folder = front.push_mut(emptied(workspace.scratch.join("trapped"))?);
                    exit::write_trapped(&runtime.built.classes.all, folder)?;
                }
            }
            Some(RunMode::EvoSuite) => {
                hooked.extend(evosuite::hooked_classes(&runtime.modules[0].class_path)?);
                front.push(write_probed(
                    instrumented.unwrap_or_default(),
                    &runtime.modules[0],
                    workspace,
                )?);
            }
            Some(RunMode::Folder) | None => {}
        }
        let classes = jdk.compile(workspace, assets::RECORDER, &[], Digest::of(""))?;
        // The agent's classes are on the boot class path, so its jar needs only a manifest.
        let agent = workspace.cached("agent", Digest::of(MANIFEST), |folder| {
            let mut jar = ZipWriter::new(File::create(folder.join("agent.jar"))?);
            jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
            jar.write_all(MANIFEST.as_bytes())?;
            jar.finish()?;
            Ok(())
        })?;
        let packed = probes::pack(instrumented.unwrap_or_default(), &hooked);
        let packed_file = workspace.scratch.join("images");
        fs::write(&packed_file, packed)?;
        let mut options = vec![
            joined(&[&"-Xbootclasspath/a:", &classes]),
            joined(&[&"-javaagent:", &agent.join("agent.jar"), &"=", &packed_file]),
            joined(&[&"-XX:ErrorFile=", &workspace.scratch.join("crash.log")]),
            // Probes can push a method past the size at which the JIT compiler gives up.
            "-XX:-DontCompileHugeMethods".into(),
            "-Djdk.attach.allowAttachSelf=true".into(),
        ];
        if runtime.is_generated() {
            // Each test loads the project anew, so little of it runs long enough to be optimised.
            options.extend(
                ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.awt.headless=true"]
                    .map(OsString::from),
            );
        }
        Ok(Self { runtime, workspace, classes, options, front })
    }

    /// Compiles the adapter for the module's test framework, and writes the settings that
    /// `Runner.java` reads.
    pub fn launch(
        &self,
        module: &'a Module,
        framework: Framework,
        watcher: &PathWatcher,
    ) -> Result<JvmCommand<'a>> {
        let test_task = &module.test_task;
        let mut class_path = [self.front.clone(), module.class_path.paths()].concat();
        let (adapter, sources) = framework.adapter();
        let against =
            [Digest::of(self.classes.as_os_str().as_encoded_bytes()), module.framework_digest()];
        let compile_path = [class_path.clone(), vec![self.classes.clone()]].concat();

        let adapter_classes = self.runtime.jdk.compile(
            self.workspace,
            sources,
            &compile_path,
            Digest::of_all(against),
        )?;
        // Generated tests load their harness once, and only the project anew for each test.
        let mut shared = Vec::new();
        if self.runtime.is_generated()
            && let Some(external) = &self.runtime.external
        {
            shared.extend_from_slice(external.harness);
            shared.push(adapter_classes.clone());
        }
        let shared = jdk::join(&shared)?.display().to_string();

        let mut system = BTreeMap::from([
            ("basedir".to_owned(), test_task.module.display().to_string()),
            ("surefire.test.class.path".to_owned(), jdk::join(&class_path)?.display().to_string()),
        ]);
        if let Some(folder) = &test_task.local_repository {
            system.insert("localRepository".into(), folder.clone());
        }
        system.extend(test_task.system_properties.clone());
        let system = system.into_iter().map(|(key, value)| (format!("system.{key}"), value));
        let settings = system
            .chain(test_task.runner_settings.clone())
            .chain(watcher.settings(module))
            .chain([("adapter".into(), adapter.into()), ("shared".into(), shared)]);
        let settings: String = settings
            .map(|(key, value)| format!("{}={}\n", escaped(&key), escaped(&value)))
            .collect();
        let settings_file =
            self.workspace.scratch.join(format!("{}.properties", Digest::of(&*module.scope)));
        fs::write(&settings_file, settings)?;
        fs::create_dir_all(&test_task.working_folder)?;

        class_path.push(adapter_classes);
        // Our agent comes first, so that it sees each class before any other agent changes it.
        let mut arguments = self.options.clone();
        arguments.extend(test_task.jvm_args.iter().map(OsString::from));
        arguments.extend([
            "-cp".into(),
            jdk::join(&class_path)?,
            "java.rtscope.Runner".into(),
            settings_file.into(),
        ]);
        Ok(JvmCommand { runtime: self.runtime, module, arguments })
    }
}

impl JvmCommand<'_> {
    /// The command for a worker whose own folder is `folder`. The tests of an external suite run in
    /// the sandbox.
    pub fn command(&self, folder: &Path) -> Result<Command> {
        let (runtime, test_task) = (self.runtime, &self.module.test_task);
        let mut command = runtime.jdk.java();
        command
            .args(&self.arguments)
            .envs(&test_task.environment)
            .current_dir(&test_task.working_folder);
        let Some(external) = &runtime.external else { return Ok(command) };
        let mut writable = vec![folder];
        if runtime.is_generated() {
            fs::create_dir_all(folder.join(WORK))?;
            command.current_dir(folder.join(WORK));
        } else {
            writable.push(&runtime.built.tree);
        }
        let mut readable = self.module.class_path.paths();
        readable.extend(external.sandbox.installation_of(&runtime.jdk.home));
        readable.extend(test_task.named_paths());
        Ok(external.sandbox.confine(command, &writable, &readable))
    }

    /// Removes what the last generated test left, which the next must not find.
    pub fn clean(&self, folder: &Path) -> std::io::Result<()> {
        for entry in fs::read_dir(folder.join(WORK)).into_iter().flatten() {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

/// Writes the instrumented classes into a folder, and returns it. EvoSuite rewrites the class files
/// that it finds, so the probes must be in those already.
fn write_probed(
    instrumented: &[InstrumentedClass<'_>],
    module: &Module,
    workspace: &Workspace,
) -> Result<PathBuf> {
    let folder = emptied(workspace.scratch.join("probed"))?;
    for each in instrumented {
        let provider = module.class_path.provider(&format!("{}.class", each.internal_name));
        if each
            .classes
            .iter()
            .any(|class| provider.is_some_and(|entry| entry.path == class.folder.path))
        {
            write_class(&folder, each.internal_name, &each.probed)?;
        }
    }
    Ok(folder)
}

fn joined(parts: &[&dyn AsRef<OsStr>]) -> OsString {
    parts.iter().map(|part| part.as_ref()).collect()
}

/// Escapes all but letters and digits, so that a Java properties file cannot mistake any of the
/// text for syntax.
fn escaped(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(plain) if plain.is_ascii_alphanumeric() => char::from(plain).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}
