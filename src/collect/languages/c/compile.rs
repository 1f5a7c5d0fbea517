//! Preprocesses the sources, compiles them with probes, and links the program.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::Settings;
use super::program::{LexedSource, Program};
use crate::collect::languages::snapshot::{normalised, relative};
use crate::collect::system::workspace::Workspace;
use crate::collect::system::{build_log, parallel, process, wildcards};
use crate::collect::{Request, log_excerpt};
use crate::study::{DependencyState, Digest, Name};

const RECORDER: &str = include_str!("../../../../assets/c/recorder.c");
/// The beginnings of the flags that choose the machine. The recorder gets no others.
const MACHINE_FLAGS: &[&str] = &["-m", "--target=", "--sysroot="];

/// The error is what the compiler printed.
type Step<T> = Result<Result<T, String>>;

pub struct Compiler<'a> {
    request: &'a Request,
    settings: &'a Settings,
    /// The root of the scratch checkout, and the project's folder in it.
    pub tree: PathBuf,
    pub folder: PathBuf,
    /// Objects, named by their text, so that a source that is as before is not compiled again.
    objects: PathBuf,
    pub executable: PathBuf,
}

/// Labelled with the first line of `--version`.
pub fn identify(settings: &Settings, workspace: &Workspace) -> Result<DependencyState> {
    let mut command = Command::new(&settings.compiler);
    let answer = process::run(
        command.arg("--version").env("LC_ALL", "C"),
        &workspace.log(),
        std::time::Duration::from_secs(60),
    );
    let answer =
        answer.context("no C compiler; install gcc or clang, or name one as c.compiler")?;
    ensure!(answer.succeeded, "{} is no compiler like gcc or clang", settings.compiler.display());
    let label = answer.output.lines().next().unwrap_or_default();
    Ok(DependencyState { digest: Some(Digest::of(label)), label: Some(label.into()) })
}

impl<'a> Compiler<'a> {
    pub fn new(
        request: &'a Request,
        settings: &'a Settings,
        workspace: &Workspace,
        tree: &Path,
        subfolder: &Path,
    ) -> Result<Self> {
        let objects = workspace.scratch.join("objects");
        fs::create_dir_all(&objects)?;
        let (folder, executable) =
            (normalised(&tree.join(subfolder)), workspace.scratch.join("program"));
        Ok(Self { request, settings, tree: tree.into(), folder, objects, executable })
    }

    pub fn build(&self) -> Step<Program> {
        Ok(self.build_untidily()?.map_err(|output| {
            let output = output.replace(&format!("{}/", self.objects.display()), "");
            build_log::tidy(&output, &self.tree)
        }))
    }

    fn build_untidily(&self) -> Step<Program> {
        if !self.folder.is_dir() {
            return Ok(Err("The project's folder is not in this commit.".into()));
        }
        if let Some(line) = &self.settings.prepare
            && let Err(output) = self.run(&mut process::shell(line, &self.folder), "prepare")?
        {
            return Ok(Err(output));
        }
        let paths = self.sources()?;
        if paths.is_empty() {
            return Ok(Err("No file matches c.sources.".into()));
        }
        let began = std::time::Instant::now();
        let texts = match self.each(&paths, |nth, path| self.preprocess(nth, path))? {
            Ok(texts) => texts,
            Err(output) => return Ok(Err(output)),
        };
        let sources = texts.iter().map(|text| LexedSource::new(text, &self.tree, &self.folder));
        let Some(sources) = sources.collect::<Option<Vec<_>>>() else {
            return self.blame(&paths, "Its brackets do not match.");
        };
        let name = |path: &PathBuf| {
            relative(&normalised(&self.folder.join(path)), &self.tree).map(Name::from)
        };
        let names: Option<Vec<Name>> = paths.iter().map(name).collect();
        let mut program =
            Program::of(&names.context("c.sources names a file outside the project")?, &sources);

        program.reading = began.elapsed();
        let texts = std::mem::take(&mut program.texts);
        let mut objects = match self.each(&texts, |nth, text| self.object(nth, text))? {
            Ok(objects) => objects,
            Err(output) => return self.blame(&paths, &output),
        };
        objects.push(self.recorder(program.record_bytes)?);
        let mut link = self.command();
        link.args(&objects).args(&self.settings.link_flags).arg("-o").arg(&self.executable);
        let linked = self.run(&mut link, "link")?;
        let used: HashSet<PathBuf> = objects.into_iter().collect();
        for entry in fs::read_dir(&self.objects)? {
            Some(entry?.path())
                .filter(|path| !used.contains(path))
                .map(fs::remove_file)
                .transpose()?;
        }
        Ok(linked.map(|()| program))
    }

    /// As the compiler is given them, from the project's folder.
    fn sources(&self) -> Result<Vec<PathBuf>> {
        let matching = |patterns: &[PathBuf]| -> Result<BTreeSet<PathBuf>> {
            let each = patterns.iter().map(|it| wildcards::expand(&self.folder.join(it)));
            Ok(each.collect::<Result<Vec<_>>>()?.concat().into_iter().collect())
        };
        let all = &matching(&self.settings.sources)? - &matching(&self.settings.exclude)?;
        let given = all.iter().map(|path| path.strip_prefix(&self.folder).unwrap_or(path));
        // The compiler would take these for a flag, or for a file of flags.
        let is_odd = |path: &Path| path.to_string_lossy().starts_with(['-', '@']);
        Ok(given
            .map(|path| if is_odd(path) { Path::new(".").join(path) } else { path.into() })
            .collect())
    }

    fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(usize, &T) -> Step<R> + Sync,
    ) -> Step<Vec<R>> {
        let numbered: Vec<(usize, &T)> = items.iter().enumerate().collect();
        let all = parallel::map(
            &numbered,
            self.request.jobs,
            || Ok(()),
            |(), (nth, item)| work(*nth, item),
        )?;
        Ok(all.into_iter().collect())
    }

    fn preprocess(&self, nth: usize, path: &Path) -> Step<Vec<u8>> {
        let output = self.objects.join(format!("{nth}.i"));
        let mut command = self.command();
        // Else `__DATE__` and `__TIME__` would change with every build.
        command
            .env("SOURCE_DATE_EPOCH", "0")
            .args(["-E", "-x", "c"])
            .arg(path)
            .arg("-o")
            .arg(&output);
        match self.run(&mut command, &nth.to_string())? {
            Ok(()) => Ok(Ok(fs::read(output)?)),
            Err(output) => Ok(Err(output)),
        }
    }

    fn object(&self, nth: usize, text: &[u8]) -> Step<PathBuf> {
        let object = self.objects.join(format!("{}.o", Digest::of_all([text, &nth.to_le_bytes()])));
        if object.exists() {
            return Ok(Ok(object));
        }
        let (source, draft) =
            (self.objects.join(format!("{nth}.i")), self.objects.join(format!("{nth}.o")));
        fs::write(&source, text)?;
        let compiled = self.run(
            self.command().args(["-w", "-c"]).arg(source).arg("-o").arg(&draft),
            &nth.to_string(),
        )?;
        if compiled.is_ok() {
            fs::rename(draft, &object)?;
        }
        Ok(compiled.map(|()| object))
    }

    fn recorder(&self, record_bytes: usize) -> Result<PathBuf> {
        let object = self.objects.join(format!("recorder-{record_bytes}.o"));
        if !object.exists() {
            fs::write(self.objects.join("recorder.c"), RECORDER)?;
            let flags = self.settings.flags.iter();
            let mut command = Command::new(&self.settings.compiler);
            command.args(flags.filter(|flag| MACHINE_FLAGS.iter().any(|it| flag.starts_with(it))));
            command
                .args(["-O1", "-c", "recorder.c", "-o"])
                .arg(&object)
                .arg(format!("-DRTSCOPE_BYTES={record_bytes}"));
            if let Err(output) = self.run(command.current_dir(&self.objects), "recorder")? {
                bail!("this compiler cannot build the recorder. {}", log_excerpt(&output));
            }
        }
        Ok(object)
    }

    /// With probes, something does not compile. Without them, the messages are the user's own.
    fn blame(&self, paths: &[PathBuf], with_probes: &str) -> Step<Program> {
        let plain = |nth: usize, path: &PathBuf| {
            let object = self.objects.join(format!("{nth}.o"));
            self.run(
                self.command().args(["-w", "-c", "-x", "c"]).arg(path).arg("-o").arg(object),
                &nth.to_string(),
            )
        };
        match self.each(paths, plain)? {
            Err(output) => Ok(Err(output)),
            Ok(_) => bail!(
                "a source compiles only without probes, which is a fault of rtscope; until it is mended, \
                 move that file from c.sources to c.link_flags. {}",
                log_excerpt(&build_log::tidy(with_probes, &self.tree))
            ),
        }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.settings.compiler);
        command.args(&self.settings.flags).current_dir(&self.folder);
        command
    }

    fn run(&self, command: &mut Command, step: &str) -> Step<()> {
        let log = self.objects.join(format!("{step}.log"));
        let finished = process::run(command, &log, self.request.config.build.timeout())?;
        Ok(if finished.succeeded { Ok(()) } else { Err(finished.output) })
    }
}
