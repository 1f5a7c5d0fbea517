//! Jars by their Maven coordinates, fetched once through the user's own Maven.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Tools;
use crate::collect::languages::java::build::hints;
use crate::collect::languages::java::build::maven;
use crate::collect::languages::java::jar;
use crate::collect::system::{build_log, process};
use crate::study::Digest;

const COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies";
const JUNIT_4: &str = "junit:junit:4.13.2";
const JUNIT_5: [&str; 3] = [
    "org.junit.jupiter:junit-jupiter:5.10.2",
    "org.junit.vintage:junit-vintage-engine:5.10.2",
    "org.junit.platform:junit-platform-launcher:1.10.2",
];

/// The jars of JUnit for an external suite. Such a suite has its own, because the project's may be
/// too old or too new, or may change from commit to commit.
pub fn junit(tools: Tools<'_>, with_jupiter: bool) -> Result<Vec<PathBuf>> {
    if let Some(own) = &tools.request.settings.generators.junit {
        return resolve(tools, &own.0);
    }
    let mut coordinates = if with_jupiter { JUNIT_5.to_vec() } else { Vec::new() };
    coordinates.push(JUNIT_4);
    fetch(tools, &coordinates, true)
}

/// Whether the text has the form `group:artifact:version`.
pub fn is_coordinates(library: &str) -> bool {
    let is_plain = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
    };
    library.split(':').count() == 3 && library.split(':').all(is_plain)
}

/// Finds the files of libraries given as paths, which may hold `*`, or as Maven coordinates. The
/// paths come first, and then the jars of the coordinates with their dependencies.
pub fn resolve(tools: Tools<'_>, libraries: &[String]) -> Result<Vec<PathBuf>> {
    let (coordinates, paths): (Vec<&str>, Vec<&str>) =
        libraries.iter().map(String::as_str).partition(|each| is_coordinates(each));
    let mut found = Vec::new();
    for path in paths {
        let matching = crate::collect::system::wildcards::expand(&std::path::absolute(path)?)?;
        ensure!(
            !matching.is_empty() && matching.iter().all(|each| each.exists()),
            "{path} does not exist"
        );
        for each in matching {
            found.push(each.canonicalize()?);
        }
    }
    if !coordinates.is_empty() {
        found.extend(fetch(tools, &coordinates, true)?);
    }
    Ok(found)
}

/// Fetches jars into the cache, by having Maven copy the dependencies of a POM that lists them.
pub fn fetch(
    tools: Tools<'_>,
    coordinates: &[&str],
    with_dependencies: bool,
) -> Result<Vec<PathBuf>> {
    let exclusions = if with_dependencies {
        ""
    } else {
        "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"
    };
    let dependency = |coordinates: &&str| {
        let parts = ["groupId", "artifactId", "version"].iter().zip(coordinates.split(':'));
        let parts: String = parts.map(|(tag, value)| format!("<{tag}>{value}</{tag}>")).collect();
        format!("<dependency>{parts}{exclusions}</dependency>")
    };
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>rtscope</groupId><artifactId>libraries</artifactId>\
         <version>1</version><dependencies>{}</dependencies></project>",
        coordinates.iter().map(dependency).collect::<String>()
    );
    let folder = tools.workspace.cached("libraries", Digest::of(&pom), |folder| {
        tools.progress.doing(&format!("fetching {}", coordinates.join(", ")));
        fs::write(folder.join(maven::POM), &pom)?;
        let mut maven = maven::installed(&tools.request.settings, tools.project_jdk, folder)?;
        maven.args(["--batch-mode", "--quiet", COPY, "-DoutputDirectory=jars"]);
        let finished =
            process::run(&mut maven, &folder.join("log"), tools.request.settings.build.timeout())?;
        let log = hints::without_mavens_advice(&finished.output);
        ensure!(finished.succeeded, "{}", build_log::tidy(&log, folder));
        Ok(())
    });
    let folder =
        folder.with_context(|| format!("Maven cannot fetch {}", coordinates.join(", ")))?;
    jar::in_folder(&folder.join("jars"))
}
