//! The JDKs and the sandbox that a collection works with.

use anyhow::Result;

use super::external_suite::Tools;
use super::jdk::Jdk;
use crate::collect::request::Request;
use crate::collect::system::interruption::catch_interrupts;
use crate::collect::system::progress::Progress;
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::workspace::Workspace;

/// A toolchain is the project's JDK, and what external suites need beside it.
pub struct JavaToolchain<'a> {
    pub jdk: Jdk,
    /// `None` if generators run on the project's JDK.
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
        catch_interrupts()?;
        let jdk = Jdk::find(request.settings.java.home.as_deref(), workspace)?;
        let mut generator_jdk = None;
        if let Some(home) = &request.settings.generators.java_home
            && !request.suite_specs.is_empty()
        {
            generator_jdk = Some(Jdk::find(Some(home), workspace)?);
        }
        Ok(Self {
            jdk,
            generator_jdk,
            sandbox: request.sandbox(workspace, progress)?,
            request,
            workspace,
            progress,
        })
    }

    /// `None` if neither external suites nor mutants are asked for.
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
