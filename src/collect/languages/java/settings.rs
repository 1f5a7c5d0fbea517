//! The tables of the settings that are for Java only. docs/collecting.md describes each key.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::collect::settings::values::Paths;

/// The `[java]` table: the JDK that builds the project and runs its tests.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct JdkSettings {
    pub home: Option<PathBuf>,
    /// The major version of a JDK to look for, if `home` is not given.
    pub version: Option<u16>,
}

/// The `[maven]` table.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct MavenSettings {
    pub command: Option<PathBuf>,
    pub args: Vec<String>,
    pub phase: Option<String>,
    /// Whether one Maven process may build many commits.
    pub resident: Option<bool>,
}

/// The `[gradle]` table. With it, Gradle builds even a project that has a POM.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct GradleSettings {
    pub command: Option<PathBuf>,
    pub args: Vec<String>,
    pub tasks: Vec<String>,
}

/// The `[generators]` table: the jars of Randoop, EvoSuite and JUnit, and the JDK for generators.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct GeneratorSettings {
    pub java_home: Option<PathBuf>,
    pub java_version: Option<u16>,
    pub randoop: Option<Paths>,
    pub evosuite: Option<PathBuf>,
    pub junit: Option<Paths>,
}

impl GeneratorSettings {
    /// Takes what it lacks for running the tests of a suite from the settings that it was recorded with.
    pub fn fill_in_from(&mut self, earlier: Self) {
        self.java_home = self.java_home.take().or(earlier.java_home);
        self.evosuite = self.evosuite.take().or(earlier.evosuite);
        self.junit = self.junit.take().or(earlier.junit);
    }
}

/// The `[releases]` table.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ReleaseSettings {
    /// They follow each release's own libraries on its class path.
    pub libraries: Vec<String>,
}
