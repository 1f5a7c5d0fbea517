//! The states of what pytest is started with, on which every test depends.

use super::Pytest;
use crate::collect::languages::descriptions::OptionParts;
use crate::collect::system::paths::relative;
use crate::secrets::Syntax;
use crate::study::{DependencyState, Digest, PartValue, StatePart};

/// The settings of pytest that hold names of tests, files or warnings, and so no secret.
const HARMLESS_SETTINGS: &[&str] = &[
    "doctest_optionflags",
    "filterwarnings",
    "markers",
    "minversion",
    "norecursedirs",
    "python_classes",
    "python_files",
    "python_functions",
    "pythonpath",
    "required_plugins",
    "testpaths",
    "usefixtures",
];

impl Pytest<'_> {
    /// The state of pytest's settings, of the arguments that the user gave, and of the variables that are set.
    pub(super) fn options_state(&self) -> DependencyState {
        let (settings, configuration) = (self.checkout.settings, &self.discovered.configuration);
        let mut described = OptionParts::new(&self.built.tree);
        for (key, value) in &configuration.settings {
            if let Some(arguments) = shlex::split(value).filter(|_| key == "addopts") {
                described.add_arguments(&arguments, Syntax::Pytest);
            } else if HARMLESS_SETTINGS.contains(&key.as_str()) {
                described.add_harmless(&format!("the setting {key}"), value);
            } else {
                described.add_table("the setting", [(key, value)]);
            }
        }
        described.add_arguments(&settings.pytest_args, Syntax::Pytest);
        described.add_table("the variable", &self.environment.variables);

        let given = format!("{:?}", (&settings.pytest_args, &self.environment.variables));
        let given = given.replace(format!("{:?}", self.built.tree).trim_matches('"'), "");
        DependencyState::of_parts(
            Digest::of_all([&configuration.options, &given]),
            "",
            &described.parts,
        )
    }

    /// The state of the list of the `conftest.py` files that do more than define fixtures and helpers.
    /// pytest loads each for all tests, also for those in other folders.
    pub(super) fn conftests_state(&self) -> DependencyState {
        let files = self.discovered.configuration.conftests.iter();
        let mut names: Vec<String> =
            files.filter_map(|it| relative(it, &self.built.tree)).collect();
        names.retain(|name| self.built.program.get(&**name).is_none_or(|it| it.has_effects));
        let part = |name: &String| StatePart { name: name.clone(), value: PartValue::Present };
        DependencyState::of_parts(
            Digest::of_all(&names),
            "",
            &Vec::from_iter(names.iter().map(part)),
        )
    }
}
