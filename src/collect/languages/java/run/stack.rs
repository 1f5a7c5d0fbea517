//! Turns a stack of the JVM into the steps of a call path.

use std::cmp::Reverse;

use crate::collect::languages::java::module::Module;
use crate::collect::languages::java::suite_runtime::SuiteRuntime;
use crate::study::{Frame, Name, PathStep};

/// A stack reader knows which classes are the project's or its tests', and how the study names them.
pub struct StackReader<'a> {
    pub runtime: &'a SuiteRuntime<'a>,
    pub module: &'a Module,
}

impl StackReader<'_> {
    /// The steps from the outermost frame of the project or its tests to the innermost, or `None` if
    /// there is no such frame. `events` are the lines that `CallPaths.java` wrote for one stack.
    pub fn steps(&self, events: &[Vec<&str>]) -> Option<Vec<PathStep>> {
        let mut steps = Vec::new();
        let mut has_call = false;
        // The packages of the frames since the last one of the project.
        let mut packages = Vec::new();
        for event in events {
            match event[..] {
                ["path-thread", name] => steps.push(PathStep::NewThread(thread_name(name))),
                // The compiler's accessors for private members are in no source file.
                ["path-frame", _, method, ..] if method.starts_with("access$") => {}
                ["path-frame", class, method, file, line] => {
                    let Some((unit, member)) = self.names(class, method) else {
                        packages.push(package_of(class));
                        continue;
                    };
                    if has_call {
                        steps.extend(folded(&packages));
                    }
                    packages.clear();
                    has_call = true;
                    let file = file.rsplit(['/', '\\']).next().filter(|name| !name.is_empty());
                    let (file, line) = (file.map(Name::from), line.parse().ok());
                    steps.push(PathStep::Call(Frame { unit, member, file, line }));
                }
                _ => {}
            }
        }
        has_call.then_some(steps)
    }

    /// The names that the study has for a class and its method. `None` for those of a library.
    fn names(&self, class: &str, method: &str) -> Option<(Name, Name)> {
        let internal_name = class.replace('.', "/");
        let external = self.runtime.external.as_ref();
        if external.is_some_and(|suite| suite.source_of.contains_key(&internal_name)) {
            return Some((class.into(), method.into()));
        }
        // Of several classes with one name, the first on the class path is the one that runs.
        let entries = &self.module.class_path.entries;
        let class = self.runtime.built.classes.named(&internal_name).min_by_key(|class| {
            entries.iter().position(|it| it.path == class.folder.path).unwrap_or(usize::MAX)
        })?;
        let lambda = class.analysed.lambdas.get(method).cloned();
        Some((class.unit_name.clone(), lambda.unwrap_or_else(|| method.into())))
    }
}

fn package_of(class: &str) -> &str {
    // The JDK numbers the packages of proxies in the order in which a JVM needs them.
    if class.starts_with("jdk.proxy") {
        return "jdk.proxy";
    }
    class.rsplit_once('.').map_or(class, |(package, _)| package)
}

/// One step for calls in a row, named after the package that has most of them, or the first such.
fn folded(packages: &[&str]) -> Option<PathStep> {
    let count = |package: &str| packages.iter().filter(|other| **other == package).count();
    let name = packages.iter().min_by_key(|package| Reverse(count(package)))?;
    Some(PathStep::Library { name: (*name).into(), calls: packages.len() as u32 })
}

/// The plain words with which a thread's name begins. What follows may be an address or a path. Its
/// numbers become `N`, as they depend on the tests that ran earlier in the JVM.
fn thread_name(name: &str) -> Name {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
    let masked = crate::secrets::mask(name);
    let mut plain = String::new();
    let mut is_in_number = false;
    for letter in masked.chars().take_while(|letter| is_plain(*letter)) {
        if !letter.is_ascii_digit() {
            plain.push(letter);
        } else if !is_in_number {
            plain.push('N');
        }
        is_in_number = letter.is_ascii_digit();
    }
    let plain = plain.trim_end_matches([' ', '-', '_', '.']);
    if plain.is_empty() { "unnamed".into() } else { plain.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threads_name_loses_its_numbers_addresses_and_paths() {
        for (name, kept) in [
            ("pool-12-thread-3", "pool-N-thread-N"),
            ("watcher /home/ann/project", "watcher"),
            ("client https://ann:swordfish@example.invalid/", "client https"),
            ("", "unnamed"),
        ] {
            assert_eq!(&*thread_name(name), kept);
        }
    }
}
