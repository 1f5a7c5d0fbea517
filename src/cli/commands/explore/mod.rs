//! `rtscope` without a command, which opens the explorer, and `rtscope present`.

mod local_file;
mod place;
mod talk_file;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use place::PlaceArgs;
use talk_file::TalkFile;

use crate::cli::args::options::Options;
use crate::cli::messages::usage;
use crate::report::{Analysis, Narrowed, Query};
use crate::study::{BrokenTestPolicy, Named};
use crate::tui::{
    self, LaunchOptions, Opening, Place, QuickOpening, Settings, Step, StudyWatcher, Talk,
    TalkState,
};
use crate::{store, text};

/// The file to which views are added, unless the user names another.
const DEFAULT_TALK: &str = "talk.toml";
/// A study up to this size is read while the Overview is shown. That takes about 450 MB of memory.
const MAX_BYTES_READ_AHEAD: u64 = 70_000_000;

/// The options of the explorer.
#[derive(clap::Args)]
pub struct Args {
    /// The study to explore
    #[arg(conflicts_with_all = ["study", "sample"])]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    place: PlaceArgs,
    /// The talk file to which the key `a` adds views
    #[arg(long, value_name = "FILE", default_value = DEFAULT_TALK)]
    talk: PathBuf,
    #[command(flatten)]
    terminal: TerminalArgs,
}

/// The options of `rtscope present`.
#[derive(clap::Args)]
pub struct PresentArgs {
    /// Your own talk, which the key `a` in the explorer writes [default: the built-in talk]
    #[arg(value_name = "TALK.toml")]
    talk: Option<PathBuf>,
    #[command(flatten)]
    terminal: TerminalArgs,
}

/// The options that say how the terminal is used.
#[derive(clap::Args)]
struct TerminalArgs {
    /// Keys and colours [default: rtscope/explorer.toml in your configuration folder]
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Draw with ASCII characters only
    #[arg(long)]
    ascii: bool,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    no_mouse: bool,
}

impl Args {
    pub fn asks_other_than(&self, other: &Self) -> bool {
        (&self.place, &self.talk) != (&other.place, &other.talk)
    }
}

pub fn run(args: Args, mut options: Options, program: &clap::Command) -> Result<()> {
    reject_mistyped_command(&args, program)?;
    options.study = args.file.clone().or(options.study);
    args.place.route()?;
    let launch_options = launch_options(&args.terminal, &options)?;
    let offers_talk = LazyLock::new(|| {
        has_terminal() && args.place.is_default_view() && !args.talk.exists() && is_first_launch()
    });
    let talk_state = || if *offers_talk { TalkState::Offered } else { TalkState::NotBegun };
    let load = || {
        let study = options.load_all()?;
        options.check_names(&study)?;
        let (place, talk) = {
            let analysis = Analysis::new(&study, Narrowed::default())?;
            let place = args.place.place(&options, &analysis)?;
            (place, Talk::new(steps_to_give(&args, &options, &analysis), talk_state()))
        };
        Ok(Opening { study, place, talk })
    };
    if !has_terminal() {
        load()?;
        bail!(
            "the explorer needs a terminal; `rtscope report` prints tables for scripts and pipes"
        );
    }
    tui::run(
        load,
        quick_opening(&args, &options, talk_state),
        |analysis| Query {
            sampling: args.place.measure.sampling(),
            ..first_query(&options, analysis)
        },
        launch_options,
        watch(&options),
        &|caption, address, analysis| {
            talk_file::add_step(&args.talk, &options, analysis, caption, address)
        },
        &|project, place| local_file::find(&options, project, place),
    )
}

/// Gives a talk. Without a terminal, it prints the captions, as notes for the speaker.
pub fn present(args: &PresentArgs, mut options: Options, out: &mut impl Write) -> Result<()> {
    let file = match &args.talk {
        Some(path) => TalkFile::read(path)?,
        None => TalkFile::built_in(),
    };
    if options.study.is_none() && !options.sample {
        (options.study, options.sample) = (file.study.clone(), file.sample);
    }
    let launch_options = launch_options(&args.terminal, &options)?;
    let load = || {
        let study = options.load_all()?;
        options.check_names(&study)?;
        let steps = {
            let analysis = Analysis::new(&study, Narrowed::default())?;
            match &args.talk {
                Some(path) => file
                    .steps(&options, &analysis)
                    .with_context(|| format!("cannot use {}", path.display()))?,
                None => file.steps_that_fit(&options, &analysis),
            }
        };
        anyhow::Ok((study, steps))
    };
    if !has_terminal() {
        let (study, steps) = load()?;
        let analysis = Analysis::new(&study, Narrowed::default())?;
        for (number, step) in (1..).zip(&steps) {
            let caption = step.filled_caption(&first_query(&options, &analysis));
            writeln!(out, "{number}. {}", text::printable_lines(caption.trim()))?;
        }
        return Ok(());
    }
    let open = || {
        let (study, steps) = load()?;
        let link = steps.first().context("no step of the talk fits this study")?.place.link.clone();
        let place = Place { link, ..Place::default() };
        Ok(Opening { study, place, talk: Talk::new(steps, TalkState::Presenting) })
    };
    let own_talk = args.talk.as_deref().unwrap_or(Path::new(DEFAULT_TALK));
    tui::run(
        open,
        None,
        |analysis| first_query(&options, analysis),
        launch_options,
        watch(&options),
        &|caption, address, analysis| {
            talk_file::add_step(own_talk, &options, analysis, caption, address)
        },
        &|project, place| local_file::find(&options, project, place),
    )
}

/// Returns the user's own talk if there is one that fits the study, and otherwise the built-in one.
fn steps_to_give<'a>(args: &Args, options: &Options, analysis: &'a Analysis<'a>) -> Vec<Step> {
    let own = TalkFile::read(&args.talk).and_then(|own| own.steps(options, analysis));
    own.unwrap_or_else(|_| TalkFile::built_in().steps_that_fit(options, analysis))
}

/// The study's summary, if that is enough for the first view. Whatever goes wrong here is left for
/// the reading of the whole study to report.
fn quick_opening(
    args: &Args,
    options: &Options,
    talk_state: impl Fn() -> TalkState,
) -> Option<QuickOpening> {
    let counts_as_usual = options.ignore.is_empty() && options.keep == BrokenTestPolicy::Throughout;
    let names_nothing = options.suite.is_empty() && options.repo.is_empty();
    if !counts_as_usual || !names_nothing || !args.place.is_default_view() {
        return None;
    }
    let path = options.study_to_read()?;
    let summary = store::open_summary(path).ok()??;
    options.check_names(&summary.study).ok()?;
    let place = args.place.place(options, &Analysis::of_summary(&summary).ok()?).ok()?;
    // Beside published figures, a page leaves out a cause.
    let is_served = place.link.route.page()?.needs_only_counts && !place.choices.shows_published;
    let is_large = path.metadata().ok()?.len() > MAX_BYTES_READ_AHEAD;
    is_served.then(|| QuickOpening { summary, place, talk_state: talk_state(), is_large })
}

fn has_terminal() -> bool {
    std::io::stdout().is_terminal() && std::io::stdin().is_terminal()
}

/// Whether the explorer has never been opened by this user. An empty file notes that it now has.
fn is_first_launch() -> bool {
    let Some(folder) = dirs::state_dir().or_else(dirs::data_local_dir) else { return false };
    let folder = folder.join("rtscope");
    let _ = std::fs::create_dir_all(&folder);
    std::fs::File::create_new(folder.join("talk-offered")).is_ok()
}

fn launch_options(terminal: &TerminalArgs, options: &Options) -> Result<LaunchOptions> {
    Ok(LaunchOptions {
        origin: options
            .study_to_read()
            .map_or("built-in sample".into(), |path| path.display().to_string()),
        command: command(options),
        settings: settings(terminal)?,
        mouse: !terminal.no_mouse,
        ascii: terminal.ascii,
        colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
    })
}

/// Fails if the study's name is a bare word that names no file, which is likely meant as a command.
fn reject_mistyped_command(args: &Args, program: &clap::Command) -> Result<()> {
    if let Some(file) = &args.file
        && !file.exists()
        && let Some(word) = file.to_str()
        && !word.contains(['.', '/', '\\'])
    {
        let commands: Vec<String> =
            program.get_subcommands().map(|command| command.get_name().into()).collect();
        return Err(usage(&format!(
            "{word:?} is neither a file nor a command ({})",
            commands.join(", ")
        )));
    }
    Ok(())
}

/// Returns the query that every view starts from. The options name a focus, and hide no technique.
fn first_query<'a>(options: &Options, analysis: &'a Analysis<'a>) -> Query<'a> {
    Query {
        techniques: analysis.techniques.clone(),
        has_named_techniques: false,
        sets_variants_aside: options.study_to_read().is_none(),
        ..options.query(analysis)
    }
}

/// Returns a watcher that rereads the study when its file's size or time has changed. It is made
/// before the study is first read, so that no change goes unseen.
fn watch(options: &Options) -> Option<StudyWatcher> {
    let (path, options) = (options.study_to_read()?.to_owned(), options.clone());
    let stamp = move || path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    let mut last = stamp();
    Some(Box::new(move || {
        let now = Some(stamp()?);
        if now == last {
            return None;
        }
        last = now;
        let study = options.load_all().ok()?;
        let is_usable = Analysis::new(&study, Narrowed::default()).is_ok();
        is_usable.then_some(study)
    }))
}

fn settings(args: &TerminalArgs) -> Result<Settings> {
    let usual = dirs::config_dir().map(|folder| folder.join("rtscope/explorer.toml"));
    let Some(path) = args.settings.clone().or(usual.filter(|path| path.exists())) else {
        return Ok(Settings::default());
    };
    let read = || Settings::parse(&std::fs::read_to_string(&path)?);
    read().with_context(|| format!("cannot use {}", path.display()))
}

/// Returns the words of a command that opens the same study in the same way.
fn command(options: &Options) -> Vec<String> {
    let mut words = vec!["rtscope".to_owned()];
    match options.study_to_read() {
        Some(path) => words.extend(["--study".into(), path.display().to_string()]),
        None => words.push("--sample".into()),
    }
    if options.keep != BrokenTestPolicy::Throughout {
        words.extend(["--keep".into(), options.keep.name().into()]);
    }
    for folder in &options.repo {
        words.extend(["--repo".into(), folder.display().to_string()]);
    }
    words
}
