//! What a test JVM is started with, divided into what counts for every test and what counts only for
//! the tests that read it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::stamps::Stamps;
use crate::collect::languages::descriptions::OptionParts;
use crate::collect::languages::java::build::test_task::TestTask;
use crate::collect::languages::java::jar;
use crate::collect::languages::variables::{all_inherited, inherited_state};
use crate::collect::system::paths::relative;
use crate::collect::system::wildcards::Wildcards;
use crate::secrets::Syntax;
use crate::study::{Dependency, DependencyState, Digest, PartValue, StatePart};

/// How the properties begin that the JDK or a test framework reads, often once and out of sight.
#[rustfmt::skip]
const PLATFORM_PROPERTIES: &[&str] = &[
    "java.", "javax.", "jdk.", "sun.", "com.sun.", "user.", "file.", "line.", "path.", "os.", "native.", "stdin.",
    "stdout.", "stderr.", "http.", "https.", "ftp.", "socks", "proxy", "networkaddress.", "impl.", "content.types.",
    "ssl.", "keystore.", "policy.", "login.", "auth.login.", "security.", "jmx.", "jdbc.drivers", "awt.", "swing.",
    "apple.", "jaxp.", "org.xml.", "org.w3c.", "org.omg.", "entityExpansionLimit", "elementAttributeLimit",
    "maxOccurLimit", "nashorn.", "graal.", "jvmci.", "junit.", "testng.",
];
/// The variables that the JVM or the C library reads as it starts, wherever they are set.
const PLATFORM_VARIABLES: &[&str] = &[
    "JAVA_TOOL_OPTIONS",
    "_JAVA_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "TZ",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LC_MESSAGES",
];
/// The name of the dependency on the names of all variables, without their inherited values.
pub const VARIABLE_NAMES: &str = "* names";

pub fn is_platform_property(key: &str) -> bool {
    PLATFORM_PROPERTIES.iter().any(|start| key.starts_with(start))
}

/// The dynamic linker's variables name folders of the machine, and so count only if a build sets them.
pub fn is_platform_variable(name: &str) -> bool {
    PLATFORM_VARIABLES.contains(&name) || name.starts_with("LD_") || name.starts_with("LC_")
}

/// The options of one test task, free of this machine's paths and of the build's stamps.
#[derive(Clone)]
pub struct Options {
    /// All that counts for every test.
    pub common: DependencyState,
    /// The other properties and variables that are set for the tests, each with its state.
    properties: BTreeMap<String, DependencyState>,
    variables: BTreeMap<String, DependencyState>,
    ignored_variables: Wildcards,
}

impl Options {
    /// `further` are more things that count for every test, each as a name and a value.
    pub fn new(
        test_task: &TestTask,
        further: &[(&str, String)],
        files: &[&Path],
        tree: &Path,
    ) -> Result<Self> {
        let stamps = &test_task.stamps;
        let ignored_variables = Wildcards::new(&test_task.ignored_variables)?;
        let (arguments, mut properties) = arguments_and_properties(test_task);
        let mut variables = test_task.environment.clone();
        for name in PLATFORM_VARIABLES {
            if let Ok(value) = std::env::var(name) {
                variables.entry((*name).into()).or_insert(value);
            }
        }
        keep_relevant(&mut properties, &Wildcards::new(&test_task.ignored_properties)?, stamps);
        keep_relevant(&mut variables, &ignored_variables, stamps);
        let portable = |text: &str| {
            let text = text.replace(&*tree.to_string_lossy(), "$tree");
            test_task
                .local_repository
                .as_ref()
                .map_or(text.clone(), |local| text.replace(local, "$libraries"))
        };

        let mut options: Vec<String> = arguments.iter().map(|it| portable(it)).collect();
        let mut described = OptionParts::new(tree);
        described.add_arguments(&arguments, Syntax::Other);
        let mut divide = |noun: &str,
                          table: &BTreeMap<String, String>,
                          is_common: fn(&str) -> bool| {
            let mut states = BTreeMap::new();
            for (key, value) in table {
                if is_common(key) {
                    options.push(format!("{noun} {key}={}", portable(value)));
                    described.add_table(noun, [(key, value)]);
                } else {
                    let mut own = OptionParts::new(tree);
                    own.add_table(noun, [(key, value)]);
                    states
                        .insert(key.clone(), state_of_one(Digest::of(portable(value)), &own.parts));
                }
            }
            states
        };
        let properties = divide("the property", &properties, is_platform_property);
        let variables = divide("the variable", &variables, is_platform_variable);

        let working_folder =
            format!("./{}", relative(&test_task.working_folder, tree).unwrap_or_default());
        let settings = test_task
            .runner_settings
            .iter()
            .map(|(key, value)| (format!("the setting {key}"), value));
        let further = further.iter().map(|(name, value)| ((*name).to_owned(), value));
        for (name, value) in
            settings.chain(further).chain([("the working folder".into(), &working_folder)])
        {
            options.push(format!("{name}={}", portable(value)));
            // The others hold the names of tags, engines, classes and tests.
            if let Some(key @ "configurationParameters") = name.strip_prefix("the setting ") {
                described.add_table("the setting", [(&key.to_owned(), value)]);
            } else {
                described.add_harmless(&name, &value.replace('\n', ", "));
            }
        }
        for file in test_task.files_read_at_start().chain(files.iter().map(|it| it.to_path_buf())) {
            if file.is_file()
                && let Ok(digest) = jar::content_digest(&file)
            {
                options.push(digest.to_string());
                described.add_file(&file.to_string_lossy(), digest);
            }
        }
        let common = DependencyState::of_parts(Digest::of_all(options), "", &described.parts);
        Ok(Self { common, properties, variables, ignored_variables })
    }

    /// The names of the properties and variables that are set, and count only for their readers.
    pub fn given(&self) -> impl Iterator<Item = &str> {
        self.properties.keys().chain(self.variables.keys()).map(String::as_str)
    }

    pub fn property(&self, key: &str) -> DependencyState {
        if key == Dependency::EVERY {
            return state_of_all(&self.properties, []);
        }
        self.properties.get(key).cloned().unwrap_or(DependencyState { digest: None, label: None })
    }

    pub fn variable(&self, name: &str) -> DependencyState {
        match name {
            Dependency::EVERY => {
                let inherited = all_inherited()
                    .into_iter()
                    .filter(|(name, _)| !self.ignored_variables.matches(name));
                state_of_all(&self.variables, inherited)
            }
            VARIABLE_NAMES => state_of_all(&self.variables, []),
            _ if self.ignored_variables.matches(name) => {
                DependencyState { digest: None, label: None }
            }
            _ => self.variables.get(name).cloned().unwrap_or_else(|| inherited_state(name)),
        }
    }
}

/// The JVM's arguments without the properties that are not the platform's, and the properties.
fn arguments_and_properties(test_task: &TestTask) -> (Vec<String>, BTreeMap<String, String>) {
    let (mut arguments, mut properties) = (Vec::new(), BTreeMap::new());
    let ignored = Wildcards::new(&test_task.ignored_properties).ok();
    for argument in &test_task.jvm_args {
        let definition =
            argument.strip_prefix("-D").map(|it| it.split_once('=').unwrap_or((it, "")));
        match definition {
            Some((key, _)) if ignored.as_ref().is_some_and(|it| it.matches(key)) => {}
            Some((key, value)) if !is_platform_property(key) => {
                properties.insert(key.to_owned(), value.to_owned());
            }
            _ => arguments.push(test_task.stamps.mask(argument).into_owned()),
        }
    }
    properties.extend(test_task.system_properties.clone());
    (arguments, properties)
}

fn keep_relevant(table: &mut BTreeMap<String, String>, ignored: &Wildcards, stamps: &Stamps) {
    stamps.mask_table(table);
    table.retain(|key, _| !ignored.matches(key));
}

/// The state of one property or variable, whose value serves as its version unless it is withheld.
fn state_of_one(digest: Digest, parts: &[StatePart]) -> DependencyState {
    let shown = parts.iter().find_map(|part| match &part.value {
        PartValue::Text(value) if !part.is_withheld() => value.lines().next(),
        _ => None,
    });
    DependencyState::of_parts(digest, shown.unwrap_or_default(), parts)
}

fn state_of_all(
    given: &BTreeMap<String, DependencyState>,
    inherited: impl IntoIterator<Item = (String, Digest)>,
) -> DependencyState {
    let parts: Vec<StatePart> = given.values().flat_map(DependencyState::parts).flatten().collect();
    let digests = given.iter().filter_map(|(name, state)| Some((name.clone(), state.digest?)));
    let all = digests.chain(inherited).flat_map(|(name, digest)| [Digest::of(name), digest]);
    DependencyState::of_parts(Digest::of_all(all), "", &parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(arguments: &[&str]) -> Options {
        let table = |key: &str, value: &str| [(key.to_owned(), value.to_owned())].into();
        let test_task = TestTask {
            working_folder: "/scratch/tree/core".into(),
            jvm_args: arguments.iter().map(|it| it.to_string()).collect(),
            system_properties: table("db.password", "swordfish"),
            environment: table("OUT", "/scratch/tree/target"),
            runner_settings: table("excludedGroups", "p.Sluggish"),
            ignored_properties: vec!["build.*".into()],
            ..TestTask::default()
        };
        Options::new(&test_task, &[], &[], Path::new("/scratch/tree")).unwrap()
    }

    fn shown(state: &DependencyState) -> Vec<String> {
        let shown = state.parts().unwrap().into_iter().map(|part| match part.value {
            PartValue::Text(value) => format!("{}: {value}", part.name),
            _ => part.name,
        });
        shown.collect()
    }

    #[test]
    fn the_options_are_described_one_by_one() {
        let options = options(&["-ea", "-Duser.language=de"]);
        let mut common = shown(&options.common);
        // Those are inherited from whoever runs this test.
        common.retain(|part| !part.starts_with("the variable "));
        let expected = [
            "-ea",
            "-Duser.language: de",
            "the setting excludedGroups: p.Sluggish",
            "the working folder: ./core",
        ];
        assert_eq!(common, expected);
        assert_eq!(shown(&options.property("db.password")), ["the property db.password: …"]);
        assert_eq!(options.property("db.password").version(), None);
        assert_eq!(options.variable("OUT").version(), Some("target"));
    }

    #[test]
    fn a_property_counts_for_all_tests_only_if_the_platform_reads_it() {
        let before = options(&["-Dapp.size=1", "-Dbuild.number=1"]);
        let edited = options(&["-Dapp.size=2", "-Dbuild.number=1"]);
        assert_eq!(before.common, edited.common);
        assert_ne!(before.property("app.size"), edited.property("app.size"));
        assert_ne!(before.property("*"), edited.property("*"));
        assert_eq!(
            before.property("*"),
            options(&["-Dapp.size=1", "-Dbuild.number=2"]).property("*")
        );
        assert_ne!(before.common, options(&["-Dapp.size=1", "-Dfile.encoding=ASCII"]).common);
    }
}
