//! A test task with its class path resolved.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::assets::{self, EmbeddedSource};
use super::build::test_task::TestTask;
use super::class_path::{ClassPath, ClassPathEntry};
use super::jar::{self, Jar};
use crate::collect::languages::descriptions::{OptionParts, library_part};
use crate::collect::system::paths::relative;
use crate::secrets::Syntax;
use crate::study::{DependencyState, Digest, Name};

const MODULE_DESCRIPTOR: &str = "module-info.class";

/// A test task with its class path resolved. It is the scope within which the name of a class, a
/// resource or a library means one thing.
#[derive(Clone)]
pub struct Module {
    /// The module's folder. For a further test task of the same folder, `#` and the task's id
    /// follow.
    pub scope: Name,
    pub test_task: TestTask,
    pub class_path: ClassPath,
    /// The state of all that the JVM is started with, free of this machine's paths.
    pub options: DependencyState,
    /// The task's test folders as canonical paths, like those of the class path.
    pub(super) test_folders: Vec<PathBuf>,
}

/// The version of JUnit's API through which tests are run.
#[derive(Clone, Copy, PartialEq)]
pub enum Framework {
    JUnit3,
    JUnit4,
    Platform,
}

impl Framework {
    /// The name of rtscope's class that runs tests with this framework, and the sources of that
    /// class.
    pub fn adapter(self) -> (&'static str, &'static [EmbeddedSource]) {
        match self {
            Self::JUnit3 => ("rtscope.junit.JUnit3", assets::JUNIT_3),
            Self::JUnit4 => ("rtscope.junit.JUnit4", assets::JUNIT_4),
            Self::Platform => ("rtscope.junit.Platform", assets::JUNIT_PLATFORM),
        }
    }
}

impl Module {
    /// `earlier` holds the modules of the build's earlier test tasks, and `tree` is the project's
    /// root.
    pub fn new(test_task: TestTask, class_path: ClassPath, earlier: &[Self], tree: &Path) -> Self {
        let mut scope = relative(&test_task.module, tree).unwrap_or_default();
        if earlier.iter().any(|module| module.test_task.module == test_task.module) {
            scope = format!("{scope}#{}", test_task.id);
        }
        let options = options_state(&test_task, &class_path, tree);
        let test_folders = test_task.test_folders.iter().flat_map(|at| at.canonicalize()).collect();
        Self { scope: scope.into(), options, test_folders, test_task, class_path }
    }

    /// Chooses the framework by what is on the class path, as Surefire chooses its provider.
    pub fn framework(&self) -> Result<Framework> {
        let has = |class: &str| self.class_path.provider(&format!("{class}.class")).is_some();
        let has_platform =
            self.test_task.knows_platform && has("org/junit/platform/engine/TestEngine");
        if has_platform && has("org/junit/platform/launcher/Launcher") {
            Ok(Framework::Platform)
        } else if has_platform {
            bail!("JUnit 5 needs junit-platform-launcher on the class path")
        } else if has("org/testng/TestNG") && !self.test_folders.is_empty() {
            bail!("they use TestNG, and rtscope runs JUnit only")
        } else if has("org/junit/runner/JUnitCore") {
            Ok(Framework::JUnit4)
        } else if has("junit/framework/TestCase") {
            Ok(Framework::JUnit3)
        } else if has("org/junit/jupiter/api/Test") {
            bail!("JUnit 5 needs its engine, and under Maven needs Surefire 2.22 or later")
        } else {
            bail!("JUnit is not on the class path")
        }
    }

    pub fn framework_digest(&self) -> Digest {
        let jars = self.class_path.jars().filter(|(_, jar)| jar.is_framework);
        let knows_platform = Digest::of([self.test_task.knows_platform.into()]);
        Digest::of_all(jars.map(|(_, jar)| jar.digest(|_| true)).chain([knows_platform]))
    }

    /// The state of the test framework. Its version names only the jars that people mean by "JUnit",
    /// and not all that those bring along.
    pub fn framework_state(&self) -> DependencyState {
        let is_api = |jar: &Jar| {
            jar.is_framework && jar.classes().any(|class| class.ends_with("/Test.class"))
        };
        let jars = self.class_path.jars().filter(|(_, jar)| is_api(jar));
        let names: Vec<String> = jars.map(|(entry, _)| entry.file_name()).collect();
        let all = self.class_path.jars().filter(|(_, jar)| jar.is_framework);
        let parts: Vec<_> =
            all.map(|(entry, _)| library_part(&entry.name, &entry.file_name())).collect();
        DependencyState::of_parts(self.framework_digest(), &names.join(", "), &parts)
    }

    pub fn is_test_folder(&self, folder: &Path) -> bool {
        self.test_folders.iter().any(|own| own == folder)
    }

    /// Whether the classes form a module of the Java module system.
    pub fn is_named_module(&self) -> bool {
        self.class_path.folders().any(|folder| folder.path.join(MODULE_DESCRIPTOR).is_file())
    }

    /// Whether an earlier test task has the same folder.
    pub fn is_later_execution(&self) -> bool {
        self.scope.contains('#')
    }
}

/// Hashes the JVM's options, properties, environment and working folder, and the content of the
/// files that it reads as it starts. Placeholders stand for the paths that differ between machines.
fn options_state(test_task: &TestTask, class_path: &ClassPath, tree: &Path) -> DependencyState {
    let TestTask { jvm_args, system_properties, environment, runner_settings, .. } = test_task;
    let mut options = jvm_args.clone();
    for (kind, map) in [system_properties, environment, runner_settings].into_iter().enumerate() {
        for (key, value) in map {
            options.push(format!("{kind} {key}={value}"));
        }
    }
    let working_folder = relative(&test_task.working_folder, tree).unwrap_or_default();
    let mut described = OptionParts::new(tree);
    described.add_arguments(jvm_args, Syntax::Other);
    described.add_table("the property", system_properties);
    described.add_table("the variable", environment);
    for (key, value) in runner_settings {
        // The others hold the names of tags, engines, classes and tests.
        if key == "configurationParameters" {
            described.add_table("the setting", [(key, value)]);
        } else {
            described.add_harmless(&format!("the setting {key}"), &value.replace('\n', ", "));
        }
    }
    described.add_harmless("the working folder", &format!("./{working_folder}"));
    options.push(working_folder);
    let descriptors = class_path.folders().map(|folder| folder.path.join(MODULE_DESCRIPTOR));
    for file in test_task.files_read_at_start().chain(descriptors) {
        if file.is_file()
            && let Ok(digest) = jar::content_digest(&file)
        {
            options.push(digest.to_string());
            described.add_file(&file.to_string_lossy(), digest);
        }
    }
    for option in &mut options {
        *option = option.replace(&*tree.to_string_lossy(), "$tree");
        if let Some(local) = &test_task.local_repository {
            *option = option.replace(local, "$libraries");
        }
    }
    DependencyState::of_parts(Digest::of_all(options), "", &described.parts)
}

/// Every folder of classes that some test can see, each once.
pub fn class_folders(modules: &[Module]) -> Vec<ClassPathEntry> {
    let mut folders: Vec<ClassPathEntry> =
        modules.iter().flat_map(|module| module.class_path.folders()).cloned().collect();
    folders.sort_by(|a, b| a.path.cmp(&b.path));
    folders.dedup_by(|a, b| a.path == b.path);
    folders
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::PartValue;

    #[test]
    fn the_options_are_described_one_by_one() {
        let table = |key: &str, value: &str| [(key.to_owned(), value.to_owned())].into();
        let test_task = TestTask {
            working_folder: "/scratch/tree/core".into(),
            jvm_args: vec!["-ea".into(), "-Duser.language=de".into()],
            system_properties: table("db.password", "swordfish"),
            environment: table("OUT", "/scratch/tree/target"),
            runner_settings: table("excludedGroups", "p.Sluggish"),
            ..TestTask::default()
        };
        let class_path = ClassPath { entries: Vec::new() };
        let state = options_state(&test_task, &class_path, Path::new("/scratch/tree"));
        let shown = state.parts().unwrap().into_iter().map(|part| match part.value {
            PartValue::Text(value) => format!("{}: {value}", part.name),
            _ => part.name,
        });
        let expected = [
            "-ea",
            "-Duser.language: de",
            "the property db.password: …",
            "the variable OUT: target",
            "the setting excludedGroups: p.Sluggish",
            "the working folder: ./core",
        ];
        assert_eq!(shown.collect::<Vec<_>>(), expected);
    }
}
