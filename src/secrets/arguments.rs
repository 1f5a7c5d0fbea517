//! Finds the values in arguments, shell commands and requirements that may be secret.
//!
//! The names of flags, variables and programs stay. Every value is withheld unless it is known to be
//! harmless, since a secret may stand under any name. Only the value itself is replaced, so putting
//! it back gives the original text, quotes and all.

use std::sync::LazyLock;

use fancy_regex::Regex;

use super::regex;
use super::words::{self, KnownWords, is_name};

/// A command follows each of these.
const SHELL_KEYWORDS: &[&str] = &["if", "then", "else", "elif", "while", "do", "!", "{", "exec"];
/// The arguments of these programs are files and targets.
const TAKE_ONLY_NAMES: &[&str] = &[
    "[", "for", "cd", "ls", "cp", "mv", "rm", "ln", "mkdir", "touch", "find", "cat", "chmod",
    "make", "cmake", "ant", "javac", "jar", "bison", "yacc", "flex", "lex",
];

/// Why a text is withheld.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Doubt {
    /// It may be a password or a token. Any other value leaves the setting well-formed.
    Credential,
    /// It is a path, a number or a word of a command, for which no other value would do.
    Unknown,
    /// It is the home folder at the start of a path, and so names the user.
    Home,
}

/// A text that is withheld.
pub struct Finding<'a> {
    /// The flag or variable whose value it is. It is empty for an argument that stands alone.
    pub key: &'a str,
    pub text: &'a str,
    pub doubt: Doubt,
}

/// The program that reads some arguments, which decides what its flags mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Maven,
    Gradle,
    Pytest,
    Other,
}

impl Syntax {
    /// Whether the flag takes names of profiles, modules, tasks or tests.
    fn takes_names(self, flag: &str) -> bool {
        let flags: &[&str] = match self {
            Self::Maven => &["-P", "--activate-profiles", "-pl", "--projects", "-rf"],
            Self::Gradle => &["-P", "-x", "--exclude-task", "--tests"],
            Self::Pytest => &["-m", "-k", "-p", "-W", "--ignore", "--ignore-glob", "--deselect"],
            Self::Other => &[],
        };
        flags.contains(&flag)
    }
}

/// Rewrites settings, with whatever `replace` returns in place of each text that may be secret.
pub struct Screen<'a> {
    pub known: &'a KnownWords,
    pub replace: &'a mut dyn FnMut(Finding<'_>) -> String,
}

impl Screen<'_> {
    pub fn arguments(&mut self, arguments: &mut [String], syntax: Syntax) {
        let mut previous = String::new();
        for argument in arguments {
            let screened = self.argument(&previous, argument, syntax);
            previous = std::mem::replace(argument, screened);
        }
    }

    /// The words of a shell's command line are its arguments, and the first of each command is
    /// the name of a program.
    pub fn command(&mut self, line: &str) -> String {
        // In a here-document, the first word of a line is data.
        let knows_programs = !line.contains("<<");
        self.words(line, knows_programs)
    }

    /// Words that a program splits, as in `JAVA_TOOL_OPTIONS`.
    pub fn options(&mut self, line: &str) -> String {
        self.words(line, false)
    }

    fn words(&mut self, line: &str, knows_programs: bool) -> String {
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            regex(r#"(?:[^\s;&|<>()'"`\\]|\\[^\r\n]|'[^']*'|"(?:[^"\\]|\\[\s\S])*"|['"])+"#)
        });
        let mut screened = String::new();
        let (mut program, mut previous, mut end) = ("", "", 0);
        for found in WORD.find_iter(line).flatten() {
            let (gap, word) = (&line[end..found.start()], found.as_str());
            if (gap.contains([';', '&', '|', '(', '\n']) && !gap.contains('\\'))
                || SHELL_KEYWORDS.contains(&program)
            {
                (program, previous) = ("", "");
            }
            let names_program = knows_programs && program.is_empty() && is_relative_name(word);
            let names_file = TAKE_ONLY_NAMES.contains(&program)
                && !words::names_a_secret(previous)
                && is_relative_name(&word.replace(['"', '\'', '$', '{', '}', '%'], ""));
            screened.push_str(gap);
            if names_program || names_file {
                screened.push_str(word);
            } else {
                screened.push_str(&self.argument(previous, word, Syntax::Other));
            }
            // Variables may be set before the program's name.
            if knows_programs && program.is_empty() && !word.contains('=') {
                program = word;
            }
            (previous, end) = (word, found.end());
        }
        screened + &line[end..]
    }

    /// A line of a requirements file of Python.
    pub fn requirement(&mut self, line: &str) -> String {
        static BY_NAME: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r#"^\s*[\w.-]+\s*(\[[\w\s,.-]*\])?\s*([<>=!~]=*\s*\d[\w.*+]*[\s,]*)*(;[\w\s.<>=!~'"()-]*)?$"#,
            )
        });
        if BY_NAME.is_match(line).unwrap_or(false) {
            line.into()
        } else if line.contains("://") {
            self.withhold("", line, Doubt::Unknown)
        } else {
            self.command(line)
        }
    }

    /// A setting that can only be a path, or a pattern of paths.
    pub fn path(&mut self, path: &str) -> String {
        match home_in(path) {
            Some(home) => self.withhold("", home, Doubt::Home) + &path[home.len()..],
            None => path.into(),
        }
    }

    fn argument(&mut self, previous: &str, argument: &str, syntax: Syntax) -> String {
        if let Some((quote, inner)) = unquoted(argument) {
            return format!("{quote}{}{quote}", self.argument(previous, inner, syntax));
        }
        let follows_flag = previous.starts_with('-') && !previous.contains('=');
        if follows_flag && syntax.takes_names(previous) && are_names(argument) {
            return argument.into();
        }
        // `--password x` has a value, and the macro `-DUSE_TOKEN` has none.
        let follows_secret_flag =
            follows_flag && !previous.starts_with("-D") && words::names_a_secret(previous);
        if follows_secret_flag && !argument.starts_with("--") {
            return self.value(previous, argument);
        }
        if self.known.is_harmless(argument) {
            return argument.into();
        }
        if let Some((key, value)) = argument.split_once('=')
            && is_name(key)
            && !key.contains(":/")
            && !words::looks_random(key)
            && (key.starts_with('-') || !value.trim_matches('=').is_empty())
        {
            if syntax.takes_names(key) && are_names(value) {
                return argument.into();
            }
            return format!("{key}={}", self.value(key, value));
        }
        if argument.starts_with('-') {
            return self.flag(argument, syntax);
        }
        // An argument of Gradle that is no flag's value is a task.
        if syntax == Syntax::Gradle && !follows_flag && is_relative_name(argument) {
            return argument.into();
        }
        self.value("", argument)
    }

    /// A flag without `=`. One with a single dash may have its value attached, as `-psecret` has.
    fn flag(&mut self, flag: &str, syntax: Syntax) -> String {
        const NAMING_FLAGS: &[&str] =
            &["--", "-D", "-U", "-W", "-X", "-J-", "-f", "-m", "-l", "-g"];
        let Some((letter, attached)) = flag.split_at_checked(2) else {
            return self.value("", flag);
        };
        let takes_name =
            NAMING_FLAGS.iter().any(|start| flag.starts_with(start)) || syntax.takes_names(letter);
        let is_path_flag = matches!(letter, "-I" | "-L");
        if is_path_flag && attached.starts_with('/') {
            return format!("{letter}{}", self.value("", attached));
        }
        let is_named = (takes_name || is_path_flag) && is_name(flag) && !flag.contains(",/");
        if is_named || flag.len() <= "-xzf".len() || self.known.is_harmless(flag) {
            return flag.split(':').map(|part| self.path(part)).collect::<Vec<_>>().join(":");
        }
        if is_relative_name(flag) && words::is_file_name(flag) && !flag.contains(":/") {
            return flag.into();
        }
        self.withhold("", flag, Doubt::Unknown)
    }

    /// The value of a variable, a property or a flag. `key` is empty for one that stands alone.
    pub fn value(&mut self, key: &str, value: &str) -> String {
        if let Some((quote, inner)) = unquoted(value) {
            return format!("{quote}{}{quote}", self.value(key, inner));
        }
        if words::is_switch(value) {
            return value.into();
        }
        if words::names_a_secret(key) {
            return self.withhold(key, value, Doubt::Credential);
        }
        if value.starts_with(['/', '~']) {
            // In a list of paths, any but the first may hold the home folder too.
            let is_readable = value.trim_start_matches('~').split(' ').all(is_name);
            let is_one_word = !value[1..].contains('/') && !self.known.is_harmless(&value[1..]);
            if !is_readable || is_one_word {
                return self.withhold(key, value, Doubt::Unknown);
            }
            return value.split(':').map(|path| self.path(path)).collect::<Vec<_>>().join(":");
        }
        // A class path may have absolute paths after relative ones.
        if value.contains(":/") && !value.contains("://") {
            let entries: Vec<_> = value.split(':').map(|entry| self.value(key, entry)).collect();
            return entries.join(":");
        }
        let is_quantity = words::is_number(value) && words::names_a_quantity(key);
        let is_file = words::is_file_name(value) && !value.contains(":/");
        if is_quantity || is_file || self.known.is_harmless(value) {
            return value.into();
        }
        if !key.is_empty() && ["-D", "-X", "-W", "-O", "--"].iter().any(|it| value.starts_with(it))
        {
            return self.options(value);
        }
        let is_plain_word = key.is_empty()
            && !words::names_a_secret(value)
            && !value.contains(|character: char| character.is_ascii_digit() || character == ':');
        let is_path = value.contains('/') && is_relative_name(value);
        if is_plain_word || is_path || words::is_number(value) {
            self.withhold(key, value, Doubt::Unknown)
        } else {
            self.withhold(key, value, Doubt::Credential)
        }
    }

    fn withhold(&mut self, key: &str, text: &str, doubt: Doubt) -> String {
        (self.replace)(Finding { key, text, doubt })
    }
}

/// The quote that stands at both ends of the text, and what is between them.
fn unquoted(text: &str) -> Option<(&'static str, &str)> {
    ["\\\"", "\"", "'"]
        .into_iter()
        .find_map(|quote| Some((quote, text.strip_prefix(quote)?.strip_suffix(quote)?)))
}

fn is_relative_name(text: &str) -> bool {
    is_name(text) && !text.starts_with('/') && !text.contains("://")
}

/// Whether the text holds only names, as `not (slow or network)` does.
fn are_names(text: &str) -> bool {
    text.split([' ', '(', ')']).all(is_relative_name)
}

/// The start of the path, if that is somebody's home folder.
fn home_in(path: &str) -> Option<&str> {
    static HOME: LazyLock<Regex> = LazyLock::new(|| regex(r"^(/(home|Users)/[^/]+|/root)(?=/|$)"));
    if let Some(own) = dirs::home_dir().filter(|home| home.parent().is_some())
        && std::path::Path::new(path).starts_with(&own)
    {
        return path.get(..own.as_os_str().len());
    }
    Some(HOME.find(path).ok()??.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shows a credential as `<text>`, an unknown text as `[text]`, and a home folder as `HOME`.
    fn screened(work: impl FnOnce(&mut Screen<'_>) -> String) -> String {
        let mut replace = |finding: Finding<'_>| match finding.doubt {
            Doubt::Credential => format!("<{}>", finding.text),
            Doubt::Unknown => format!("[{}]", finding.text),
            Doubt::Home => "HOME".into(),
        };
        work(&mut Screen { known: &KnownWords::default(), replace: &mut replace })
    }

    fn arguments(line: &str, syntax: Syntax) -> String {
        let mut all: Vec<String> = line.split('|').map(String::from).collect();
        screened(|screen| {
            screen.arguments(&mut all, syntax);
            all.join("|")
        })
    }

    #[test]
    fn ordinary_settings_stay_as_they_are() {
        for (syntax, line) in [
            (Syntax::Other, "-Xmx2g|-Xss2048k|-ea|-XX:+UseG1GC|-XX:MaxMetaspaceSize=512m"),
            (Syntax::Other, "--add-opens|java.base/java.lang=ALL-UNNAMED|-Dfile.encoding=UTF-8"),
            (Syntax::Other, "--add-opens=java.base/java.util=ALL-UNNAMED|-Duser.language=en"),
            (Syntax::Other, "-std=gnu89|-O2|-Wall|-DNDEBUG|-Iinclude|-I../zlib|-lm|-pthread|-m32"),
            (Syntax::Other, "-D_POSIX_C_SOURCE=200809L|-DKEY_SIZE=16|-DUSE_TOKEN|-fcommon|util.o"),
            (Syntax::Other, "TZ=Europe/Berlin|LANG=en_US.UTF-8|-L/usr/local/lib|-DV=\"1.2.3\""),
            (Syntax::Maven, "-Pfast,!docs|-pl|billing|-am|-DskipITs|-Dmaven.compiler.release=8"),
            (Syntax::Maven, "-DargLine=-Xmx1g -Da=true|-Dpassword=${env.PASSWORD}|-T|1"),
            (Syntax::Gradle, "-Pfast|--offline|-x|javadoc|:billing:test"),
            (Syntax::Pytest, "-m|not (flaky or network)|-p|no:cacheprovider|--ignore=tests/e2e"),
        ] {
            assert_eq!(arguments(line, syntax), line);
        }
    }

    #[test]
    fn a_value_is_withheld_whatever_its_key_is_called() {
        for expected in [
            "-Ddb.password=<test>",
            "-Dcolour=<swordfish>",
            "-DCODE=[4711]",
            "-DPIN=<4096>",
            "-DGREETING=\"<a b$c>\"",
            "-DX=\\\"<hunter2>\\\"",
            "--password|<admin>|--quiet",
            "-u|<me:pw1>",
            "[-phunter2]",
            "<c2VjcmV0MTIz==>",
            "-Durl=<jdbc:h2://db/a?user=b>",
            "-DargLine=-Xmx1g -Da=<hunter2>",
            "-Da=<x7-k2-p9-q4-z1>",
            "-Da=[/k3Jx9Qw2Lm8/b]",
            "-s|HOME/.m2/settings.xml|-IHOME/include",
            "-Xbootclasspath/a:HOME/a.jar",
            "[-javaagent:/home/ann/a.jar=key]",
        ] {
            let given = expected.replace(['<', '>', '[', ']'], "").replace("HOME", "/home/ann");
            assert_eq!(arguments(&given, Syntax::Maven), expected);
        }
    }

    #[test]
    fn a_command_keeps_its_programs_and_its_punctuation() {
        for expected in [
            "./configure --enable-foo CC=$CC && make -j2 all; cp config.h.in config.h",
            "git describe --tags; if true; then make parser; fi; echo [swordfish] | cat",
            "javac -d out/main $(find src -name '*.java')",
            "A='<b c!>' ./fetch --token <abc>\\\n [swordfish] | tee \"${LOG}\"",
        ] {
            let given = expected.replace(['<', '>', '[', ']'], "");
            assert_eq!(screened(|screen| screen.command(&given)), expected);
        }
        let document = screened(|screen| screen.command("cat <<E\nswordfish\nE"));
        assert_eq!(document, "cat <<E\n[swordfish]\nE");
    }

    #[test]
    fn an_ordinary_build_script_stays_as_it_is() {
        let script =
            include_str!("../../tests/fixtures/plain-build.toml").split("'''").nth(1).unwrap();
        // In a package, the project's own folder `libsrc` would be a known word.
        let script = script.replace("libsrc", "libs");
        assert_eq!(screened(|screen| screen.command(&script)), script);
    }

    #[test]
    fn a_requirement_is_withheld_if_it_has_a_url() {
        for expected in ["numpy<2", "a>=1.0, !=1.2; python_version < '3.11'", "-r ci/tests.txt"] {
            assert_eq!(screened(|screen| screen.requirement(expected)), expected);
        }
        let line = "a @ https://example.invalid/t0ken/a.whl";
        assert_eq!(screened(|screen| screen.requirement(line)), format!("[{line}]"));
    }
}
