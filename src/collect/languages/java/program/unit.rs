//! Turns a class into a unit of the model.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::Result;

use super::canonical::{Canonical, INVISIBLE_ANNOTATIONS, VISIBLE_ANNOTATIONS, classes_in};
use super::names::StableNames;
use super::{body, coverage};
use crate::collect::languages::java::bytecode::{ClassFile, Code, MemberInfo, access};
use crate::study::{
    Body, CoveragePoints, Digest, Digester, Implementation, Member, MemberKind, Name, Unit,
    UnitProperty,
};

/// The attributes of a member that only reflection shows.
const DETAILS: &[&str] = &["Exceptions", "Signature", "ConstantValue", "MethodParameters"];

/// Java 8's class files have version 52.
const CLASS_VERSION_OFFSET: u16 = 44;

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
    /// For each probe of the class, the edge of the unit that it stands for.
    pub edge_of_probe: Vec<Option<u32>>,
    /// For each method of the class file, its index among the unit's members and its first probe.
    /// `None` for a method that the unit leaves out.
    pub methods: Vec<Option<(usize, u32)>>,
    /// For each edge of the unit, the classes that the block behind it names.
    pub named_classes: Vec<Arc<BTreeSet<Name>>>,
    /// For each member, the classes that the JVM may load to verify it or to reflect on it.
    pub needed_classes: Vec<BTreeSet<Name>>,
    /// Its supertypes by the JVM's names for them, without those of the JDK's core.
    pub supertypes: Vec<Name>,
    /// Every class that its file names, by the JVM's names for them.
    pub mentioned_classes: Vec<String>,
    /// A digest of all that the class declares, without its code.
    pub declarations: Digest,
    /// The oldest Java that can load it.
    pub java_version: u16,
}

/// Analyses a class. `folder` is part of its shape, because a class that moves to another module is
/// seen by other tests.
pub fn analyse(class: &ClassFile, names: &StableNames, folder: &str) -> Result<AnalysedClass> {
    let canonical = Canonical::new(class, names)?;
    let name = names.class(&class.name()?);
    let mut members = Vec::new();
    let (mut bodies, mut source_lines, mut lambdas) = (Vec::new(), Vec::new(), HashMap::new());
    let (mut edge_of_probe, mut methods) = (Vec::new(), Vec::new());
    let (mut named_classes, mut needed_classes) = (Vec::new(), Vec::new());
    let mut declarations = Digester::default();

    for info in class.fields.iter().chain(&class.methods) {
        let mut member = declaration(class, names, info)?;
        member.annotations = canonical.attributes(&info.attributes, VISIBLE_ANNOTATIONS)?;
        member.details = canonical.attributes(&info.attributes, DETAILS)?;
        if !info.has(access::SYNTHETIC) && member.kind != MemberKind::Initialiser {
            let invisible = canonical.attributes(&info.attributes, INVISIBLE_ANNOTATIONS)?;
            declarations.add(postcard::to_stdvec(&(&member, invisible))?);
        }
        let code = info.code(&class.pool)?;
        let analysed = code.as_ref().map(|code| body::analyse(&canonical, code)).transpose()?;
        // A class's first `assert` gives it an initialiser, which no test can tell from none.
        if let Some(analysed) = &analysed
            && analysed.is_only_the_compilers
            && member.kind == MemberKind::Initialiser
        {
            methods.push(None);
            edge_of_probe.extend(analysed.edge_of_probe.iter().map(|_| None));
            continue;
        }
        if member.kind != MemberKind::Field {
            methods.push(Some((members.len(), edge_of_probe.len() as u32)));
        }
        let mut lines = Vec::new();
        let mut needed = needed_by(class, info, code.as_ref())?;
        if let Some(analysed) = analysed {
            let (first_edge, edges) =
                (named_classes.len() as u32, analysed.body.edge_count() as u32);
            member.implementation = Implementation::Code { body: analysed.digest, edges };
            edge_of_probe
                .extend(analysed.edge_of_probe.iter().map(|edge| Some(first_edge + (*edge)?)));
            needed.extend(analysed.named_classes.iter().flatten().cloned());
            let by_block: Vec<_> = analysed.named_classes.into_iter().map(Arc::new).collect();
            named_classes
                .extend(analysed.body.targets().map(|block| by_block[block as usize].clone()));
            bodies.push((analysed.digest, Arc::new(analysed.body)));
            lines = analysed.source_lines;
        }
        if member.kind == MemberKind::Closure {
            lambdas.insert(class.pool.text(info.name)?.into(), member.name.clone());
        }
        members.push(member);
        source_lines.push(lines);
        needed_classes.push(needed);
    }

    let nesting = Nesting::of(&canonical, &name)?;
    let supertypes = supertypes(class, names)?;
    let shape = shape(&canonical, &supertypes, &members, nesting.modifiers, folder)?;
    let named_types = [nesting.nested_types, permitted_subtypes(&canonical)?].concat();
    let invisible = canonical.attributes(&class.attributes, INVISIBLE_ANNOTATIONS)?;
    let declarations =
        declarations.add(postcard::to_stdvec(&(&shape, &named_types, invisible))?).finish();
    members.extend(named_types);
    // The unit's digest also covers what no running test can observe: the version of the class
    // file, and the annotations that are invisible at run time.
    let digest = Digest::of(postcard::to_stdvec(&(class.version[1], declarations, &members))?);
    let source_file = class.attribute("SourceFile").map(|mut at| class.pool.text(at.u16()?));
    let internal_supertypes = class.supertypes()?.into_iter();
    let counters = coverage::counters(class)?.map(|points| on_edges(points, &edge_of_probe));
    Ok(AnalysedClass {
        name: name.into(),
        unit: Arc::new(Unit {
            digest,
            outside: false,
            supertypes,
            shape,
            members,
            counters,
            namings: Vec::new(),
        }),
        bodies,
        source_lines,
        source_file: source_file.transpose()?.map(Into::into),
        lambdas,
        outer_instance: nesting.outer_instance,
        edge_of_probe,
        methods,
        named_classes,
        needed_classes,
        supertypes: internal_supertypes
            .filter(|it| !it.starts_with("java/"))
            .map(Name::from)
            .collect(),
        mentioned_classes: class.pool.mentioned_classes(),
        declarations,
        java_version: class.version[1].saturating_sub(CLASS_VERSION_OFFSET),
    })
}

/// The classes in the descriptors of a member and of what its code uses, and those that it catches.
fn needed_by(
    class: &ClassFile,
    member: &MemberInfo,
    code: Option<&Code>,
) -> Result<BTreeSet<Name>> {
    let mut descriptors = class.pool.text(member.descriptor)?.into_owned() + ";";
    if let Some(code) = code {
        for used in code.instructions()?.iter().filter_map(|it| it.reference(&class.pool)) {
            descriptors += &format!("{};", used.descriptor);
        }
        for caught in code.handlers.iter().flat_map(|it| class.pool.class_name(it.catches)) {
            descriptors += &format!("L{caught};");
        }
    }
    Ok(classes_in(&descriptors).map(Name::from).collect())
}

/// Turns coverage points that are given as probes into edges of the unit.
fn on_edges(points: CoveragePoints, edge_of_probe: &[Option<u32>]) -> CoveragePoints {
    let edges = |probes: Vec<u32>| -> Vec<u32> {
        probes.into_iter().filter_map(|probe| edge_of_probe[probe as usize]).collect()
    };
    let branches = points.branches.into_iter().map(edges).filter(|branch| !branch.is_empty());
    CoveragePoints { entries: edges(points.entries), branches: branches.collect() }
}

/// Only reflection shows which subtypes a sealed type permits, so each counts as a member.
fn permitted_subtypes(canonical: &Canonical<'_>) -> Result<Vec<Member>> {
    let Some(mut reader) = canonical.class.attribute("PermittedSubclasses") else {
        return Ok(Vec::new());
    };
    reader.table(|reader| {
        Ok(named_type(MemberKind::PermittedSubtype, &canonical.class_name(reader.u16()?)?, 0))
    })
}

fn named_type(kind: MemberKind, name: &str, modifiers: u16) -> Member {
    Member {
        kind,
        name: name.into(),
        signature: Name::default(),
        inherited: false,
        modifiers: modifiers.into(),
        annotations: None,
        details: None,
        implementation: Implementation::Absent,
    }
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
    Ok(Unit {
        digest,
        outside: true,
        supertypes,
        shape: Vec::new(),
        members,
        counters: None,
        namings: Vec::new(),
    })
}

fn supertypes(class: &ClassFile, names: &StableNames) -> Result<Vec<Name>> {
    Ok(class.supertypes()?.iter().map(|name| names.class(name).into()).collect())
}

/// The member without its annotations, details and code.
fn declaration(class: &ClassFile, names: &StableNames, info: &MemberInfo) -> Result<Member> {
    let (kind, name, signature) = names.member(&class.reference_to(info)?);
    let is_heritable = match kind {
        MemberKind::Field => !info.has(access::SYNTHETIC),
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
        ("sealing", class.attribute("PermittedSubclasses").map(|_| Digest::of(""))),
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
                let simple_name = canonical.class.pool.text(simple_name)?;
                nesting.nested_types.push(named_type(
                    MemberKind::NestedType,
                    &simple_name,
                    modifiers,
                ));
            }
        }
        // The compiler lists them in the order in which the code first mentions them.
        nesting.nested_types.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(nesting)
    }
}
