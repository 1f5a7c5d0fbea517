//! `rtscope export --package`

use std::path::Path;

use anyhow::Result;

use crate::cli::args::options::{DEFAULT_STUDY, Options};
use crate::cli::messages::{note, warn};
use crate::collect::generated_root_of;
use crate::{output, package};

pub fn write(
    folder: &Path,
    generated: Option<&Path>,
    includes_source: bool,
    options: &Options,
) -> Result<()> {
    output::ensure_empty(folder)?;
    let beside = || generated_root_of(options.study.as_deref().unwrap_or(Path::new(DEFAULT_STUDY)));
    let sources = package::Sources {
        generated_root: generated.map(Path::to_path_buf).or_else(|| (!options.sample).then(beside)),
        clones: &options.repo,
        includes_source,
    };
    let study = options.load_as_stored()?;
    let notes = output::write_folder(folder, |draft| package::write(study, &sources, draft))?;
    note(&format!("Wrote {}:", folder.display()));
    for line in package::listing(folder)? {
        note(&format!("  {line}"));
    }
    note("Build logs and the messages of tests are left out.");
    for remark in &notes.remarks {
        note(remark);
    }
    for (name, placeholder) in &notes.placeholders {
        note(&format!("${{{name}}} stands for {}", placeholder.setting));
    }
    if !notes.placeholders.is_empty() {
        note(
            "If a test depends on such a value, a rerun gives the same selections only with that value.",
        );
    }
    for warning in &notes.warnings {
        warn(warning);
    }
    note("Its README.md says how to rerun it.");
    Ok(())
}
