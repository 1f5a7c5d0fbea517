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

use super::probes::{self, InstrumentedClass};
use super::{evosuite, hooks};
use crate::collect::languages::java::module::{Framework, Module};
use crate::collect::languages::java::suite_runtime::{Style, SuiteRuntime};
use crate::collect::languages::java::{assets, exit, jdk, write_class};
use crate::collect::system::workspace::{Workspace, emptied};
use crate::study::Digest;

/// The working folder of generated tests, within a worker's own.
const WORK: &str = "work";
const MANIFEST: &str =
    "Manifest-Version: 1.0\nPremain-Class: java.rtscope.Agent\nCan-Redefine-Classes: true\n";

/// What every test JVM of a suite has in common at one revision.
pub struct Recorder<'a> {
    runtime: &'a SuiteRuntime<'a>,
    workspace: &'a Workspace,
    classes: PathBuf,
    options: Vec<OsString>,
    /// Goes before the module's own class path.
    front: Vec<PathBuf>,
}

pub struct Launch<'a> {
    runtime: &'a SuiteRuntime<'a>,
    module: &'a Module,
    arguments: Vec<OsString>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        runtime: &'a SuiteRuntime<'a>,
        workspace: &'a Workspace,
        images: Option<&[InstrumentedClass<'_>]>,
    ) -> Result<Self> {
        let jdk = runtime.jdk;
        let mut hooked = hooks::hooked_classes(jdk, workspace)?;
        let mut front = Vec::new();
        match runtime.style() {
            Some(Style::Generated) => {
                front.push(exit::trap(jdk, workspace)?);
                // Images have the trap in them.
                if images.is_none() {
                    let folder = front.push_mut(emptied(workspace.scratch.join("trapped"))?);
                    exit::write_trapped(&runtime.built.classes.all, folder)?;
                }
            }
            Some(Style::EvoSuite) => {
                hooked.extend(evosuite::hooked_classes(&runtime.modules[0].class_path)?);
                front.push(write_probed(
                    images.unwrap_or_default(),
                    &runtime.modules[0],
                    workspace,
                )?);
            }
            Some(Style::Folder) | None => {}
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
        let packed = probes::pack(images.unwrap_or_default(), &hooked);
        let images = workspace.scratch.join("images");
        fs::write(&images, packed)?;
        let mut options = vec![
            joined(&[&"-Xbootclasspath/a:", &classes]),
            joined(&[&"-javaagent:", &agent.join("agent.jar"), &"=", &images]),
            joined(&[&"-XX:ErrorFile=", &workspace.scratch.join("crash.log")]),
            // Probes can push a method past the size at which the JIT compiler gives up.
            "-XX:-DontCompileHugeMethods".into(),
            "-Djdk.attach.allowAttachSelf=true".into(),
        ];
        if runtime.is_generated() {
            // Each test loads the subject anew, so little of it runs long enough to be optimised.
            options.extend(
                ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.awt.headless=true"]
                    .map(OsString::from),
            );
        }
        Ok(Self { runtime, workspace, classes, options, front })
    }

    pub fn launch(&self, module: &'a Module, framework: Framework) -> Result<Launch<'a>> {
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
        let shared = self.runtime.guest.as_ref().filter(|_| self.runtime.is_generated());
        let shared =
            shared.map(|guest| [guest.harness, std::slice::from_ref(&adapter_classes)].concat());
        let shared = jdk::join(&shared.unwrap_or_default())?.display().to_string();

        let mut system = BTreeMap::from([
            ("basedir".to_owned(), test_task.module.display().to_string()),
            ("surefire.test.class.path".to_owned(), jdk::join(&class_path)?.display().to_string()),
        ]);
        system.extend(
            test_task.local_repository.clone().map(|folder| ("localRepository".into(), folder)),
        );
        system.extend(test_task.system_properties.clone());
        let system = system.into_iter().map(|(key, value)| (format!("system.{key}"), value));
        let settings = system
            .chain(test_task.runner_settings.clone())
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
        Ok(Launch { runtime: self.runtime, module, arguments })
    }
}

impl Launch<'_> {
    /// `folder` is the worker's own.
    pub fn command(&self, folder: &Path) -> Result<Command> {
        let (runtime, test_task) = (self.runtime, &self.module.test_task);
        let mut command = runtime.jdk.java();
        command
            .args(&self.arguments)
            .envs(&test_task.environment)
            .current_dir(&test_task.working_folder);
        let Some(guest) = &runtime.guest else { return Ok(command) };
        let mut writable = vec![folder];
        if runtime.is_generated() {
            fs::create_dir_all(folder.join(WORK))?;
            command.current_dir(folder.join(WORK));
        } else {
            writable.push(&runtime.built.tree);
        }
        let mut readable = self.module.class_path.paths();
        readable.extend(guest.sandbox.installation_of(&runtime.jdk.home));
        readable.extend(test_task.named_paths());
        Ok(guest.sandbox.confine(command, &writable, &readable))
    }

    /// Removes what the last generated test left, which the next must not find.
    pub fn clean(&self, folder: &Path) -> std::io::Result<()> {
        fs::read_dir(folder.join(WORK)).into_iter().flatten().try_for_each(|entry| {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())
            } else {
                fs::remove_file(entry.path())
            }
        })
    }
}

/// EvoSuite rewrites the class files that it finds, so the probes must be in those already.
fn write_probed(
    images: &[InstrumentedClass<'_>],
    module: &Module,
    workspace: &Workspace,
) -> Result<PathBuf> {
    let folder = emptied(workspace.scratch.join("probed"))?;
    for image in images {
        let provider = module.class_path.provider(&format!("{}.class", image.internal_name));
        if image
            .classes
            .iter()
            .any(|class| provider.is_some_and(|entry| entry.path == class.folder.path))
        {
            write_class(&folder, image.internal_name, &image.probed)?;
        }
    }
    Ok(folder)
}

fn joined(parts: &[&dyn AsRef<OsStr>]) -> OsString {
    parts.iter().map(|part| part.as_ref()).collect()
}

/// For a Java properties file, in which an escape is never mistaken for syntax.
fn escaped(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(plain) if plain.is_ascii_alphanumeric() => char::from(plain).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escape).collect()
}
