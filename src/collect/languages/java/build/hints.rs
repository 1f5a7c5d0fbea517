//! What to do about a Java build that failed.

use crate::collect::system::build_log::without_colours;

/// The output without the general advice that Maven prints after every error.
pub fn without_mavens_advice(output: &str) -> String {
    let output = without_colours(output);
    let lines = output
        .lines()
        .take_while(|line| !line.contains("To see the full stack trace of the errors"))
        .filter(|line| !matches!(line.trim(), "[ERROR]" | "[ERROR] -> [Help 1]"));
    lines.collect::<Vec<_>>().join("\n")
}

/// Advice for a failure whose cause is the machine and not the commit, recognised by its log.
pub fn advice(log: &str) -> Option<&'static str> {
    let has = |signs: &[&str]| signs.iter().any(|sign| log.contains(sign));
    if has(&["is no longer supported. Use", "package javax.xml.bind does not exist"]) {
        Some("This JDK is too new for the project: point JAVA_HOME at an older one, such as 8.")
    } else if has(&["Unsupported class file major version"]) {
        Some(
            "This JDK is too new for this Gradle: set an older java.version, or a newer gradle.command.",
        )
    } else if has(&[
        "Gradle requires JVM",
        "invalid target release",
        "invalid source release",
        "invalid flag: --release",
        "UnsupportedClassVersionError",
        "more recent version of the Java Runtime",
    ]) {
        Some("This JDK is too old for the project: point JAVA_HOME at a newer one.")
    } else if has(&["release version"]) {
        Some(
            "This JDK cannot compile for the project's Java version: point JAVA_HOME at one that can.",
        )
    } else if has(&["requires Maven version"]) {
        Some(
            "This Maven is too old for the project: name a newer one as maven.command in the settings.",
        )
    } else if has(&["has not been packaged yet"]) {
        Some(
            "A module needs another's jar: remove maven.phase from the settings, or set it to \"package\".",
        )
    } else if has(&["Could not transfer", "Could not resolve", "Non-resolvable"]) {
        Some(
            "The build could not get a dependency: check that it runs the tests in your checkout, with this JDK.",
        )
    } else {
        None
    }
}
