//! Java's line in the table of languages.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use super::build::maven::POM;
use super::build::{gradle, hints};
use super::builder::JavaBuilder;
use super::external_suite::{self, is_coordinates};
use super::front_end::JavaFrontEnd;
use super::jdk::Jdk;
use super::jdk::discovery::home_of;
use super::settings::{GeneratorSettings, GradleSettings, MavenSettings};
use super::suite_runtime::JDK;
use super::toolchain::JavaToolchain;
use crate::collect::languages::definition::{
    FingerprintEntry, FrontEndContext, FrontEndWork, LanguageDefinition, Platform, has_any_file,
};
use crate::collect::settings::CollectionSettings;
use crate::collect::settings::screen::SettingsScreen;
use crate::collect::settings::values::placed;
use crate::collect::system::workspace::Workspace;
use crate::history::History;
use crate::secrets::Syntax;
use crate::study::Language;

/// Java, built with Maven, Gradle or the user's own command, and tested with JUnit.
pub struct Java;

impl LanguageDefinition for Java {
    fn language(&self) -> Language {
        Language::JAVA
    }

    /// `[java]` and `[maven]` only adjust a build, and do not choose the language.
    fn settings_table(&self) -> &'static str {
        "gradle"
    }

    fn has_settings_table(&self, settings: &CollectionSettings) -> bool {
        settings.gradle.is_some()
    }

    fn is_chosen_by(&self, settings: &CollectionSettings) -> bool {
        self.has_settings_table(settings) || settings.build.command.is_some()
    }

    fn is_detected_in(&self, history: &History, commits: &[String]) -> Result<bool> {
        has_any_file(history, commits, &[&[POM], &gradle::SCRIPTS[..]].concat())
    }

    fn check_settings(&self, settings: &CollectionSettings) -> Result<()> {
        let build = &settings.build;
        if build.command.is_some() {
            ensure!(
                settings.gradle.is_none(),
                "build.command is for Java builds other than Maven and Gradle"
            );
            ensure!(!build.test_classes.is_empty(), "build.command needs build.test_classes too");
        } else {
            let paths = [&build.classes, &build.test_classes, &build.class_path];
            ensure!(
                paths.iter().all(|paths| paths.is_empty()),
                "class folders and a class path need build.command too; Maven and Gradle report \
                 their own"
            );
        }
        Ok(())
    }

    /// The JDK is compared as the platform, and the generators by the provenance of their suites.
    fn fingerprint(&self, settings: &CollectionSettings) -> Vec<FingerprintEntry> {
        let MavenSettings { command: _, args, phase, resident: _ } = &settings.maven;
        let mut entries = vec![("maven.args", json!(args)), ("maven.phase", json!(phase))];
        if let Some(GradleSettings { command: _, args, tasks }) = &settings.gradle {
            entries.extend([("gradle.args", json!(args)), ("gradle.tasks", json!(tasks))]);
        }
        entries
    }

    fn screen_settings(&self, settings: &mut CollectionSettings, screen: &mut SettingsScreen<'_>) {
        screen.arguments("maven.args", &mut settings.maven.args, Syntax::Maven);
        if let Some(gradle) = &mut settings.gradle {
            screen.arguments("gradle.args", &mut gradle.args, Syntax::Gradle);
            screen.arguments("gradle.tasks", &mut gradle.tasks, Syntax::Gradle);
        }
    }

    fn commands<'s>(&self, settings: &'s mut CollectionSettings) -> Vec<&'s mut PathBuf> {
        let gradle = settings.gradle.as_mut().and_then(|gradle| gradle.command.as_mut());
        settings.maven.command.iter_mut().chain(gradle).collect()
    }

    fn library_paths<'s>(&self, settings: &'s mut CollectionSettings) -> Vec<&'s mut String> {
        let mut libraries: Vec<&mut String> = settings.releases.libraries.iter_mut().collect();
        if let Some(junit) = &mut settings.generators.junit {
            libraries.extend(&mut junit.0);
        }
        for suite in settings.suites.values_mut() {
            libraries.extend(&mut suite.libraries);
        }
        libraries.retain(|library| !is_coordinates(library));
        libraries
    }

    fn place_paths(&self, settings: &mut CollectionSettings, folder: &Path) {
        let GeneratorSettings { java_home, randoop, evosuite, .. } = &mut settings.generators;
        for path in [&mut settings.java.home, java_home, evosuite].into_iter().flatten() {
            *path = placed(path, folder);
        }
        for path in randoop.iter_mut().flat_map(|paths| &mut paths.0) {
            *path = placed(Path::new(path), folder).display().to_string();
        }
    }

    fn find_tools(&self, settings: &mut CollectionSettings) -> Result<()> {
        let CollectionSettings { java, generators, .. } = settings;
        for (home, version) in
            [(&mut java.home, java.version), (&mut generators.java_home, generators.java_version)]
        {
            if home.is_none()
                && let Some(version) = version
            {
                *home = Some(home_of(version)?);
            }
        }
        Ok(())
    }

    fn splits_tests_into_methods(&self) -> bool {
        true
    }

    fn has_mutants(&self) -> bool {
        true
    }

    fn has_own_test_command(&self, settings: &CollectionSettings) -> bool {
        settings.build.command.is_none()
    }

    fn takes_external_suites(&self) -> bool {
        true
    }

    fn platform(&self, settings: &CollectionSettings, workspace: &Workspace) -> Result<Platform> {
        let jdk = Jdk::find(settings.java.home.as_deref(), workspace)?;
        Ok(Platform { name: JDK, description: jdk.description })
    }

    fn with_front_end(&self, context: FrontEndContext<'_>, work: FrontEndWork<'_>) -> Result<()> {
        let FrontEndContext { request, workspace, progress, history, tree, .. } = context;
        ensure_buildable(&request.settings, context.repository, history, context.window)?;
        let toolchain = JavaToolchain::find(request, workspace, progress)?;
        let tools = toolchain.tools();
        if let Some(tools) = tools {
            context.check_suites(|spec| {
                external_suite::check(spec, tools, &request.generated_tests_dir(&spec.name))
            })?;
        }
        let jdk = &toolchain.jdk;
        let builder = JavaBuilder::new(request, workspace, jdk, tree, history.subfolder());
        work(&mut JavaFrontEnd::new(context, jdk, builder, tools))
    }

    fn outermost_unit<'n>(&self, class: &'n str) -> &'n str {
        class.split_once('$').map_or(class, |(outermost, _)| outermost)
    }

    fn why_no_tests(&self) -> &'static str {
        "the build skips them, or no class that it takes for a test (under Maven Test*, *Test, \
         *Tests and *TestCase) holds tests of JUnit or TestNG"
    }

    fn hint_for_failed_build(&self, log: &str) -> Option<&'static str> {
        hints::advice(log)
    }
}

/// Refuses commits that nothing is known to build. A project in which no language is detected ends
/// here, so the message is for its user too.
pub fn ensure_buildable(
    settings: &CollectionSettings,
    repository: &str,
    history: &History,
    commits: &[String],
) -> Result<()> {
    ensure!(
        settings.build.command.is_some() || Java.is_detected_in(history, commits)?,
        "{repository} has no pom.xml and no Gradle build in these commits; for any other Java \
         build, name its command, class folders and class path under [build] in a file given with \
         --config, or for a C program its list of tests under [c]"
    );
    Ok(())
}
