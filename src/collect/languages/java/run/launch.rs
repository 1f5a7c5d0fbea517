//! The command line of a test JVM.

use std::collections::{BTreeMap, BTreeSet};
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
use crate::collect::languages::java::build::module_path::ModulePath;
use crate::collect::languages::java::build::patterns::{self, Patterns};
use crate::collect::languages::java::build::test_task::TestTask;
use crate::collect::languages::java::class_path::write_class;
use crate::collect::languages::java::jdk::Jdk;
use crate::collect::languages::java::module::{Framework, Module};
use crate::collect::languages::java::suite_runtime::{RunMode, SuiteRuntime};
use crate::collect::languages::java::{assets, exit, jdk};
use crate::collect::system::sandbox::Sandbox;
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
    jdk: &'a Jdk,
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
    jdk: &'a Jdk,
    module: &'a Module,
    arguments: Vec<OsString>,
}

impl<'a> JvmSetup<'a> {
    /// Compiles the recorder, and writes the files that its agent reads. `instrumented` is `None`
    /// if no traces are wanted.
    pub fn new(
        runtime: &'a SuiteRuntime<'a>,
        jdk: &'a Jdk,
        workspace: &'a Workspace,
        instrumented: Option<&[InstrumentedClass<'_>]>,
    ) -> Result<Self> {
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
        let packed_file =
            workspace.scratch.join(format!("images-{}", Digest::of(&jdk.description)));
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
            let quick =
                jdk::quick_start("-XX:+UseSerialGC", &runtime.modules[0].test_task.jvm_args);
            options.extend(quick.into_iter().map(OsString::from));
            options.push("-Djava.awt.headless=true".into());
        }
        Ok(Self { runtime, jdk, workspace, classes, options, front })
    }

    /// Compiles the adapters for the module's test frameworks, and writes the settings that
    /// `Runner.java` reads. `index` is that of the module in the runtime.
    pub fn launch(
        &self,
        index: usize,
        frameworks: &[Framework],
        watcher: &PathWatcher,
    ) -> Result<JvmCommand<'a>> {
        let module = &self.runtime.modules[index];
        let test_task = &module.test_task;
        let mut class_path = [self.front.clone(), module.class_path.paths()].concat();
        let against =
            [Digest::of(self.classes.as_os_str().as_encoded_bytes()), module.framework_digest()];
        let compile_path = [class_path.clone(), vec![self.classes.clone()]].concat();
        let (mut adapters, mut adapter_classes) = (Vec::new(), Vec::new());
        for (name, sources) in frameworks.iter().map(|framework| framework.adapter()) {
            adapters.push(name);
            adapter_classes.push(self.jdk.compile(
                self.workspace,
                sources,
                &compile_path,
                Digest::of_all(against),
            )?);
        }
        // Generated tests load their harness once, and only the project anew for each test.
        let mut shared = Vec::new();
        if self.runtime.is_generated()
            && let Some(external) = &self.runtime.external
        {
            shared.extend_from_slice(external.harness);
            shared.extend_from_slice(&adapter_classes);
        }
        let shared = jdk::join(&shared)?.display().to_string();
        let candidates =
            self.runtime.candidates.values().filter(|candidate| candidate.module == index);
        let test_classes: BTreeSet<&str> = candidates.map(|candidate| &*candidate.class).collect();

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
            .chain(settings_for_classes(module, &test_classes)?)
            .chain([
                ("adapters".into(), adapters.join(",")),
                ("shared".into(), shared),
                ("tree".into(), self.runtime.built.tree.display().to_string()),
                ("given".into(), module.options.given().collect::<Vec<_>>().join("\n")),
            ]);
        let settings_file =
            self.workspace.scratch.join(format!("{}.properties", Digest::of(&*module.scope)));
        fs::write(&settings_file, jdk::properties_file(settings))?;
        fs::create_dir_all(&test_task.working_folder)?;

        class_path.extend(adapter_classes);
        // Our agent comes first, so that it sees each class before any other agent changes it.
        let mut arguments = self.options.clone();
        arguments.extend(test_task.jvm_args.iter().map(OsString::from));
        if let Some(module_path) = &module.module_path {
            arguments.extend(module_options(module, module_path, &test_classes)?);
            let is_patched_in =
                |path: &Path| module_path.patched.is_some() && module.is_test_folder(path);
            class_path.retain(|path| !module_path.entries.contains(path) && !is_patched_in(path));
        }
        arguments.extend([
            "-cp".into(),
            jdk::join(&class_path)?,
            "java.rtscope.Runner".into(),
            settings_file.into(),
        ]);
        Ok(JvmCommand { runtime: self.runtime, jdk: self.jdk, module, arguments })
    }
}

/// The settings that name test classes: the build's filters on their methods, and for TestNG all of them.
fn settings_for_classes(
    module: &Module,
    test_classes: &BTreeSet<&str>,
) -> Result<Vec<(String, String)>> {
    let mut settings = Vec::new();
    let TestTask { includes, excludes, .. } = &module.test_task;
    if !patterns::of_methods(includes, excludes).is_empty() {
        let patterns = Patterns::new(includes, excludes)?;
        for class in test_classes {
            let methods = patterns.methods_of(&class.replace('.', "/"));
            for (key, regex) in ["includeMethods", "excludeMethods"].into_iter().zip(methods) {
                settings.extend(regex.map(|regex| (format!("{key}.{class}"), regex)));
            }
        }
    }
    if module.uses(Framework::TestNg) {
        settings
            .push(("testClasses".into(), Vec::from_iter(test_classes.iter().copied()).join(",")));
    }
    Ok(settings)
}

/// The options with which Surefire starts a JVM on the module path.
fn module_options(
    module: &Module,
    path: &ModulePath,
    test_classes: &BTreeSet<&str>,
) -> Result<Vec<OsString>> {
    let mut options = vec![
        joined(&[&"--module-path=", &jdk::join(&path.entries)?]),
        "--add-modules=ALL-MODULE-PATH".into(),
    ];
    if let Some(name) = &path.patched {
        options.push(joined(&[&"--patch-module=", name, &"=", &jdk::join(&module.test_folders)?]));
        options.push(format!("--add-reads={name}=ALL-UNNAMED").into());
        let packages: BTreeSet<&str> =
            test_classes.iter().filter_map(|it| Some(it.rsplit_once('.')?.0)).collect();
        options.extend(
            packages.iter().map(|it| format!("--add-opens={name}/{it}=ALL-UNNAMED").into()),
        );
    } else if module.uses(Framework::Platform) {
        let commons = "org.junit.platform.commons";
        options.extend(
            ["util", "logging"]
                .map(|it| format!("--add-opens={commons}/{commons}.{it}=ALL-UNNAMED").into()),
        );
    }
    Ok(options)
}

impl JvmCommand<'_> {
    /// The command for a worker whose own folder is `folder`. The tests of an external suite run in
    /// the sandbox, and so do any that get their `own_tree` in the place of the checkout.
    pub fn command(
        &self,
        folder: &Path,
        own_tree: Option<&(&Sandbox, PathBuf)>,
    ) -> Result<Command> {
        let (runtime, test_task) = (self.runtime, &self.module.test_task);
        let mut command = self.jdk.java();
        command
            .args(&self.arguments)
            .envs(&test_task.environment)
            .current_dir(&test_task.working_folder);
        let tree = &runtime.built.tree;
        let (sandbox, files) = match (own_tree, &runtime.external) {
            (Some((sandbox, copy)), _) => (*sandbox, copy),
            (None, Some(external)) => (external.sandbox, tree),
            (None, None) => return Ok(command),
        };
        let mut writable = vec![[folder; 2]];
        if runtime.is_generated() {
            fs::create_dir_all(folder.join(WORK))?;
            command.current_dir(folder.join(WORK));
        } else {
            writable.push([files, tree]);
        }
        let mut readable = self.module.class_path.paths();
        readable.extend(sandbox.installation_of(&self.jdk.home));
        readable.extend(test_task.named_paths());
        Ok(sandbox.confine_with_stand_ins(command, &writable, &readable))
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
