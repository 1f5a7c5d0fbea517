//! The state of an environment variable that a test has read, by the same rules in every language.

use std::collections::BTreeMap;

use crate::secrets;
use crate::study::{DependencyState, Digest};

/// A shell changes these by itself.
const OF_THE_SHELL: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

/// The state of a variable that tests inherit from rtscope. Its value is not kept, and whatever in
/// it is evidently secret does not even count for the digest.
pub fn inherited_state(name: &str) -> DependencyState {
    let value = std::env::var_os(name).filter(|_| !OF_THE_SHELL.contains(&name));
    let digest = value
        .map(|value| Digest::of(secrets::without_evident_secrets(name, &value.to_string_lossy())));
    DependencyState { digest, label: None }
}

/// A digest of each inherited variable, by its name.
pub fn all_inherited() -> BTreeMap<String, Digest> {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    names.filter_map(|name| Some((name.clone(), inherited_state(&name).digest?))).collect()
}
