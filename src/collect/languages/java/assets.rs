//! The Java sources that are compiled on first use, with the project's own JDK.

/// A Java file from `assets/java` that is built into the binary.
pub struct EmbeddedSource {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! sources {
    ($($folder:literal: $($name:literal),+);+) => {
        &[$($(EmbeddedSource {
            name: concat!($name, ".java"),
            text: include_str!(concat!("../../../../assets/java/", $folder, "/", $name, ".java")),
        }),+),+]
    };
}

pub const RECORDER: &[EmbeddedSource] = sources!("recorder":
    "Agent", "Callers", "CallPaths", "ClassHooks", "EvoSuite", "FileHooks", "Framework", "FreshLoader", "Globals", "Harness",
    "Hooks", "Mutant", "OptionHooks", "Probes", "Recorder", "Registries", "Runner", "SingleMethod", "Tally");
pub const JUNIT_3: &[EmbeddedSource] = sources!("junit": "JUnit3", "TestMethods");
pub const JUNIT_4: &[EmbeddedSource] =
    sources!("junit": "JUnit3", "JUnit4", "CategoryFilter", "NameFilter", "TestMethods");
pub const JUNIT_PLATFORM: &[EmbeddedSource] =
    sources!("junit": "Platform", "PlatformMethods", "NameFilter", "TestMethods");
pub const PLAIN_OBJECTS: &[EmbeddedSource] = sources!("junit": "PlainObjects");
pub const TEST_NG: &[EmbeddedSource] = sources!("junit": "TestNg", "NameFilter");
pub const MAVEN_EXTENSION: &[EmbeddedSource] = sources!(
    "maven": "CompileLess", "JavacCall", "Json", "OwnRun", "Parameters", "PrivateInstalls", "Providers", "Resident",
        "SkipChecks", "SurefireSpy", "TestClassPath";
    "compiling": "ClassApi", "Digests", "Folders", "Impact", "Recompilation", "Words");
pub const DUMP_CLASSES: &[EmbeddedSource] = sources!("tools": "DumpClasses");
pub const COMPILE_TESTS: &[EmbeddedSource] = sources!(
    "tools": "CompileTests", "EarlierResult"; "compiling": "ClassApi", "Digests", "Folders", "Impact", "Words");
pub const EXIT_TRAP: &[EmbeddedSource] = sources!("tools": "ExitTrap");
pub const DRAW_MUTANTS: &[EmbeddedSource] = sources!("tools": "DrawMutants");
