//! C's line in the table of languages.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::built::COMPILER;
use super::compile::compiler_version;
use super::front_end::CFrontEnd;
use super::list;
use super::settings::CSettings;
use crate::collect::languages::definition::{
    FingerprintEntry, FrontEndContext, FrontEndWork, LanguageDefinition, Platform, VariantSupport,
};
use crate::collect::settings::CollectionSettings;
use crate::collect::settings::screen::SettingsScreen;
use crate::collect::settings::values::placed;
use crate::collect::system::workspace::Workspace;
use crate::history::History;
use crate::secrets::Syntax;
use crate::study::{Digest, Language};

/// C, compiled with gcc or clang into one program, and tested with a list of command lines.
pub struct C;

impl LanguageDefinition for C {
    fn language(&self) -> Language {
        Language::C
    }

    fn settings_table(&self) -> &'static str {
        "c"
    }

    fn has_settings_table(&self, settings: &CollectionSettings) -> bool {
        settings.c.is_some()
    }

    /// It never is, because only the settings can name the list of tests.
    fn is_detected_in(&self, _: &History, _: &[String]) -> Result<bool> {
        Ok(false)
    }

    fn check_settings(&self, settings: &CollectionSettings) -> Result<()> {
        ensure!(
            settings.c.is_none() || settings.build.command.is_none(),
            "build.command is for Java; c.prepare runs a command before C is compiled"
        );
        Ok(())
    }

    fn fingerprint(&self, settings: &CollectionSettings) -> Vec<FingerprintEntry> {
        let Some(c) = &settings.c else { return Vec::new() };
        let CSettings {
            sources,
            exclude,
            flags,
            link_flags,
            prepare,
            ignore_exit_status,
            // The compiler is compared as the platform.
            compiler: _,
            // These may move. What the list and the inputs hold is observed by the tests.
            tests: _,
            inputs: _,
            home: _,
        } = c;
        vec![
            ("c.sources", json!(sources)),
            ("c.exclude", json!(exclude)),
            ("c.flags", json!(flags)),
            ("c.link_flags", json!(link_flags)),
            ("c.prepare", json!(prepare)),
            ("c.ignore_exit_status", json!(ignore_exit_status.then_some(true))),
        ]
    }

    fn screen_settings(&self, settings: &mut CollectionSettings, screen: &mut SettingsScreen<'_>) {
        let Some(c) = &mut settings.c else { return };
        screen.arguments("c.flags", &mut c.flags, Syntax::Other);
        screen.arguments("c.link_flags", &mut c.link_flags, Syntax::Other);
        screen.command("c.prepare", &mut c.prepare);
        screen.paths("c.sources", &mut c.sources);
        screen.paths("c.exclude", &mut c.exclude);
    }

    fn commands<'s>(&self, settings: &'s mut CollectionSettings) -> Vec<&'s mut PathBuf> {
        settings.c.iter_mut().map(|c| &mut c.compiler).collect()
    }

    /// The list and the inputs stay relative, because they are first looked for in each revision.
    fn place_paths(&self, settings: &mut CollectionSettings, folder: &Path) {
        let Some(c) = &mut settings.c else { return };
        c.home = folder.into();
        for path in c.inputs.iter_mut().chain([&mut c.tests]) {
            if path.starts_with("~") {
                *path = placed(path, folder);
            }
        }
    }

    fn settings_folder(&self, settings: &CollectionSettings) -> Option<PathBuf> {
        settings.c.as_ref().map(|c| c.home.clone())
    }

    fn takes_external_suites(&self) -> bool {
        false
    }

    fn variant_support(&self) -> Option<VariantSupport> {
        Some(VariantSupport { digest_of_pool, how_to_choose: "name the list of tests under [c]" })
    }

    fn platform(&self, settings: &CollectionSettings, workspace: &Workspace) -> Result<Platform> {
        let description = compiler_version(own_settings(settings)?, workspace)?;
        Ok(Platform { name: COMPILER, description })
    }

    fn with_front_end(&self, context: FrontEndContext<'_>, work: FrontEndWork<'_>) -> Result<()> {
        work(&mut CFrontEnd::new(context, own_settings(&context.request.settings)?)?)
    }

    fn why_no_tests(&self) -> &'static str {
        "no line of the list that c.tests names was run"
    }
}

fn own_settings(settings: &CollectionSettings) -> Result<&CSettings> {
    settings.c.as_ref().context("a C program needs the table [c] in the settings")
}

/// The pool of a study of variants is the list of tests of their base.
fn digest_of_pool(settings: &CollectionSettings, base: &Path) -> Result<Digest> {
    let list = list::find_and_read(own_settings(settings)?, base)?;
    Ok(Digest::of_all(list.iter().flat_map(|(test, line)| [Digest::of(&**test), line.digest()])))
}
