//! Runs tests with mutants. The agent swaps the mutated class in as it is loaded, so one JVM serves
//! many mutants, and the build's files stay as they are.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::jvm::Isolation;
use super::{Session, Worker};
use crate::collect::languages::front_end::Job;
use crate::collect::languages::java::bytecode::ClassFile;
use crate::collect::languages::java::exit;
use crate::collect::languages::java::suite_runtime::RunMode;
use crate::collect::languages::mutants::{Bench, MutantCode, Workshop};
use crate::collect::system::mirror::mirror;
use crate::collect::system::sandbox::Sandbox;
use crate::study::Run;

/// The file that `Mutant.java` reads, in a worker's folder.
const MUTANT: &str = "record.mutant";

/// The means to run the tests of one suite with mutants, always in the sandbox.
pub struct JavaWorkshop<'a> {
    session: Session<'a>,
    sandbox: &'a Sandbox,
    jobs: usize,
}

/// A bench is one worker with its JVM.
struct JavaBench<'w, 'a> {
    workshop: &'w JavaWorkshop<'a>,
    worker: Worker<'a>,
    /// The intact files of the project, and the folder in which its tests find them. `None` for
    /// generated tests, which cannot write there.
    files: Option<[PathBuf; 2]>,
    /// The mutated class that the file [`MUTANT`] holds.
    written: Vec<u8>,
}

impl<'a> JavaWorkshop<'a> {
    pub fn new(session: Session<'a>, sandbox: &'a Sandbox, jobs: usize) -> Self {
        Self { session, sandbox, jobs }
    }
}

impl Workshop for JavaWorkshop<'_> {
    fn benches(&self) -> usize {
        let shares_files = self.sandbox.is_off() && !self.session.runtime.is_generated();
        if shares_files { 1 } else { self.jobs }
    }

    /// The sandbox shows each bench its own copy of the checkout. Without a sandbox the tests work in
    /// the checkout itself, and the copy serves to restore that.
    fn bench(&self) -> Result<Box<dyn Bench + '_>> {
        let mut worker = self.session.worker()?;
        let mut files = None;
        if !self.session.runtime.is_generated() {
            let (tree, copy) =
                (self.session.runtime.built.tree.clone(), worker.folder.path().join("tree"));
            mirror(&tree, &copy)?;
            worker.own_tree = Some((self.sandbox, copy.clone()));
            files = Some(if self.sandbox.is_off() { [copy, tree] } else { [tree, copy] });
        }
        Ok(Box::new(JavaBench { workshop: self, worker, files, written: Vec::new() }))
    }
}

impl Bench for JavaBench<'_, '_> {
    fn run(&mut self, job: &Job, mutant: Option<&MutantCode>) -> Result<Run> {
        let session = &self.workshop.session;
        let mut mode = " once";
        if let Some(mutant) = mutant {
            if self.written != mutant.mutated {
                let traps_exit = session.runtime.run_mode() == Some(RunMode::Generated);
                fs::write(self.worker.folder.path().join(MUTANT), pack(mutant, traps_exit)?)?;
                self.written.clone_from(&mutant.mutated);
            }
            mode = " mutant";
        }
        session.attempt(job, mode, &mut self.worker, Isolation::Loader)
    }

    fn restore_files(&mut self) -> Result<()> {
        match &self.files {
            Some([intact, used]) => mirror(intact, used),
            None => Ok(()),
        }
    }

    fn restart(&mut self) {
        self.worker.jvm = None;
    }
}

impl Drop for JavaBench<'_, '_> {
    fn drop(&mut self) {
        // The next build starts from a clean checkout in any case.
        if self.workshop.sandbox.is_off() {
            let _ = self.restore_files();
        }
    }
}

/// The name of the class, a checksum of the original as the JVM will find it, and the mutated class.
fn pack(mutant: &MutantCode, traps_exit: bool) -> Result<Vec<u8>> {
    let as_loaded = |bytes: &[u8]| -> Result<Vec<u8>> {
        if traps_exit {
            let mut class = ClassFile::parse(bytes)?;
            if exit::redirect(&mut class)? {
                return Ok(class.to_bytes());
            }
        }
        Ok(bytes.into())
    };
    let sized = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let checksum = crc32fast::hash(&as_loaded(&mutant.original)?).to_be_bytes();
    Ok([sized(mutant.name.as_bytes()), checksum.into(), sized(&as_loaded(&mutant.mutated)?)]
        .concat())
}
