//! How the members of a unit refer to others by name, in a language that looks names up as it runs.

use serde::{Deserialize, Serialize};

use crate::study::Digest;

/// The hash of a name as code mentions it. A name may come from a string in the source, so it is not
/// kept itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NameHash([u8; 4]);

impl NameHash {
    /// The spelling shows what a mention can refer to. `rate` is a name of the code's own unit,
    /// `@rate` is an attribute of the object that a method belongs to, and `.rate` is an attribute of
    /// anything. `*` is every name.
    pub fn of(spelling: &str) -> Self {
        Self(Digest::of(spelling).short())
    }
}

/// How code can come upon a member.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    /// It is defined by other code as that runs, and so changes only together with that code.
    Local,
    /// By its name, or by listing names.
    Named,
    /// Not by a library that lists names, as a test or a version number is not.
    Unlisted,
    /// By any use of its class, as with an operator. For a class, this means that a library may call
    /// any of its methods.
    Open,
}

/// A naming says how one member is reached, and which names it mentions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Naming {
    pub access: Access,
    /// How many of the initialiser's statements run before it is defined.
    pub position: u32,
    /// The names that its code mentions.
    pub uses: Vec<NameHash>,
    /// The names that its code only requires to exist, as an import does.
    pub needs: Vec<NameHash>,
    /// The names that its definition holds on to, such as base classes and default values.
    pub links: Vec<NameHash>,
}
