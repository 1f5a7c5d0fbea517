//! The command line of a test JVM.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::collect::java::assets;
use crate::collect::java::jdk::{self, Jdk};
use crate::collect::java::module::{Framework, Module};
use crate::collect::workspace::Workspace;
use crate::study::Digest;

const MANIFEST: &str =
    "Manifest-Version: 1.0\nPremain-Class: java.rtscope.Agent\nCan-Redefine-Classes: true\n";

/// What every test JVM of a revision has in common.
pub struct Recorder<'a> {
    jdk: &'a Jdk,
    workspace: &'a Workspace,
    classes: PathBuf,
    options: Vec<OsString>,
}

pub struct Launch<'a> {
    jdk: &'a Jdk,
    module: &'a Module,
    arguments: Vec<OsString>,
}

impl<'a> Recorder<'a> {
    pub fn new(jdk: &'a Jdk, workspace: &'a Workspace, packed_images: &[u8]) -> Result<Self> {
        let classes = jdk.compile(workspace, assets::RECORDER, &[], Digest::of(""))?;
        // The agent's classes are on the boot class path, so its jar needs only a manifest.
        let agent = workspace.cached("agent", Digest::of(MANIFEST), |folder| {
            let mut jar = ZipWriter::new(File::create(folder.join("agent.jar"))?);
            jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
            jar.write_all(MANIFEST.as_bytes())?;
            jar.finish()?;
            Ok(())
        })?;
        let images = workspace.scratch.join("images");
        fs::write(&images, packed_images)?;
        let options = vec![
            joined(&[&"-Xbootclasspath/a:", &classes]),
            joined(&[&"-javaagent:", &agent.join("agent.jar"), &"=", &images]),
            joined(&[&"-XX:ErrorFile=", &workspace.scratch.join("crash.log")]),
            // Probes can push a method past the size at which the JIT compiler gives up.
            "-XX:-DontCompileHugeMethods".into(),
            "-Djdk.attach.allowAttachSelf=true".into(),
        ];
        Ok(Self { jdk, workspace, classes, options })
    }

    pub fn launch(&self, module: &'a Module, framework: Framework) -> Result<Launch<'a>> {
        let execution = &module.execution;
        let mut class_path = module.class_path.paths();
        let (adapter, sources) = framework.adapter();
        let against =
            [Digest::of(self.classes.as_os_str().as_encoded_bytes()), module.framework_digest()];
        let compile_path = [class_path.clone(), vec![self.classes.clone()]].concat();

        let mut system = BTreeMap::from([
            ("basedir".to_owned(), execution.module.display().to_string()),
            ("surefire.test.class.path".to_owned(), jdk::join(&class_path)?.display().to_string()),
        ]);
        system.extend(
            execution.local_repository.clone().map(|folder| ("localRepository".into(), folder)),
        );
        system.extend(execution.system_properties.clone());
        let system = system.into_iter().map(|(key, value)| (format!("system.{key}"), value));
        let settings = system
            .chain(execution.runner_settings.clone())
            .chain([("adapter".into(), adapter.into())]);
        let settings: String = settings
            .map(|(key, value)| format!("{}={}\n", escaped(&key), escaped(&value)))
            .collect();
        let settings_file =
            self.workspace.scratch.join(format!("{}.properties", Digest::of(&*module.scope)));
        fs::write(&settings_file, settings)?;
        fs::create_dir_all(&execution.working_folder)?;

        class_path.push(self.jdk.compile(
            self.workspace,
            sources,
            &compile_path,
            Digest::of_all(against),
        )?);
        // Our agent comes first, so that it sees each class before any other agent changes it.
        let mut arguments = self.options.clone();
        arguments.extend(execution.jvm_args.iter().map(OsString::from));
        arguments.extend([
            "-cp".into(),
            jdk::join(&class_path)?,
            "java.rtscope.Runner".into(),
            settings_file.into(),
        ]);
        Ok(Launch { jdk: self.jdk, module, arguments })
    }
}

impl Launch<'_> {
    pub fn command(&self) -> Command {
        let mut command = self.jdk.java();
        let execution = &self.module.execution;
        command
            .args(&self.arguments)
            .envs(&execution.environment)
            .current_dir(&execution.working_folder);
        command
    }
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
