//! Turns a stack of the JVM into the steps of a call path.

use crate::collect::languages::java::module::Module;
use crate::collect::languages::java::suite_runtime::SuiteRuntime;
use crate::collect::languages::stacks::{StackEntry, steps_of};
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
        let (mut stack, mut thread) = (Vec::new(), None);
        for event in events {
            match event[..] {
                ["path-thread", name] => thread = Some(name),
                // The compiler's accessors for private members are in no source file.
                ["path-frame", _, method, ..] if method.starts_with("access$") => {}
                ["path-frame", class, method, file, line] => {
                    let Some((unit, member)) = self.names(class, method) else {
                        stack.push(StackEntry::Library(package_of(class).into()));
                        continue;
                    };
                    let file = file.rsplit(['/', '\\']).next().filter(|name| !name.is_empty());
                    let (file, line) = (file.map(Name::from), line.parse().ok());
                    stack.push(StackEntry::Project(Frame { unit, member, file, line }));
                }
                _ => {}
            }
        }
        steps_of(stack, thread)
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
