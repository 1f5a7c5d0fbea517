//! A test task with its class path resolved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::assets::{self, EmbeddedSource};
use super::build::module_path::{DESCRIPTOR, ModulePath};
use super::build::patterns;
use super::build::test_task::TestTask;
use super::bytecode::{ClassFile, access};
use super::class_path::{ClassPath, ClassPathEntry};
use super::jar::Jar;
use super::jdk::Jdk;
use super::observed::options::Options;
use crate::collect::languages::descriptions::library_part;
use crate::collect::system::paths::relative;
use crate::study::{DependencyState, Digest, Name};

/// JUnit 4 loads this interface of Hamcrest for every test, and needs only that it is there.
pub const NEEDED_BY_JUNIT: &str = "org/hamcrest/SelfDescribing";
/// The annotations by which one class of TestNG sets up the others.
const SUITE_SET_UP: [&str; 3] = ["BeforeSuite", "BeforeTest", "BeforeGroups"];

/// A test task with its class path resolved. It is the scope within which the name of a class, a
/// resource or a library means one thing.
#[derive(Clone)]
pub struct Module {
    /// The module's folder. For a further test task of the same folder, `#` and the task's id
    /// follow.
    pub scope: Name,
    pub test_task: TestTask,
    pub class_path: ClassPath,
    /// `None` if the tests run on the class path alone.
    pub module_path: Option<ModulePath>,
    /// The JDK that the build chooses for the tests, if that is not the collection's.
    pub jdk: Option<Arc<Jdk>>,
    pub options: Options,
    /// The task's test folders as canonical paths, like those of the class path.
    pub(super) test_folders: Vec<PathBuf>,
}

/// An API through which tests are run.
#[derive(Clone, Copy, PartialEq)]
pub enum Framework {
    JUnit3,
    JUnit4,
    Platform,
    TestNg,
    /// Surefire's tests without a framework.
    PlainObjects,
}

impl Framework {
    /// The name of rtscope's class that runs tests with this framework, and the sources of that
    /// class.
    pub fn adapter(self) -> (&'static str, &'static [EmbeddedSource]) {
        match self {
            Self::JUnit3 => ("rtscope.junit.JUnit3", assets::JUNIT_3),
            Self::JUnit4 => ("rtscope.junit.JUnit4", assets::JUNIT_4),
            Self::Platform => ("rtscope.junit.Platform", assets::JUNIT_PLATFORM),
            Self::TestNg => ("rtscope.junit.TestNg", assets::TEST_NG),
            Self::PlainObjects => ("rtscope.junit.PlainObjects", assets::PLAIN_OBJECTS),
        }
    }
}

impl Module {
    /// `earlier` holds the modules of the build's earlier test tasks, and `tree` is the project's
    /// root. `jdk` is the collection's, and `own_jdk` the one that the task chooses instead.
    pub fn new(
        mut test_task: TestTask,
        class_path: ClassPath,
        jdk: &Jdk,
        own_jdk: Option<Arc<Jdk>>,
        earlier: &[Self],
        tree: &Path,
    ) -> Result<Self> {
        let mut scope = relative(&test_task.module, tree).unwrap_or_default();
        if earlier.iter().any(|module| module.test_task.module == test_task.module) {
            scope = format!("{scope}#{}", test_task.id);
        }
        let test_folders: Vec<PathBuf> =
            test_task.test_folders.iter().flat_map(|at| at.canonicalize()).collect();
        let has_modules = own_jdk.as_deref().unwrap_or(jdk).version > 8;
        let rules = test_task.module_rules.filter(|_| has_modules);
        let module_path = rules.and_then(|rules| ModulePath::of(rules, &class_path, &test_folders));
        if class_path.has_class("org/testng/TestNG") {
            test_task
                .runner_settings
                .insert("suiteSetUp".into(), suite_set_up(&test_folders).join("\n"));
        }

        let mut further = Vec::new();
        further.extend(own_jdk.iter().map(|jdk| ("the JDK of the tests", jdk.description.clone())));
        further
            .extend(module_path.iter().map(|path| ("the module path", path.description.clone())));
        let method_filters = patterns::of_methods(&test_task.includes, &test_task.excludes);
        if !method_filters.is_empty() {
            further.push(("the filter of methods", method_filters));
        }
        let descriptors: Vec<PathBuf> =
            class_path.code_folders().map(|it| it.path.join(DESCRIPTOR)).collect();
        let descriptors: Vec<&Path> = descriptors.iter().map(PathBuf::as_path).collect();
        let options = Options::new(&test_task, &further, &descriptors, tree)?;
        Ok(Self {
            scope: scope.into(),
            options,
            test_folders,
            test_task,
            class_path,
            module_path,
            jdk: own_jdk,
        })
    }

    /// The frameworks that the build would run the tests with. It is an error if rtscope cannot.
    pub fn frameworks(&self) -> Result<Vec<Framework>> {
        if let Some(why) = &self.test_task.why_no_providers {
            bail!("{why}");
        }
        let has = |class: &str| self.class_path.has_class(class);
        let has_junit_3 = has("junit/framework/TestCase");
        let junit = if has("org/junit/runner/JUnitCore") {
            Some(Framework::JUnit4)
        } else {
            has_junit_3.then_some(Framework::JUnit3)
        };
        let mut providers: Vec<&str> =
            self.test_task.providers.iter().map(String::as_str).collect();
        if providers.is_empty() {
            // These are Surefire's preferences.
            providers.push(
                if self.test_task.knows_platform && has("org/junit/platform/engine/TestEngine") {
                    "platform"
                } else if has("org/testng/TestNG") && !self.test_folders.is_empty() {
                    "testng"
                } else {
                    "junit4"
                },
            );
        }
        let mut frameworks = Vec::new();
        for provider in providers {
            match provider {
                "platform" if has("org/junit/platform/launcher/Launcher") => {
                    frameworks.push(Framework::Platform)
                }
                "platform" if has("org/junit/platform/engine/TestEngine") => {
                    bail!("JUnit 5 needs junit-platform-launcher on the class path")
                }
                "platform" => {}
                "junit4" => frameworks.extend(junit),
                "junit3" => {
                    frameworks.extend(has_junit_3.then_some(Framework::JUnit3));
                    frameworks.push(Framework::PlainObjects);
                }
                "testng" => {
                    frameworks.extend(has("org/testng/TestNG").then_some(Framework::TestNg));
                    let setting =
                        |key: &str| self.test_task.runner_settings.get(key).map(String::as_str);
                    if setting("junit") != Some("false") && setting("suiteFiles").is_none() {
                        frameworks.extend(junit);
                    }
                }
                other => bail!("rtscope does not know the provider {other}"),
            }
        }
        frameworks.dedup();
        Ok(frameworks)
    }

    pub fn uses(&self, framework: Framework) -> bool {
        self.frameworks().is_ok_and(|all| all.contains(&framework))
    }

    /// Says what keeps the build from running tests that the project seems to have.
    pub fn why_build_runs_no_tests(&self) -> Option<&'static str> {
        let runs_jupiter = self.uses(Framework::Platform) || self.uses(Framework::JUnit4);
        if self.class_path.has_class("org/junit/jupiter/api/Test") && !runs_jupiter {
            return Some(
                "JUnit 5 needs its engine, and Surefire 2.22 or later, or useJUnitPlatform() in Gradle",
            );
        }
        self.frameworks()
            .is_ok_and(|all| all.is_empty())
            .then_some("neither JUnit nor TestNG is on the class path")
    }

    pub fn framework_digest(&self) -> Digest {
        let jars = self.class_path.jars().filter(|(_, jar)| jar.is_framework);
        let frameworks = self.frameworks().unwrap_or_default();
        let adapters = Digest::of_all(frameworks.into_iter().map(|it| it.adapter().0));
        let lacks_hamcrest = self.class_path.has_class("org/junit/runner/JUnitCore")
            && !self.class_path.has_class(NEEDED_BY_JUNIT);
        let others = [adapters, Digest::of([lacks_hamcrest.into()])];
        Digest::of_all(jars.map(|(_, jar)| jar.digest(|_| true)).chain(others))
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

    /// Whether an earlier test task has the same folder.
    pub fn is_later_execution(&self) -> bool {
        self.scope.contains('#')
    }
}

/// The concrete test classes that have a method which TestNG runs before the tests of other classes.
fn suite_set_up(test_folders: &[PathBuf]) -> Vec<String> {
    let mut classes = Vec::new();
    for folder in test_folders {
        for file in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten() {
            let Ok(Ok(class)) = std::fs::read(file.path()).map(|it| ClassFile::parse(&it)) else {
                continue;
            };
            let sets_up = SUITE_SET_UP
                .iter()
                .any(|it| class.pool.has_text(&format!("Lorg/testng/annotations/{it};")));
            if sets_up && !class.has(access::ABSTRACT) {
                classes.extend(class.name().map(|name| name.replace('/', ".")));
            }
        }
    }
    classes
}

/// Every folder of classes that some test can see, each once.
pub fn class_folders(modules: &[Module]) -> Vec<ClassPathEntry> {
    let mut folders: Vec<ClassPathEntry> =
        modules.iter().flat_map(|module| module.class_path.code_folders()).cloned().collect();
    folders.sort_by(|a, b| a.path.cmp(&b.path));
    folders.dedup_by(|a, b| a.path == b.path);
    folders
}
