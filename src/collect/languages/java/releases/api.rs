//! What a compiler sees of a release.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::collect::languages::java::bytecode::{ClassFile, MemberInfo, access, attribute};
use crate::collect::languages::java::program::{Classes, StableNames};

/// The name that constructors have in class files.
pub const CONSTRUCTOR: &str = "<init>";

/// The named classes of a release. The keys are the JVM's names with dots for slashes, as in
/// `a.B$C`.
#[derive(Default)]
pub struct Api(pub BTreeMap<String, ApiClass>);

/// A class or interface, without its code.
#[derive(Default)]
pub struct ApiClass {
    pub access: u16,
    /// The class that it is a member of.
    pub outer: Option<String>,
    pub supertypes: Vec<String>,
    pub members: Vec<ApiMember>,
}

/// A field, method or constructor, without its code.
#[derive(Debug, Default, PartialEq)]
pub struct ApiMember {
    pub name: String,
    /// The types of the parameters, or `None` for a field.
    pub parameters: Option<Vec<String>>,
    /// The type that a method returns, or the type of a field.
    pub result: String,
    pub access: u16,
    pub throws: Vec<String>,
    /// The signature with its type arguments, if it has any.
    pub generic: Option<String>,
}

/// A class's name as source code spells it: `a.B.C` for `a.B$C`.
pub fn spelt(name: &str) -> String {
    name.replace('$', ".")
}

/// A class's name without its package and outer classes.
pub fn simple(name: &str) -> &str {
    name.rsplit(['.', '$']).next().unwrap_or(name)
}

impl Api {
    pub fn of(classes: &Classes) -> Result<Self> {
        let mut all = BTreeMap::new();
        for class in classes.all.iter().filter(|class| class.is_named()) {
            let file = ClassFile::parse(&class.bytes)?;
            if !file.has(access::SYNTHETIC) {
                all.insert(class.internal_name.replace('/', "."), ApiClass::of(&file)?);
            }
        }
        Ok(Self(all))
    }

    /// Whether the class and all the classes around it are public.
    pub fn is_public(&self, name: &str) -> bool {
        let chain = std::iter::successors(self.0.get(name), |it| self.0.get(it.outer.as_ref()?));
        self.0.contains_key(name) && chain.take(self.0.len()).all(|class| class.has(access::PUBLIC))
    }

    /// The public classes. Interfaces are left out, as they cannot have tests of their own.
    pub fn public_classes(&self) -> Vec<String> {
        let classes = self.0.iter().filter(|(_, class)| !class.has(access::INTERFACE));
        classes.map(|(name, _)| name).filter(|name| self.is_public(name)).cloned().collect()
    }

    /// The class itself and then its supertypes, as far as the release knows them.
    pub fn ancestry<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let mut all = vec![name];
        let mut next = 0;
        while let Some(name) = all.get(next) {
            for supertype in self.0.get(*name).into_iter().flat_map(|class| &class.supertypes) {
                if !all.contains(&supertype.as_str()) {
                    all.push(supertype);
                }
            }
            next += 1;
        }
        all
    }

    /// The members that the class declares, and those that it inherits and does not override.
    pub fn members<'a>(&'a self, name: &'a str) -> Vec<&'a ApiMember> {
        let mut seen = BTreeSet::new();
        let mut members = Vec::new();
        let classes = self.ancestry(name).into_iter().filter_map(|name| self.0.get(name));
        for (distance, class) in classes.enumerate() {
            for member in &class.members {
                let is_available = distance == 0 || member.name != CONSTRUCTOR;
                if is_available && seen.insert((&member.name, &member.parameters)) {
                    members.push(member);
                }
            }
        }
        members
    }
}

impl ApiClass {
    fn of(file: &ClassFile) -> Result<Self> {
        let dotted = |name: &str| name.replace('/', ".");
        let fields = file.fields.iter().map(|field| (field, false));
        let members = fields.chain(file.methods.iter().map(|method| (method, true)));
        let members = members.filter(|(member, _)| !member.has(access::SYNTHETIC));
        let mut class = Self {
            access: file.access,
            outer: None,
            supertypes: file.supertypes()?.iter().map(|name| dotted(name)).collect(),
            members: members
                .map(|(it, is_method)| ApiMember::of(file, it, is_method))
                .collect::<Result<_>>()?,
        };
        class.members.retain(|member| member.name != "<clinit>");
        // The true modifiers of a nested class are in its own row of this table.
        let nested = file.attribute("InnerClasses").map(|mut reader| reader.rows()).transpose()?;
        for [inner, outer, _, modifiers] in nested.unwrap_or_default() {
            if outer != 0 && file.pool.class_name(inner)? == file.name()? {
                class.access = modifiers;
                class.outer = Some(dotted(&file.pool.class_name(outer)?));
            }
        }
        Ok(class)
    }

    pub fn has(&self, flag: u16) -> bool {
        self.access & flag != 0
    }
}

impl ApiMember {
    fn of(file: &ClassFile, member: &MemberInfo, is_method: bool) -> Result<Self> {
        let (pool, names) = (&file.pool, StableNames::default());
        let mut types = names.types(&pool.text(member.descriptor)?);
        let throws = attribute(pool, &member.attributes, "Exceptions").map(|mut it| it.rows());
        let throws = throws.transpose()?.unwrap_or_default().into_iter();
        let generic = attribute(pool, &member.attributes, "Signature").map(|mut it| it.u16());
        Ok(Self {
            name: pool.text(member.name)?.into(),
            result: types.pop().unwrap_or_default(),
            parameters: is_method.then_some(types),
            access: member.access,
            throws: throws
                .map(|[class]| Ok(names.class(&pool.class_name(class)?)))
                .collect::<Result<_>>()?,
            generic: generic.map(|index| anyhow::Ok(pool.text(index?)?.into())).transpose()?,
        })
    }

    pub fn has(&self, flag: u16) -> bool {
        self.access & flag != 0
    }

    /// The parameters by their simple names, such as `(int, String)`, so that a change of package
    /// leaves the text the same. It is empty for a field.
    pub fn parameter_list(&self) -> String {
        let list = |types: &Vec<String>| {
            format!("({})", types.iter().map(|it| simple(it)).collect::<Vec<_>>().join(", "))
        };
        self.parameters.as_ref().map(list).unwrap_or_default()
    }
}

#[cfg(test)]
impl Api {
    /// Makes an API from lines such as `p.A: +make(int) size()`, where `+` means static. Everything
    /// is public.
    pub fn sketched(text: &str) -> Self {
        let member = |word: &str| {
            let (name, parameters) = word.trim_end_matches(')').split_once('(').unwrap();
            ApiMember {
                name: name.trim_start_matches('+').into(),
                parameters: Some(parameters.split_terminator(',').map(String::from).collect()),
                access: access::PUBLIC | if name.starts_with('+') { access::STATIC } else { 0 },
                ..ApiMember::default()
            }
        };
        let class = |line: &str| {
            let (name, members) = line.trim().split_once(':').unwrap();
            let members = members.split_whitespace().map(member).collect();
            (name.into(), ApiClass { access: access::PUBLIC, members, ..ApiClass::default() })
        };
        Self(text.lines().map(class).collect())
    }
}
