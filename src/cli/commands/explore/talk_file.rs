//! Reads a talk from its TOML file, and adds steps to one.
//!
//! A step holds a caption and options of the explorer. Those are handed to the same parser as the
//! command line's, so that a step can go wherever a command can.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Parser;
use serde::Deserialize;
use toml::Value;

use super::place::PlaceArgs;
use crate::cli::args::options::Options;
use crate::cli::lookup;
use crate::report::Analysis;
use crate::select::Technique;
use crate::settings_file;
use crate::tui::{AddressOption, Step};

const BUILT_IN: &str = include_str!("../../../../assets/talk.toml");

/// The keys that a step may have. All but the first are options of the explorer.
const STEP_KEYS: [&str; 18] = [
    "caption",
    "screen",
    "pane",
    "project",
    "suite",
    "technique",
    "commit",
    "test",
    "dependency",
    "mutant",
    "from",
    "to",
    "ignore",
    "ratio",
    "published",
    "alike",
    "range",
    "leave-out",
];

/// A talk as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TalkFile {
    /// The study that it is about.
    pub study: Option<PathBuf>,
    /// Whether it is about the built-in sample.
    #[serde(default)]
    pub sample: bool,
    #[serde(default, rename = "step")]
    steps: Vec<toml::Table>,
}

/// The options of one step.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct StepArgs {
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    options: Options,
}

impl TalkFile {
    pub fn built_in() -> Self {
        settings_file::parse(BUILT_IN).expect("a test reads the built-in talk")
    }

    /// Reads the file. The path of its study starts at the file's folder.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let mut file: Self = settings_file::parse(&fs::read_to_string(path)?)?;
            ensure!(!file.sample || file.study.is_none(), "it names both a study and the sample");
            file.study = file.study.map(|study| path.with_file_name("").join(study));
            Ok(file)
        };
        read().with_context(|| format!("cannot use {}", path.display()))
    }

    /// Finds the place of each step. Fails if a step names something that the study lacks.
    pub fn steps<'a>(&self, options: &Options, analysis: &'a Analysis<'a>) -> Result<Vec<Step>> {
        ensure!(!self.steps.is_empty(), "it has no [[step]]; the key `a` in the explorer adds one");
        let mut steps = Vec::new();
        for (number, written) in (1..).zip(&self.steps) {
            let step = read_step(written, options, analysis);
            steps.push(step.map_err(|error| anyhow!("step {number}: {}", in_one_line(&error)))?);
        }
        Ok(steps)
    }

    /// Like [`Self::steps`], but passes over the steps that the study has no data for.
    pub fn steps_that_fit<'a>(&self, options: &Options, analysis: &'a Analysis<'a>) -> Vec<Step> {
        let steps = self.steps.iter().map(|written| read_step(written, options, analysis));
        steps.filter_map(Result::ok).collect()
    }
}

fn read_step<'a>(
    written: &toml::Table,
    options: &Options,
    analysis: &'a Analysis<'a>,
) -> Result<Step> {
    let (mut caption, mut words) = (String::new(), Vec::new());
    for (key, value) in written {
        let key = key.replace('_', "-");
        if !STEP_KEYS.contains(&key.as_str()) {
            bail!("there is no key {key:?}{}", lookup::nearest(&key, STEP_KEYS));
        }
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match value {
                Value::String(text) if key == "caption" => caption += &format!("{text}\n"),
                _ if key == "caption" => bail!("put the caption in quotes"),
                Value::String(text) => words.push(format!("--{key}={text}")),
                Value::Integer(number) => words.push(format!("--{key}={number}")),
                Value::Boolean(true) => words.push(format!("--{key}")),
                Value::Boolean(false) => {}
                Value::Float(number) if key == "alike" => words.push(format!("--{key}={number}")),
                // As a number, the release 3.10 would become 3.1.
                _ => bail!("put the value of {key} in quotes"),
            }
        }
    }
    let StepArgs { place, options: own } = StepArgs::try_parse_from(words)?;
    let Options { project, suite, technique, ignore, .. } = own;
    let projects = || analysis.projects.iter();
    check_names("project", &project, projects().map(|it| &*it.project.name))?;
    check_names("suite", &suite, projects().flat_map(|it| &it.suites).map(|it| &*it.name))?;
    let techniques: Vec<String> = technique.iter().map(|it| it.name().into()).collect();
    let known = Technique::BUILT_IN.iter().chain(&analysis.techniques);
    check_names("technique", &techniques, known.map(|it| it.name()))?;
    let options = Options { project, suite, technique, ignore, ..options.clone() };
    Ok(Step { caption, place: place.place(&options, analysis)? })
}

fn check_names<'k>(
    kind: &str,
    wanted: &[String],
    known: impl Iterator<Item = &'k str>,
) -> Result<()> {
    let known: Vec<&str> = known.collect();
    match wanted.iter().find(|name| !known.contains(&name.as_str())) {
        Some(unknown) => Err(lookup::not_found(kind, unknown, known)),
        None => Ok(()),
    }
}

/// Leaves out the advice on `--help` that the parser of options adds to its messages.
fn in_one_line(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    let first_paragraph = message.trim_start_matches("error: ").split("\n\n").next();
    first_paragraph.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Appends a step to the talk at `path`, and begins the file if there is none. What the file holds
/// stays as it is written. Returns the file's name and its steps.
pub fn add_step<'a>(
    path: &Path,
    options: &Options,
    analysis: &'a Analysis<'a>,
    caption: &str,
    address: &[AddressOption],
) -> Result<(String, Vec<Step>)> {
    let mut added = String::new();
    if path.exists() {
        let file = TalkFile::read(path)?;
        let is_same_study = match (&file.study, options.study_to_read()) {
            (Some(named), Some(open)) => same_file::is_same_file(named, open).unwrap_or(false),
            (Some(_), None) => false,
            (None, open) => !file.sample || open.is_none(),
        };
        ensure!(
            is_same_study,
            "{} is about another study; --talk names another file",
            path.display()
        );
    } else {
        added += &study_line(path, options)?;
    }

    added += &format!("\n[[step]]\ncaption = {}\n", Value::from(caption));
    for key in STEP_KEYS {
        let given = address.iter().filter(|option| option.name == key);
        let mut values: Vec<Value> = given
            .map(|option| option.value.clone().map_or(Value::from(true), Value::from))
            .collect();
        let key = key.replace('-', "_");
        match values.len() {
            0 => {}
            1 => added += &format!("{key} = {}\n", values.remove(0)),
            _ => added += &format!("{key} = {}\n", Value::from(values)),
        }
    }
    let before = if path.exists() { fs::read_to_string(path)? } else { String::new() };
    let whole: TalkFile = settings_file::parse(&(before + &added))
        .context("the file's steps must each begin with [[step]]")?;
    let steps = whole.steps(options, analysis).with_context(|| path.display().to_string())?;
    let mut file = fs::File::options().create(true).append(true).open(path)?;
    file.write_all(added.as_bytes())?;
    Ok((path.display().to_string(), steps))
}

/// Returns the line with which a new talk at `path` names the study that is open.
fn study_line(path: &Path, options: &Options) -> Result<String> {
    let Some(study) = options.study_to_read() else { return Ok("sample = true\n".into()) };
    let (study, folder) =
        (std::path::absolute(study)?, std::path::absolute(path)?.with_file_name(""));
    let study = study.strip_prefix(folder).unwrap_or(&study);
    Ok(format!("study = {}\n", Value::from(study.display().to_string())))
}
