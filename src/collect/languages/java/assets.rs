//! The Java sources that are compiled on first use, with the subject's own JDK.

pub struct Source {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! sources {
    ($folder:literal: $($name:literal),+) => {
        &[$(Source {
            name: concat!($name, ".java"),
            text: include_str!(concat!("../../../../assets/java/", $folder, "/", $name, ".java")),
        }),+]
    };
}

pub const RECORDER: &[Source] = sources!("recorder":
    "Agent", "EvoSuite", "Framework", "FreshLoader", "Globals", "Harness", "Hooks", "Probes", "Recorder", "Registries",
    "Runner", "Tally");
pub const JUNIT_3: &[Source] = sources!("junit": "JUnit3");
pub const JUNIT_4: &[Source] =
    sources!("junit": "JUnit3", "JUnit4", "CategoryFilter", "NameFilter");
pub const JUNIT_PLATFORM: &[Source] = sources!("junit": "Platform", "NameFilter");
pub const MAVEN_EXTENSION: &[Source] = sources!("maven": "Json", "Parameters", "PrivateInstalls", "Resident", "SkipChecks", "SurefireSpy", "TestClassPath");
pub const DUMP_CLASSES: &[Source] = sources!("tools": "DumpClasses");
pub const COMPILE_TESTS: &[Source] = sources!("tools": "CompileTests");
pub const EXIT_TRAP: &[Source] = sources!("tools": "ExitTrap");
