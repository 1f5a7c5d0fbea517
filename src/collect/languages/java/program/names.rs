//! Stable names for what the compiler numbers: lambdas, anonymous classes, accessors.
//!
//! Adding one of these renumbers the later ones throughout a source file. Named after the method
//! that holds them, they keep their names, and so their code keeps its digest.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::idioms::EnumCases;
use crate::collect::languages::java::bytecode::{
    ClassFile, Constant, MemberInfo, Reference, access, op,
};
use crate::study::{Digester, MemberKind};

/// The stable names within one nest. No code outside the nest can name these classes and members.
/// The default value renames nothing, and only spells names as Java does.
#[derive(Default)]
pub struct StableNames {
    classes: HashMap<String, String>,
    members: HashMap<Reference, Renamed>,
    pub(super) enum_cases: EnumCases,
}

/// How a member that the compiler made is given a stable name.
enum Renamed {
    Lambda(String),
    /// A field for a captured variable, or an accessor.
    Other(String),
    /// A constructor whose last parameter, of any numbered class, only sets it apart.
    Tagged,
}

impl StableNames {
    pub fn of_nest(nest: &[&ClassFile]) -> Result<Self> {
        let mut names = Self { enum_cases: EnumCases::of_nest(nest)?, ..Self::default() };
        let mut creators = HashMap::new();
        for class in nest {
            names.name_synthetic_members(class)?;
            names.walk_methods(class, &mut creators)?;
        }
        names.name_numbered_classes(nest, &creators)?;
        Ok(names)
    }

    /// Turns the JVM's name for a class, such as `a/B$1`, into the stable one, `a.B$run()#1`.
    pub fn class(&self, internal: &str) -> String {
        if internal.starts_with('[') {
            return self.types(internal).concat();
        }
        // A class within a renamed one takes on the new name of the nearest such class.
        let ends = internal.rmatch_indices('$').map(|(end, _)| end);
        for end in std::iter::once(internal.len()).chain(ends) {
            if let Some(renamed) = self.classes.get(&internal[..end]) {
                return format!("{renamed}{}", &internal[end..]);
            }
        }
        internal.replace('/', ".")
    }

    /// The kind, name and signature under which a member is known.
    pub fn member(&self, member: &Reference) -> (MemberKind, String, String) {
        let mut types = self.types(&member.descriptor);
        let result = types.pop().unwrap_or_default();
        let (mut kind, mut name) = (kind_of(member), member.name.clone());
        match self.members.get(member) {
            Some(Renamed::Lambda(stable)) => (kind, name) = (MemberKind::Closure, stable.clone()),
            Some(Renamed::Other(stable)) => name.clone_from(stable),
            Some(Renamed::Tagged) => {
                if let Some(tag) = types.last_mut() {
                    *tag = "_".into();
                }
            }
            None => {}
        }
        match kind {
            MemberKind::Field => (kind, name, format!(": {result}")),
            _ => (kind, name, format!("({}): {result}", types.join(", "))),
        }
    }

    /// The types in a descriptor, as Java spells them. A method's result comes last.
    pub fn types(&self, descriptor: &str) -> Vec<String> {
        let mut types = Vec::new();
        let mut dimensions = 0;
        let mut chars = descriptor.chars();
        while let Some(letter) = chars.next() {
            let element = match letter {
                '(' | ')' => continue,
                '[' => {
                    dimensions += 1;
                    continue;
                }
                'L' => self.class(&chars.by_ref().take_while(|c| *c != ';').collect::<String>()),
                _ => primitive(letter).into(),
            };
            types.push(element + &"[]".repeat(std::mem::take(&mut dimensions)));
        }
        types
    }

    /// Names the captured variables, accessors and tagged constructors of a class. If two would get
    /// the same name, the second keeps the compiler's.
    fn name_synthetic_members(&mut self, class: &ClassFile) -> Result<()> {
        let members = class.fields.iter().chain(&class.methods);
        let mut captured = 0;
        let mut taken = HashSet::new();
        for member in members.filter(|member| member.has(access::SYNTHETIC)) {
            let reference = class.reference_to(member)?;
            let renamed = if reference.name.starts_with("val$") {
                // Its name comes from a local variable, which is no part of the program.
                captured += 1;
                Renamed::Other(format!("val${captured}"))
            } else if reference.name.starts_with("access$") {
                let name = accessor_name(class, member)?;
                if !taken.insert(format!("{name}{}", reference.descriptor)) {
                    continue;
                }
                Renamed::Other(name)
            } else if let Some(untagged) = untagged(&reference) {
                if !taken.insert(untagged.to_owned()) {
                    continue;
                }
                Renamed::Tagged
            } else {
                continue;
            };
            self.members.insert(reference, renamed);
        }
        Ok(())
    }

    /// Names each lambda after the method that holds it, however deeply, and notes which method
    /// first creates each class.
    fn walk_methods(&mut self, class: &ClassFile, creators: &mut Creators) -> Result<()> {
        let bootstraps = class.bootstrap_methods()?;
        let mut lambdas = HashMap::new();
        let mut roots = Vec::new();
        for method in &class.methods {
            let reference = class.reference_to(method)?;
            if method.has(access::SYNTHETIC) && reference.name.starts_with("lambda$") {
                lambdas.insert(reference, method);
            } else if reference.name != "$deserializeLambda$" {
                roots.push((self.label_of(&reference), method));
            }
        }
        // Sorted, so that code shared by several constructors does not depend on their order.
        roots.sort_by(|(a, _), (b, _)| a.cmp(b));
        for (holder, _) in roots.iter_mut().filter(|(holder, _)| holder.starts_with("<init>(")) {
            // Every constructor holds the code that initialises the fields, so they count as one.
            *holder = "<init>".into();
        }

        let mut counts: HashMap<&str, usize> = HashMap::new();
        for (holder, root) in &roots {
            let mut pending = vec![*root];
            while let Some(method) = pending.pop() {
                let Some(code) = method.code(&class.pool)? else { continue };
                for instruction in code.instructions()? {
                    let Some((constant, _)) = instruction.constant() else { continue };
                    if instruction.opcode == op::NEW {
                        let key = (class.name()?.into(), class.pool.class_name(constant)?.into());
                        creators.entry(key).or_insert_with(|| holder.clone());
                    }
                    for target in handles(class, &bootstraps, constant)? {
                        let Some(lambda) = lambdas.remove(&target) else { continue };
                        let count = counts.entry(holder).or_default();
                        *count += 1;
                        self.members
                            .insert(target, Renamed::Lambda(format!("{holder} lambda {count}")));
                        pending.push(lambda);
                    }
                }
            }
        }
        Ok(())
    }

    /// A method as it appears in the names of what it holds, such as `run(int)`.
    fn label_of(&self, method: &Reference) -> String {
        let mut types = self.types(&method.descriptor);
        types.pop();
        format!("{}({})", method.name, types.join(", "))
    }

    /// Names each anonymous or local class after the method that creates it, and numbers it among
    /// those of that method only.
    fn name_numbered_classes(&mut self, nest: &[&ClassFile], creators: &Creators) -> Result<()> {
        let mut numbered = Vec::new();
        for class in nest {
            let Some(mut enclosing) = class.attribute("EnclosingMethod") else { continue };
            let owner = class.pool.class_name(enclosing.u16()?)?.into_owned();
            let name = class.name()?.into_owned();
            let Some(tail) = name.strip_prefix(&format!("{owner}$")) else { continue };
            let (digits, local) =
                tail.split_at(tail.find(|c: char| !c.is_ascii_digit()).unwrap_or(tail.len()));
            if let Ok(number) = digits.parse::<u32>() {
                numbered.push((owner, number, local.to_owned(), name));
            }
        }
        // An owner sorts before what it holds, and so has its new name by then.
        numbered.sort();
        let mut counts: HashMap<String, usize> = HashMap::new();
        for (owner, _, local, name) in numbered {
            let holder = creators.get(&(owner.clone(), name.clone())).map_or("", String::as_str);
            let stem = format!("{}${holder}#{local}", self.class(&owner));
            let count = counts.entry(stem.clone()).or_default();
            *count += 1;
            self.classes.insert(name, format!("{stem}{count}"));
        }
        Ok(())
    }
}

/// A map from a class and a class that it creates, to the method that does so.
type Creators = HashMap<(String, String), String>;

fn kind_of(member: &Reference) -> MemberKind {
    match member.name.as_str() {
        _ if !member.descriptor.starts_with('(') => MemberKind::Field,
        "<init>" => MemberKind::Constructor,
        "<clinit>" => MemberKind::Initialiser,
        _ => MemberKind::Method,
    }
}

fn primitive(letter: char) -> &'static str {
    match letter {
        'B' => "byte",
        'C' => "char",
        'D' => "double",
        'F' => "float",
        'I' => "int",
        'J' => "long",
        'S' => "short",
        'Z' => "boolean",
        _ => "void",
    }
}

/// The descriptor of a constructor without its last parameter, if that is a numbered class.
fn untagged(member: &Reference) -> Option<&str> {
    let (front, number) = member.descriptor.strip_suffix(";)V")?.rsplit_once('$')?;
    (member.name == "<init>" && number.parse::<u32>().is_ok()).then_some(front)
}

/// Names an accessor by what it does: the member that it reaches, and a hash of its instructions.
fn accessor_name(class: &ClassFile, accessor: &MemberInfo) -> Result<String> {
    let mut digester = Digester::default();
    let mut target = String::new();
    if let Some(code) = accessor.code(&class.pool)? {
        for instruction in code.instructions()? {
            digester.add([instruction.opcode]);
            if let Some(Ok(member)) = instruction.constant().map(|(at, _)| class.pool.reference(at))
            {
                digester.add(&member.name);
                target = member.name;
            }
        }
    }
    Ok(format!("access${target}${:08x}", u32::from_be_bytes(digester.finish().short())))
}

/// The members to which a dynamic call site is given handles. The body of a lambda is one.
fn handles(class: &ClassFile, bootstraps: &[Vec<u16>], constant: u16) -> Result<Vec<Reference>> {
    let mut members = Vec::new();
    if let Constant::Dynamic { bootstrap, .. } = class.pool.get(constant)? {
        for argument in bootstraps.get(usize::from(*bootstrap)).into_iter().flatten() {
            if let Constant::MethodHandle { member, .. } = class.pool.get(*argument)? {
                members.push(class.pool.reference(*member)?);
            }
        }
    }
    Ok(members)
}
