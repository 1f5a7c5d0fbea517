//! Turns a class into a unit of the model.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::canonical::{Canonical, INVISIBLE_ANNOTATIONS, VISIBLE_ANNOTATIONS};
use super::names::StableNames;
use super::{body, coverage};
use crate::collect::languages::java::bytecode::{ClassFile, MemberInfo, access};
use crate::study::{
    Body, Digest, Digester, Implementation, Member, MemberKind, Name, Unit, UnitProperty,
};

/// The attributes of a member that only reflection shows.
const DETAILS: &[&str] = &["Exceptions", "Signature", "ConstantValue", "MethodParameters"];

/// A class as a unit of the model, with its methods' graphs and its place in the source.
pub struct AnalysedClass {
    pub name: Name,
    pub unit: Arc<Unit>,
    pub bodies: Vec<(Digest, Arc<Body>)>,
    /// Per member, the source line of each canonical line.
    pub source_lines: Vec<Vec<u32>>,
    /// The source file's name, without folders.
    pub source_file: Option<String>,
    /// The stable name of each lambda, by the name that a stack shows.
    pub lambdas: HashMap<String, Name>,
    /// For an inner class, the class whose instances it belongs to.
    pub outer_instance: Option<String>,
}

/// Analyses a class. `folder` is part of its shape, because a class that moves to another module is
/// seen by other tests.
pub fn analyse(class: &ClassFile, names: &StableNames, folder: &str) -> Result<AnalysedClass> {
    let canonical = Canonical::new(class, names)?;
    let name = names.class(&class.name()?);
    let mut members = Vec::new();
    let mut bodies = Vec::new();
    let mut source_lines = Vec::new();
    let mut lambdas = HashMap::new();
    // The unit's digest also covers what no test can observe: the version of the class file, and
    // the annotations that are invisible at run time.
    let mut content = Digester::default();
    content.number(class.version[1].into());

    for info in class.fields.iter().chain(&class.methods) {
        let mut member = declaration(class, names, info)?;
        member.annotations = canonical.attributes(&info.attributes, VISIBLE_ANNOTATIONS)?;
        member.details = canonical.attributes(&info.attributes, DETAILS)?;
        let mut lines = Vec::new();
        if let Some(code) = info.code(&class.pool)? {
            let analysed = body::analyse(&canonical, &code)?;
            let edges = analysed.body.edge_count() as u32;
            member.implementation = Implementation::Code { body: analysed.digest, edges };
            bodies.push((analysed.digest, Arc::new(analysed.body)));
            lines = analysed.source_lines;
        }
        if let Some(digest) = canonical.attributes(&info.attributes, INVISIBLE_ANNOTATIONS)? {
            content.number(members.len()).add(digest);
        }
        if member.kind == MemberKind::Closure {
            lambdas.insert(class.pool.text(info.name)?.into(), member.name.clone());
        }
        members.push(member);
        source_lines.push(lines);
    }
    if let Some(digest) = canonical.attributes(&class.attributes, INVISIBLE_ANNOTATIONS)? {
        content.add(digest);
    }

    let nesting = Nesting::of(&canonical, &name)?;
    let supertypes = supertypes(class, names)?;
    let shape = shape(&canonical, &supertypes, &members, nesting.modifiers, folder)?;
    members.extend(nesting.nested_types);
    let digest = content.add(postcard::to_stdvec(&(&shape, &members))?).finish();
    let source_file = class.attribute("SourceFile").map(|mut at| class.pool.text(at.u16()?));
    Ok(AnalysedClass {
        name: name.into(),
        unit: Arc::new(Unit {
            digest,
            outside: false,
            supertypes,
            shape,
            members,
            counters: coverage::counters(class)?,
        }),
        bodies,
        source_lines,
        source_file: source_file.transpose()?.map(Into::into),
        lambdas,
        outer_instance: nesting.outer_instance,
    })
}

/// A class of the JDK or a library, reduced to the members that a subtype could displace.
pub fn outline(class: &ClassFile) -> Result<Unit> {
    let names = StableNames::default();
    let mut members = Vec::new();
    for info in class.fields.iter().chain(&class.methods) {
        let member = declaration(class, &names, info)?;
        if member.inherited && member.implementation != Implementation::Absent {
            members.push(member);
        }
    }
    let supertypes = supertypes(class, &names)?;
    let digest = Digest::of(postcard::to_stdvec(&(&supertypes, &members))?);
    Ok(Unit { digest, outside: true, supertypes, shape: Vec::new(), members, counters: None })
}

fn supertypes(class: &ClassFile, names: &StableNames) -> Result<Vec<Name>> {
    Ok(class.supertypes()?.iter().map(|name| names.class(name).into()).collect())
}

/// The member without its annotations, details and code.
fn declaration(class: &ClassFile, names: &StableNames, info: &MemberInfo) -> Result<Member> {
    let (kind, name, signature) = names.member(&class.reference_to(info)?);
    let is_heritable = match kind {
        MemberKind::Field => true,
        MemberKind::Method => !(class.has(access::INTERFACE) && info.has(access::STATIC)),
        _ => false,
    };
    let is_abstract = kind != MemberKind::Field && info.has(access::ABSTRACT);
    Ok(Member {
        kind,
        name: name.into(),
        signature: signature.into(),
        inherited: is_heritable && !info.has(access::PRIVATE),
        modifiers: info.access.into(),
        annotations: None,
        details: None,
        implementation: if is_abstract {
            Implementation::Absent
        } else {
            Implementation::Unobserved
        },
    })
}

/// The properties of the class as a whole, a change to which can affect any user of it.
fn shape(
    canonical: &Canonical<'_>,
    supertypes: &[Name],
    members: &[Member],
    nested_modifiers: u16,
    folder: &str,
) -> Result<Vec<UnitProperty>> {
    let class = canonical.class;
    let attributes = |wanted| canonical.attributes(&class.attributes, wanted);
    // An interface is initialised along with its implementers only if it has a default method.
    let initialises_with_implementers = class.has(access::INTERFACE)
        && members.iter().any(|member| member.kind == MemberKind::Initialiser)
        && class.methods.iter().any(|method| !method.has(access::ABSTRACT | access::STATIC));
    let modifiers = [class.access, nested_modifiers].map(u16::to_be_bytes);
    let properties = [
        ("supertypes", Some(Digest::of_all(supertypes.iter().map(|name| name.as_bytes())))),
        ("modifiers", Some(Digest::of_all(modifiers))),
        ("class folder", Some(Digest::of(folder))),
        ("annotations", attributes(VISIBLE_ANNOTATIONS)?),
        ("generic signature", attributes(&["Signature"])?),
        ("record components", attributes(&["Record"])?),
        ("permitted subclasses", attributes(&["PermittedSubclasses"])?),
        ("time of initialisation", initialises_with_implementers.then(|| Digest::of(""))),
    ];
    let present = properties.into_iter().filter_map(|(name, digest)| Some((name, digest?)));
    Ok(present.map(|(name, digest)| UnitProperty { name: name.into(), digest }).collect())
}

/// What the `InnerClasses` attribute says of the class itself. The rest of it lists classes that
/// the code merely mentions.
#[derive(Default)]
struct Nesting {
    modifiers: u16,
    outer_instance: Option<String>,
    nested_types: Vec<Member>,
}

impl Nesting {
    fn of(canonical: &Canonical<'_>, name: &str) -> Result<Self> {
        let mut nesting = Self::default();
        let Some(mut reader) = canonical.class.attribute("InnerClasses") else {
            return Ok(nesting);
        };
        for [inner, outer, simple_name, modifiers] in reader.rows()? {
            let outer = (outer != 0).then(|| canonical.class_name(outer)).transpose()?;
            if canonical.class_name(inner)? == name {
                nesting.modifiers = modifiers;
                nesting.outer_instance = if modifiers & access::STATIC == 0 { outer } else { None };
            } else if outer.as_deref() == Some(name) && simple_name != 0 {
                nesting.nested_types.push(Member {
                    kind: MemberKind::NestedType,
                    name: canonical.class.pool.text(simple_name)?.into(),
                    signature: Name::default(),
                    inherited: false,
                    modifiers: modifiers.into(),
                    annotations: None,
                    details: None,
                    implementation: Implementation::Absent,
                });
            }
        }
        // The compiler lists them in the order in which the code first mentions them.
        nesting.nested_types.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(nesting)
    }
}
