//! What people are told of a dependency's state: its version, and the parts that it is made of.
//!
//! Both are kept in the state's label. Its first line is the version, and its second, if it has
//! one, holds the parts as JSON.

use serde::{Deserialize, Serialize};

use super::{DependencyState, Digest};
use crate::secrets::MASK;

/// A part is one of the things that a state covers, such as one option among the test options.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StatePart {
    pub name: String,
    pub value: PartValue,
}

/// A value says how one part of a state stands.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum PartValue {
    /// The part is only there or not, as the flag `-ea` is.
    Present,
    /// A value or a version. [`MASK`] stands for whatever in it may be secret.
    Text(String),
    /// The part is a file, with this digest of its content.
    Content(String),
}

impl StatePart {
    /// The text of a value that is withheld as a whole.
    pub const WITHHELD: &str = MASK;

    /// Whether the part can have changed although it reads as before.
    pub fn is_withheld(&self) -> bool {
        self.name.contains(MASK)
            || matches!(&self.value, PartValue::Text(text) if text.contains(MASK))
    }
}

impl DependencyState {
    /// The state of something that is made of parts. `version` may be empty.
    pub fn of_parts(digest: Digest, version: &str, parts: &[StatePart]) -> Self {
        let parts = serde_json::to_string(parts).expect("parts hold only text");
        Self { digest: Some(digest), label: Some(format!("{version}\n{parts}").into()) }
    }

    /// The version for people, such as the name of a jar.
    pub fn version(&self) -> Option<&str> {
        self.label.as_deref()?.split('\n').next().filter(|version| !version.is_empty())
    }

    /// `None` if the thing has no parts, or if the study is older than their recording.
    pub fn parts(&self) -> Option<Vec<StatePart>> {
        let (_, parts) = self.label.as_deref()?.split_once('\n')?;
        serde_json::from_str(parts).ok()
    }

    /// Takes out the digests of files, against which anyone could check guesses at their content.
    pub(super) fn withhold_contents(&mut self) {
        let (Some(digest), Some(mut parts)) = (self.digest, self.parts()) else { return };
        for part in &mut parts {
            if matches!(part.value, PartValue::Content(_)) {
                part.value = PartValue::Text(MASK.into());
            }
        }
        *self = Self::of_parts(digest, self.version().unwrap_or_default(), &parts);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_gives_back_its_parts_and_a_published_one_loses_the_digests_of_files() {
        let part = |name: &str, value| StatePart { name: name.into(), value };
        let option = part("-Da\n", PartValue::Text("\"b\"".into()));
        let parts = [option.clone(), part("agent.jar", PartValue::Content("0123".into()))];
        let mut state = DependencyState::of_parts(Digest::of(""), "4.13", &parts);
        assert_eq!((state.version(), state.parts()), (Some("4.13"), Some(parts.to_vec())));

        state.withhold_contents();
        let withheld = vec![option, part("agent.jar", PartValue::Text("…".into()))];
        assert_eq!((state.version(), state.parts()), (Some("4.13"), Some(withheld)));
    }
}
