//! The names of a package's files and folders.

pub const STUDY: &str = "study.db";

pub const GENERATED_ROOT: &str = "study-tests";

pub const RERUN: &str = "rerun.db";

pub const BATCH: &str = "rerun.toml";

pub const TOOLS: &str = "tools.csv";
