//! How the tests, units, members and dependencies of a project are named to people.

use super::{MAX_PATH_LENGTH, file_name, source_names};
use crate::measure::CodeLocation;
use crate::select::{Change, MemberName};
use crate::study::{Dependency, DependencyKind, Frame, Language, MemberKind, Name, UnitId};

/// A wording puts names and changes into words that suit the language of one project.
#[derive(Clone, Copy)]
pub struct Wording<'l> {
    pub(super) language: &'l Language,
}

/// The nouns are what a language's units and their members are called.
pub struct Nouns {
    pub unit: &'static str,
    pub units: &'static str,
    pub member: &'static str,
    pub members: &'static str,
}

impl<'l> Wording<'l> {
    pub fn of(language: &'l Language) -> Self {
        Self { language }
    }

    pub fn nouns(self) -> Nouns {
        if self.language.has_files_as_units() {
            Nouns { unit: "file", units: "files", member: "function", members: "functions" }
        } else {
            Nouns { unit: "class", units: "classes", member: "method", members: "methods" }
        }
    }

    /// The short name of a test.
    pub fn test(self, test: &str) -> String {
        self.language.short_test_name(test)
    }

    /// The short name of a class or source file, as the source has it.
    pub fn unit(self, unit: &str) -> String {
        let short = self.language.short_unit_name(unit);
        if self.language.has_files_as_units() || unit.contains('/') && !short.contains('@') {
            return short;
        }
        source_names::class(&short)
    }

    /// Names a member with its unit: "Money.round(int)", or "total() in cart.py".
    pub fn member(self, member: &MemberName) -> String {
        let unit = self.language.short_unit_name(&member.unit);
        let name = self.language.short_member_name(&member.name);
        if self.language.has_files_as_units() {
            return match member.kind {
                MemberKind::Initialiser => format!("the top level of {unit}"),
                MemberKind::Field | MemberKind::NestedType => {
                    format!("{name} in {}", UnitId::of(&unit).name)
                }
                _ => format!("{name}() in {}", UnitId::of(&unit).name),
            };
        }
        // In a signature, the type of the result follows a colon.
        let parameters = member.signature.split(':').next().unwrap_or_default();
        source_names::member(
            &unit,
            member.kind,
            &name,
            &self.language.short_member_name(parameters),
        )
    }

    /// Names a call in a call path, whose parameters are not known. Its file stands beside it.
    pub fn call(self, frame: &Frame) -> String {
        let kind = match &*frame.member {
            "<clinit>" | "<module>" => MemberKind::Initialiser,
            "<init>" => MemberKind::Constructor,
            name if self.language.has_files_as_units() => return name.replace(".<locals>", ""),
            _ => MemberKind::Method,
        };
        let (unit, name) = (frame.unit.clone(), frame.member.clone());
        self.member(&MemberName { unit, kind, name, signature: Name::default() })
    }

    /// The name of a location without its packages, but otherwise as the compiler spells it.
    pub fn compiled_location(self, location: &CodeLocation) -> String {
        let unit = self.language.short_unit_name(&location.dependency.name);
        match &location.member {
            Some((_, member)) => format!("{unit}.{}", self.language.short_member_name(member)),
            None => unit,
        }
    }

    /// Names a dependency briefly, as it would stand in a sentence.
    pub fn dependency(self, dependency: &Dependency) -> String {
        let name = &*dependency.name;
        match dependency.kind {
            kind if kind.is_program() || kind == DependencyKind::TestCode => self.unit(name),
            DependencyKind::Library => {
                name.split_once(':').map_or(name, |(_group, artifact)| artifact).into()
            }
            DependencyKind::Listing | DependencyKind::CodeFolder => {
                format!("{}/", if name.is_empty() { "." } else { name })
            }
            DependencyKind::SetUp => format!("the set-up of {}", self.unit(name)),
            DependencyKind::Property if name == Dependency::EVERY => "the system properties".into(),
            DependencyKind::Property => format!("the property {name}"),
            DependencyKind::Variable if name.starts_with(Dependency::EVERY) => {
                "the environment".into()
            }
            DependencyKind::Variable => format!("the variable {name}"),
            DependencyKind::DebugData if self.language.has_files_as_units() => {
                format!("the numbering of lines in {}", self.unit(name))
            }
            DependencyKind::DebugData if dependency.scope.is_empty() => {
                format!("the compiler's name for {}", self.unit(name))
            }
            DependencyKind::DebugData => {
                let (unit, member) = (dependency.name.clone(), dependency.scope.clone());
                let frame = Frame { unit, member, file: None, line: None };
                format!("the line numbers or local names of {}", self.call(&frame))
            }
            // An interpreter goes by the name of its language, which takes no article.
            DependencyKind::Setting if name == self.language.name => name.into(),
            DependencyKind::Setting => format!("the {name}"),
            _ if name.is_empty() => ".".into(),
            _ if name.len() > MAX_PATH_LENGTH => file_name(name).into(),
            _ => name.into(),
        }
    }

    /// Names a dependency, or a method without its parameters.
    pub fn location(self, location: &CodeLocation) -> String {
        let Some((kind, name)) = location.member.clone() else {
            return self.dependency(&location.dependency);
        };
        let unit = location.dependency.name.clone();
        self.member(&MemberName { unit, kind, name, signature: Name::default() })
    }

    /// The noun for what is at the location, such as "class" or "library".
    pub fn kind_of(self, location: &CodeLocation) -> &'static str {
        if location.member.is_some() {
            return self.nouns().member;
        }
        match location.dependency.kind {
            DependencyKind::Unit => self.nouns().unit,
            DependencyKind::TestCode => "test code",
            DependencyKind::Library => "library",
            DependencyKind::Setting | DependencyKind::Property | DependencyKind::Variable => {
                "setting"
            }
            DependencyKind::DebugData => "debug data",
            DependencyKind::SetUp => "set-up",
            DependencyKind::Listing | DependencyKind::CodeFolder => "folder",
            DependencyKind::Untracked => "process",
            _ => "resource",
        }
    }

    /// Names what changed as exactly as is known: the member, or else the dependency.
    pub fn changed_thing(self, change: &Change) -> String {
        match &change.member {
            Some(member) => self.member(member),
            None => self.dependency(&change.subject),
        }
    }
}

/// The whole name of a location, for scripts and options.
pub fn full_location(location: &CodeLocation) -> String {
    let name = &location.dependency.name;
    match &location.member {
        Some((_, member)) => format!("{name}.{member}"),
        None => name.to_string(),
    }
}
