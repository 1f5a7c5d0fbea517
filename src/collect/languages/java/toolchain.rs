//! The JDKs and the sandbox that a collection works with.

use anyhow::Result;

use super::{Jdk, Tools};
use crate::collect::Request;
use crate::collect::system::process;
use crate::collect::system::progress::Progress;
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::workspace::Workspace;

pub struct JavaToolchain<'a> {
    pub jdk: Jdk,
    generator_jdk: Option<Jdk>,
    sandbox: Option<Sandbox>,
    request: &'a Request,
    workspace: &'a Workspace,
    progress: &'a Progress,
}

impl<'a> JavaToolchain<'a> {
    pub fn find(
        request: &'a Request,
        workspace: &'a Workspace,
        progress: &'a Progress,
    ) -> Result<Self> {
        process::catch_interrupts()?;
        let has_suite_specs = !request.suite_specs.is_empty();
        let generator_home =
            request.config.generators.java_home.as_deref().filter(|_| has_suite_specs);
        Ok(Self {
            jdk: Jdk::find(request.config.java.home.as_deref(), workspace)?,
            generator_jdk: generator_home
                .map(|home| Jdk::find(Some(home), workspace))
                .transpose()?,
            sandbox: Sandbox::for_request(request, workspace, progress)?,
            request,
            workspace,
            progress,
        })
    }

    /// `None` if only the project's own tests are asked for.
    pub fn tools(&self) -> Option<Tools<'_>> {
        Some(Tools {
            request: self.request,
            workspace: self.workspace,
            sandbox: self.sandbox.as_ref()?,
            project: &self.request.project,
            project_jdk: &self.jdk,
            generator_jdk: self.generator_jdk.as_ref().unwrap_or(&self.jdk),
            progress: self.progress,
        })
    }
}
