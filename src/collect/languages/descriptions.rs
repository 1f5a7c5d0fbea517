//! Describes options, packages and started programs for people, by the same rules in every language.
//!
//! A description decides no selection. It holds nothing that may be secret, and no path of this
//! machine.

use std::path::Path;
use std::sync::LazyLock;

use crate::collect::system::paths::file_name;
use crate::secrets::{self, KnownWords, MASK, Screen, Syntax};
use crate::study::{Dependency, Digest, PartValue, StatePart};

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh"];

/// A list of parts gathers what the options of a suite are made of.
pub struct OptionParts {
    /// The scratch checkout, from which the paths within it are named.
    tree: String,
    pub parts: Vec<StatePart>,
}

impl OptionParts {
    pub fn new(tree: &Path) -> Self {
        Self { tree: tree.to_string_lossy().into_owned(), parts: Vec::new() }
    }

    /// Adds a part for each flag. Its value follows `=`, or is the next argument.
    pub fn add_arguments(&mut self, arguments: &[String], syntax: Syntax) {
        let mut arguments: Vec<String> = arguments.iter().map(|it| self.in_tree(it)).collect();
        with_screen(|screen| screen.arguments(&mut arguments, syntax));
        let mut arguments = arguments.iter().peekable();
        while let Some(argument) = arguments.next() {
            if let Some((name, value)) = argument.split_once('=') {
                self.add_screened(name, Some(value));
            } else {
                let is_flag = argument.starts_with('-') && !argument.starts_with("-D");
                let value = arguments.next_if(|next| is_flag && !next.starts_with(['-', '@']));
                self.add_screened(argument, value.map(String::as_str));
            }
        }
    }

    /// Adds a part for each entry of a table. `noun` says what they are, such as "the property".
    pub fn add_table<'t>(
        &mut self,
        noun: &str,
        table: impl IntoIterator<Item = (&'t String, &'t String)>,
    ) {
        for (key, value) in table {
            let value = with_screen(|screen| screen.value(key, &self.in_tree(value)));
            self.add_screened(&format!("{noun} {key}"), Some(&value));
        }
    }

    /// Adds a setting whose meaning rules out a secret, such as a list of the tags of tests.
    pub fn add_harmless(&mut self, name: &str, value: &str) {
        let value = secrets::without_evident_secrets("", &self.in_tree(value));
        self.add_screened(name, Some(&value));
    }

    /// Adds a file that counts with its content, such as an agent.
    pub fn add_file(&mut self, path: &str, content: Digest) {
        let path = self.in_tree(path);
        let name = if Path::new(&path).is_absolute() { file_name(&path) } else { &path };
        let name = format!("the file {}", secrets::mask(name));
        self.parts.push(StatePart { name, value: PartValue::Content(content.to_string()) });
    }

    fn add_screened(&mut self, name: &str, value: Option<&str>) {
        // The path of a flag such as `-I/usr/include` follows no separator.
        let public = |text: &str| match text.split_at_checked(2) {
            Some((flag, path)) if flag.starts_with('-') && path.starts_with('/') => {
                format!("{flag}{MASK}")
            }
            // The screen has masked the home folder, and the rest of that path goes too.
            _ if text.contains(&format!("{MASK}/")) => {
                let start = text.split(MASK).next().unwrap_or_default();
                secrets::without_paths(&format!("{}{MASK}", secrets::mask(start)))
            }
            _ => secrets::without_paths(&secrets::mask(text)),
        };
        let value = value.map_or(PartValue::Present, |value| PartValue::Text(public(value)));
        self.parts.push(StatePart { name: public(name), value });
    }

    fn in_tree(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.tree), "").replace(&self.tree, ".")
    }
}

/// Does the work with a screen that masks every value that is not known to be harmless.
fn with_screen<T>(work: impl FnOnce(&mut Screen<'_>) -> T) -> T {
    static KNOWN: LazyLock<KnownWords> = LazyLock::new(KnownWords::default);
    work(&mut Screen { known: &KNOWN, replace: &mut |_| MASK.into() })
}

/// The part for a library in some version.
pub fn library_part(name: &str, version: &str) -> StatePart {
    StatePart { name: name.into(), value: PartValue::Text(version.into()) }
}

/// Names the process that has this command line, for a dependency of the kind `Untracked`. The
/// arguments are left out, because they may be secret.
pub fn started_process(command: &[&str]) -> String {
    let name = match command {
        [shell, "-c", line, ..] if SHELLS.contains(&file_name(shell)) => {
            // The value of a variable that is set first could not be told from the program.
            let first = shlex::Shlex::new(line).find(|word| !word.contains('='));
            let first = first.filter(|_| !line.contains("=$(") && !line.contains("=`"));
            first.and_then(|word| public_file_name("the shell command", word.trim_end_matches(';')))
        }
        [program, ..] => public_file_name("the program", program),
        [] => None,
    };
    name.unwrap_or_else(|| Dependency::UNNAMED_PROCESS.into())
}

/// The noun and the file's name, unless that name is secret or looks drawn at random.
pub fn public_file_name(noun: &str, path: &str) -> Option<String> {
    let name = file_name(path);
    let is_temporary = name.starts_with("tmp");
    let is_public = secrets::is_name(name) && secrets::mask(name) == name;
    (is_public && !name.is_empty() && !is_temporary).then(|| format!("{noun} {name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_keep_their_names_and_lose_secrets_and_the_paths_of_the_machine() {
        let mut options = OptionParts::new(Path::new("/scratch/tree"));
        let arguments = "-ea -Duser.language=en --password swordfish -Dcolour=swordfish \
                         -I/usr/local/include -Dout=/scratch/tree/target -Da=/usr/local/lib";
        let arguments: Vec<String> = arguments.split(' ').map(String::from).collect();
        options.add_arguments(&arguments, Syntax::Other);
        let variables = [("TZ", "UTC"), ("TOKEN", "test"), ("DATA", "/home/ann/data")];
        let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned()));
        options.add_table("the variable", variables.iter().map(|(name, value)| (name, value)));
        options.add_file("/home/ann/agent.jar", Digest::of(""));

        let shown = options.parts.iter().map(|part| match &part.value {
            PartValue::Text(value) => format!("{}: {value}", part.name),
            _ => part.name.clone(),
        });
        let expected = [
            "-ea",
            "-Duser.language: en",
            "--password: …",
            "-Dcolour: …",
            "-I…",
            "-Dout: target",
            "-Da: …",
            "the variable TZ: UTC",
            "the variable TOKEN: …",
            "the variable DATA: …",
            "the file agent.jar",
        ];
        assert_eq!(shown.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_process_is_named_by_its_program_alone() {
        for (command, name) in [
            (&["/home/ann/bin/git", "--token", "abc"][..], "the program git"),
            (&["/bin/sh", "-c", "KEY='a b' ./fetch.sh abc | wc"], "the shell command fetch.sh"),
            (&["sh", "-c", "KEY=$(echo swordfish -n) fetch"], "another process"),
            (&["sh", "-c", "'unclosed"], "another process"),
            (&["/tmp/k3Jx9Qw2Lm8p"], "another process"),
            (&[], "another process"),
        ] {
            assert_eq!(started_process(command), name);
        }
    }
}
