//! What every kind of Java build is given.

use std::path::Path;

use crate::collect::languages::java::jdk::Jdk;
use crate::collect::settings::CollectionSettings;
use crate::collect::system::workspace::Workspace;

/// A site says where a build runs, and with what.
pub struct BuildSite<'a> {
    pub settings: &'a CollectionSettings,
    pub workspace: &'a Workspace,
    pub jdk: &'a Jdk,
    /// The project's folder in the scratch checkout.
    pub folder: &'a Path,
    /// The folder that keeps classes from one build for the next. `None` if all are to be compiled.
    pub compiled: Option<&'a Path>,
    /// Whether the build is to run its tests itself, as it does for an audit.
    pub runs_tests: bool,
}
