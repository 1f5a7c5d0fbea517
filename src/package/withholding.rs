//! Puts placeholders into a project's settings, and takes secrets out of its part of the study.

use std::collections::BTreeMap;
use std::path::Path;

use super::needs::Needs;
use super::private::{has_private_name, shows_credential};
use crate::collect::{CollectionSettings, GeneratedTestsDir, Placeholder};
use crate::history::{OTHER_CHANGES, Share};
use crate::secrets::{self, Doubt, Finding, KnownWords, MASK, Screen};
use crate::study::{Name, Project};

const HOME_VARIABLE: &str = "RTSCOPE_HOME";
/// It is well-formed as a number, as a word and within quotes.
const STAND_IN: &str = "0";

/// Replaces each value that may be secret with `${NAME}`, and declares that. A name is made of the
/// project's and the key's, and is none of those that other projects have `taken`.
pub fn add_placeholders(
    settings: &mut CollectionSettings,
    project: &str,
    known: &KnownWords,
    taken: &BTreeMap<String, Placeholder>,
) {
    let mut declared: BTreeMap<String, Placeholder> = BTreeMap::new();
    settings.withhold(known, |setting, Finding { key, doubt, .. }| {
        if doubt == Doubt::Home {
            let setting = "the home folder in paths".into();
            declared.insert(
                HOME_VARIABLE.into(),
                Placeholder { setting, default: Some(Placeholder::HOME.into()) },
            );
            return format!("${{{HOME_VARIABLE}}}");
        }
        let bare_key = key.strip_prefix("-D").or(key.strip_prefix("-P")).unwrap_or(key);
        let stem =
            variable_name(&["RTSCOPE", project, if key.is_empty() { setting } else { bare_key }]);
        let (mut name, mut number) = (stem.clone(), 1);
        while declared.contains_key(&name) || taken.contains_key(&name) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        let setting = if key.is_empty() { setting.into() } else { format!("{key} in {setting}") };
        let default = (doubt == Doubt::Credential).then(|| STAND_IN.into());
        declared.insert(name.clone(), Placeholder { setting, default });
        format!("${{{name}}}")
    });
    settings.placeholders = declared;
}

fn variable_name(parts: &[&str]) -> String {
    let pieces = parts.iter().flat_map(|part| part.split(|it: char| !it.is_ascii_alphanumeric()));
    pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("_").to_uppercase()
}

/// A rerun reuses the generated tests, so it does without the values of a generator's options.
pub fn mask_generator_options(project: &mut Project, known: &KnownWords) {
    let [given_key, all_key] = GeneratedTestsDir::OPTIONS;
    for suite in &mut project.suites {
        let mut provenance = suite.description();
        let Some(given) = provenance.get(given_key).cloned() else { continue };
        let masked = Screen { known, replace: &mut |_| MASK.into() }.options(&given);
        if let Some(all) = provenance.get_mut(all_key) {
            // The user's options stand together among rtscope's own.
            *all = if all.contains(&given) { all.replace(&given, &masked) } else { MASK.into() };
        }
        provenance.insert(given_key.into(), masked);
        suite.describe(provenance);
    }
}

/// A parameterised test may have a secret of the settings in its name. Returns the new names.
pub fn mask_test_names(project: &mut Project, credentials: &[String]) -> Vec<Name> {
    let mut all = Vec::new();
    for suite in &mut project.suites {
        let mut new_names: BTreeMap<Name, Name> = BTreeMap::new();
        for test in suite.tests.names() {
            if shows_credential(test.as_bytes(), credentials) {
                // The number keeps apart the tests whose names differ only in the secret.
                let masked = format!("{} ({})", secrets::mask(test), new_names.len() + 1);
                new_names.insert(test.clone(), masked.into());
            }
        }
        if !new_names.is_empty() {
            suite.rename_tests(&new_names);
            all.extend(new_names.into_values());
        }
    }
    all
}

/// A study holds the diffs of the whole repository. Only those stay whose files a package holds.
pub fn remove_private_diffs(project: &mut Project, needs: Option<&Needs>, credentials: &[String]) {
    let is_shared = |path: &Path| match needs {
        Some(needs) => needs.share_of(path) == Share::Content,
        None => !has_private_name(path),
    };
    for revision in &mut project.revisions {
        let had_files = !revision.files.is_empty();
        revision.files.retain(|file| is_shared(Path::new(&file.path)));
        for file in &mut revision.files {
            file.patch.take_if(|patch| shows_credential(patch.as_bytes(), credentials));
        }
        if let Some(subject) = &mut revision.subject {
            let is_about_the_rest = had_files && revision.files.is_empty();
            *subject =
                if is_about_the_rest { OTHER_CHANGES.into() } else { secrets::mask(subject) };
        }
    }
}
