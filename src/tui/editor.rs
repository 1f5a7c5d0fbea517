//! Opens a file of the project in the user's editor.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::report::SourcePlace;
use crate::study::Project;

/// A local file is where a clone has a file of the project.
pub struct LocalFile {
    /// It is absolute, so that no editor can take it for an option.
    pub path: PathBuf,
    /// Whether it holds what the revision does, so that the study's line numbers fit.
    pub is_unchanged: bool,
}

/// A function that finds the file in a clone, or says why it cannot.
pub type FileFinder<'f> = &'f dyn Fn(&Project, &SourcePlace) -> Result<LocalFile>;

/// The command by which `VISUAL`, or else `EDITOR`, opens the file at that line.
pub fn command(file: &Path, line: Option<u32>) -> Result<Command> {
    let mut settings = ["VISUAL", "EDITOR"].into_iter().filter_map(|it| std::env::var(it).ok());
    let setting = settings.find(|setting| !setting.trim().is_empty());
    let words = words(&setting.context("Set VISUAL or EDITOR to open files.")?, file, line)?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    Ok(command)
}

/// The program and its arguments. The user's setting is split as a shell would split it, but no
/// shell runs, and the file's name is always one argument.
fn words(setting: &str, file: &Path, line: Option<u32>) -> Result<Vec<OsString>> {
    let own = if Path::new(setting).is_file() {
        Some(vec![setting.into()])
    } else {
        shlex::split(setting)
    };
    let own = own.filter(|words| !words.is_empty());
    let own = own.with_context(|| format!("The editor {setting:?} is no command."))?;
    let program = Path::new(&own[0]).file_stem().and_then(|it| it.to_str()).unwrap_or_default();
    let mut words: Vec<OsString> = own.iter().map(OsString::from).collect();
    let Some(line) = line else {
        words.push(file.into());
        return Ok(words);
    };
    let mut file_and_line = OsString::from(file);
    file_and_line.push(format!(":{line}"));
    match program {
        "code" | "code-insiders" | "codium" | "cursor" => {
            words.extend(["--goto".into(), file_and_line]);
        }
        "subl" | "zed" | "hx" => words.push(file_and_line),
        "idea" | "pycharm" | "clion" | "kate" => {
            words.extend(["--line".into(), line.to_string().into(), file.into()]);
        }
        _ => words.extend([format!("+{line}").into(), file.into()]),
    }
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_gets_the_line_in_its_own_way_and_the_file_as_one_argument() {
        let file = "/clone/-c $(date); A.java";
        let of = |setting, line| words(setting, Path::new(file), line).unwrap();
        assert_eq!(of("vim -u 'my rc'", Some(7)), ["vim", "-u", "my rc", "+7", file]);
        assert_eq!(of("nano", None), ["nano", file]);
        assert_eq!(of("bin/code -w", Some(7)), ["bin/code", "-w", "--goto", &format!("{file}:7")]);
        assert!(words("vim 'open", Path::new(file), None).is_err());
    }
}
