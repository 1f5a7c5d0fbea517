//! Preprocesses the sources, compiles them with probes, and links the program.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use super::embedded;
use super::program::{LexedSource, Program};
use super::settings::CSettings;
use crate::collect::languages::build_outcome::{
    BuildError, BuildOutcome, BuildResult, ensure_project_folder,
};
use crate::collect::languages::definition::FrontEndContext;
use crate::collect::request::Request;
use crate::collect::system::paths::{normalised, relative};
use crate::collect::system::workspace::Workspace;
use crate::collect::system::{build_log, parallel, process, wildcards};
use crate::study::{Digest, Name};

const RECORDER: &str = include_str!("../../../../assets/c/recorder.c");
/// The beginnings of the flags that choose the machine. The recorder gets no others.
const MACHINE_FLAGS: &[&str] = &["-m", "--target=", "--sysroot="];
/// These add the tables by which a stack is walked and its lines are found, and change no code. With
/// version 5 of DWARF, `addr2line` 2.40 names the preprocessed file in place of the source.
const STACK_FLAGS: &[&str] = &["-gdwarf-4", "-g1", "-funwind-tables"];

/// A compiler builds the program of whichever revision is checked out.
pub struct Compiler<'a> {
    request: &'a Request,
    settings: &'a CSettings,
    /// The root of the scratch checkout.
    tree: &'a Path,
    /// The project's folder in it.
    folder: &'a Path,
    /// The folder for object files. Each is named by a digest of its source, so that a source that
    /// is as before is not compiled again.
    objects: PathBuf,
    pub executable: PathBuf,
    /// Whether the program is to take stacks. Variants have no use for them, as their tests run at
    /// the base.
    takes_stacks: bool,
}

/// The first line that the compiler prints for `--version`.
pub fn compiler_version(settings: &CSettings, workspace: &Workspace) -> Result<String> {
    let mut command = Command::new(&settings.compiler);
    command.arg("--version").env("LC_ALL", "C");
    let answer = process::run(&mut command, &workspace.log(), Duration::from_secs(60))
        .context("no C compiler; install gcc or clang, or name one as c.compiler")?;
    ensure!(
        answer.succeeded,
        "{} fails for --version, so it is not a compiler like gcc or clang",
        settings.compiler.display()
    );
    Ok(answer.output.lines().next().unwrap_or_default().into())
}

impl<'a> Compiler<'a> {
    pub fn new(context: FrontEndContext<'a>, settings: &'a CSettings) -> Result<Self> {
        let FrontEndContext { request, workspace, tree, folder, .. } = context;
        let objects = workspace.scratch.join("objects");
        fs::create_dir_all(&objects)?;
        let executable = workspace.scratch.join("program");
        let takes_stacks = context.base.is_none() && cfg!(target_os = "linux");
        Ok(Self { request, settings, tree, folder, objects, executable, takes_stacks })
    }

    /// Makes the executable, and returns the program that its probes are numbered for.
    pub fn build(&self) -> BuildResult<Program> {
        let tidy = |output: &str| {
            let output = output.replace(&format!("{}/", self.objects.display()), "");
            build_log::tidy(&output, self.tree)
        };
        self.compile_and_link().map_err(|error| error.map_log(tidy))
    }

    fn compile_and_link(&self) -> BuildResult<Program> {
        ensure_project_folder(self.folder)?;
        if let Some(line) = &self.settings.prepare {
            self.run(&mut process::shell(line, self.folder), "prepare")?;
        }
        let paths = self.sources()?;
        if paths.is_empty() {
            return Err(BuildError::Failed("No file matches c.sources.".into()));
        }
        let mut program = self.read_program(&paths)?;

        let texts = std::mem::take(&mut program.texts);
        let mut objects = match self.in_parallel(&texts, |index, text| self.object(index, text)) {
            Err(BuildError::Failed(output)) => return Err(self.find_fault(&paths, &output)),
            result => result?,
        };
        let mut link = |takes_stacks: bool| -> BuildResult<()> {
            let recorder = self.recorder(program.record_bytes, takes_stacks)?;
            let mut link = self.command();
            link.args(&objects[..texts.len()]).arg(&recorder).args(&self.settings.link_flags);
            objects.push(recorder);
            self.run(link.arg("-o").arg(&self.executable), "link")
        };
        let mut linked = link(program.takes_stacks);
        // A compiler may lack the library that walks a stack, which is no fault of the revision.
        if linked.is_err() && program.takes_stacks {
            program.takes_stacks = false;
            linked = link(false);
        }
        self.remove_all_but(&objects)?;
        linked?;
        Ok(program)
    }

    /// Preprocesses the sources, and makes the program of them.
    fn read_program(&self, paths: &[PathBuf]) -> BuildResult<Program> {
        let began = Instant::now();
        let texts = self.in_parallel(paths, |index, path| self.preprocess(index, path))?;
        let sources = texts.iter().map(|text| LexedSource::new(text, self.tree, self.folder));
        let Some(mut sources) = sources.collect::<Option<Vec<_>>>() else {
            return Err(self.find_fault(paths, "Its brackets do not match."));
        };
        for source in &mut sources {
            source.embedded = embedded::digest(&source.strings(), self.tree);
        }
        let mut names: Vec<Name> = Vec::new();
        for path in paths {
            let name = relative(&normalised(&self.folder.join(path)), self.tree);
            names.push(name.context("c.sources names a file outside the project")?.into());
        }
        let mut program = Program::of(&names, &sources, self.takes_stacks);
        program.reading = began.elapsed();
        Ok(program)
    }

    /// Has the next build compile every source.
    pub fn forget(&self) -> Result<()> {
        self.remove_all_but(&[])
    }

    /// Keeps the folder of objects from growing with every revision.
    fn remove_all_but(&self, used: &[PathBuf]) -> Result<()> {
        let used: HashSet<&PathBuf> = used.iter().collect();
        for entry in fs::read_dir(&self.objects)? {
            let path = entry?.path();
            if !used.contains(&path) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// The paths of the sources as the compiler is given them, from the project's folder.
    fn sources(&self) -> Result<Vec<PathBuf>> {
        let matching = |patterns: &[PathBuf]| -> Result<BTreeSet<PathBuf>> {
            let mut paths = BTreeSet::new();
            for pattern in patterns {
                paths.extend(wildcards::expand(&self.folder.join(pattern))?);
            }
            Ok(paths)
        };
        let included = matching(&self.settings.sources)?;
        let excluded = matching(&self.settings.exclude)?;
        let mut sources = Vec::new();
        for path in included.difference(&excluded) {
            let path = path.strip_prefix(self.folder).unwrap_or(path);
            // The compiler would take such a path for a flag, or for a file of flags.
            let looks_like_flag = path.to_string_lossy().starts_with(['-', '@']);
            sources.push(if looks_like_flag { Path::new(".").join(path) } else { path.into() });
        }
        Ok(sources)
    }

    /// Does the work for each item, which it gets with its index. A failure stops none of the
    /// others, so that the log is always that of the first item that fails.
    fn in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(usize, &T) -> BuildResult<R> + Sync,
    ) -> BuildResult<Vec<R>> {
        let numbered: Vec<(usize, &T)> = items.iter().enumerate().collect();
        let outcomes = parallel::map(
            &numbered,
            self.request.jobs,
            || Ok(()),
            |(), (index, item)| BuildOutcome::of(work(*index, item)),
        )?;
        let mut results = Vec::new();
        for outcome in outcomes {
            match outcome {
                BuildOutcome::Built(result) => results.push(result),
                BuildOutcome::Failed(log) => return Err(BuildError::Failed(log)),
            }
        }
        Ok(results)
    }

    fn preprocess(&self, index: usize, path: &Path) -> BuildResult<Vec<u8>> {
        let output = self.objects.join(format!("{index}.i"));
        let mut command = self.command();
        // Otherwise `__DATE__` and `__TIME__` would change with every build.
        command.env("SOURCE_DATE_EPOCH", "0");
        command.args(["-E", "-x", "c"]).arg(path).arg("-o").arg(&output);
        self.run(&mut command, &index.to_string())?;
        Ok(fs::read(output)?)
    }

    /// Compiles a source with its probes, unless an earlier revision had the same text.
    fn object(&self, index: usize, text: &[u8]) -> BuildResult<PathBuf> {
        let key = Digest::of_all([text, &index.to_le_bytes()]);
        let object = self.objects.join(format!("{key}.o"));
        if object.exists() {
            return Ok(object);
        }
        let source = self.objects.join(format!("{index}.i"));
        let draft = self.objects.join(format!("{index}.o"));
        fs::write(&source, text)?;
        let mut command = self.command();
        if self.takes_stacks {
            command.args(STACK_FLAGS);
        }
        command.args(["-w", "-c"]).arg(source).arg("-o").arg(&draft);
        self.run(&mut command, &index.to_string())?;
        fs::rename(draft, &object)?;
        Ok(object)
    }

    /// Compiles the recorder, which the probes write to, for a record of this size.
    fn recorder(&self, record_bytes: usize, takes_stacks: bool) -> Result<PathBuf> {
        let object = self.objects.join(format!("recorder-{record_bytes}-{takes_stacks}.o"));
        if object.exists() {
            return Ok(object);
        }
        fs::write(self.objects.join("recorder.c"), RECORDER)?;
        let chooses_machine =
            |flag: &&String| MACHINE_FLAGS.iter().any(|start| flag.starts_with(start));
        let mut command = Command::new(&self.settings.compiler);
        command.args(self.settings.flags.iter().filter(chooses_machine));
        command.arg(if takes_stacks { "-funwind-tables" } else { "-DRTSCOPE_NO_STACKS" });
        command.args(["-O1", "-c", "recorder.c", "-o"]).arg(&object);
        command.arg(format!("-DRTSCOPE_BYTES={record_bytes}")).current_dir(&self.objects);
        BuildOutcome::of(self.run(&mut command, "recorder"))?.or_error(|output| {
            anyhow!("this compiler cannot build the recorder. {}", build_log::excerpt(output))
        })?;
        Ok(object)
    }

    /// Finds out who is at fault when the sources do not compile with probes, by compiling them
    /// without. If that fails too, the revision is, and its log is about the user's own code.
    fn find_fault(&self, paths: &[PathBuf], log_with_probes: &str) -> BuildError {
        let compile_plainly = |index: usize, path: &PathBuf| {
            let object = self.objects.join(format!("{index}.o"));
            let mut command = self.command();
            command.args(["-w", "-c", "-x", "c"]).arg(path).arg("-o").arg(object);
            self.run(&mut command, &index.to_string())
        };
        match self.in_parallel(paths, compile_plainly) {
            Err(error) => error,
            Ok(_) => BuildError::Aborted(anyhow!(
                "a source compiles only without probes, which is a fault of rtscope; until it is \
                 mended, move that file from c.sources to c.link_flags. {}",
                build_log::excerpt(&build_log::tidy(log_with_probes, self.tree))
            )),
        }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.settings.compiler);
        command.args(&self.settings.flags).current_dir(self.folder);
        command
    }

    /// `step` names the log, which must differ between commands that run at the same time.
    fn run(&self, command: &mut Command, step: &str) -> BuildResult<()> {
        let log = self.objects.join(format!("{step}.log"));
        let finished = process::run(command, &log, self.request.settings.build.timeout())?;
        if !finished.succeeded {
            return Err(BuildError::Failed(finished.output));
        }
        Ok(())
    }
}
