//! Digests of constants and attributes that do not depend on the layout of the constant pool.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};

use super::names::StableNames;
use crate::collect::languages::java::bytecode::{
    Attribute, ByteReader, ClassFile, Constant, Instruction, attribute,
};
use crate::study::{Digest, Digester, MemberKind, Name, Numbered};

/// Constants and annotations nest a few levels; only a damaged file goes on.
const MAX_DEPTH: usize = 64;

pub const VISIBLE_ANNOTATIONS: &[&str] = &[
    "RuntimeVisibleAnnotations",
    "RuntimeVisibleParameterAnnotations",
    "RuntimeVisibleTypeAnnotations",
    "AnnotationDefault",
];
pub const INVISIBLE_ANNOTATIONS: &[&str] = &[
    "RuntimeInvisibleAnnotations",
    "RuntimeInvisibleParameterAnnotations",
    "RuntimeInvisibleTypeAnnotations",
];

/// Hashes the constants and attributes of one class by what they mean. Each index into the pool is
/// followed, and each name that the compiler numbered is replaced by its stable name.
pub struct Canonical<'a> {
    pub class: &'a ClassFile,
    pub names: &'a StableNames,
    bootstraps: Vec<Vec<u16>>,
}

impl<'a> Canonical<'a> {
    pub fn new(class: &'a ClassFile, names: &'a StableNames) -> Result<Self> {
        Ok(Self { class, names, bootstraps: class.bootstrap_methods()? })
    }

    pub fn class_name(&self, index: u16) -> Result<String> {
        Ok(self.names.class(&self.class.pool.class_name(index)?))
    }

    pub fn constant(&self, out: &mut Digester, index: u16) -> Result<()> {
        self.nested_constant(out, index, 0)
    }

    fn nested_constant(&self, out: &mut Digester, index: u16, depth: usize) -> Result<()> {
        ensure!(depth < MAX_DEPTH, "a constant contains itself");
        let pool = &self.class.pool;
        let types = |descriptor: &str| self.names.types(descriptor).join(",");
        match *pool.get(index)? {
            Constant::Gap => out.add("none"),
            Constant::Utf8(ref bytes) => out.add("text").add(bytes),
            Constant::Number { tag, ref bytes } => out.add([tag]).add(bytes),
            Constant::Text { tag, text } => out.add([tag]).add(pool.bytes(text)?),
            Constant::Class(_) => out.add("class").add(self.class_name(index)?),
            Constant::MethodType(descriptor) => out.add("type").add(types(&pool.text(descriptor)?)),
            Constant::Member { tag, class, .. } => {
                let (kind, name, signature) = self.names.member(&pool.reference(index)?);
                // Which lambda it is stands among the body's mentions.
                let name = if kind == MemberKind::Closure { "" } else { &name };
                out.add([tag]).add(self.class_name(class)?).add(name).add(signature)
            }
            Constant::NameAndType { .. } => {
                let (name, descriptor) = pool.name_and_type(index)?;
                out.add(&*name).add(types(&descriptor))
            }
            Constant::MethodHandle { kind, member } => {
                self.nested_constant(out, member, depth + 1)?;
                out.add([kind])
            }
            Constant::Dynamic { tag, bootstrap, name_and_type } => {
                let parts = self.bootstraps.get(usize::from(bootstrap)).context("no bootstrap")?;
                for part in parts.iter().chain([&name_and_type]) {
                    self.nested_constant(out, *part, depth + 1)?;
                }
                out.add([tag])
            }
        };
        Ok(())
    }

    /// Adds the classes that using a constant resolves, and the lambdas that it refers to. The
    /// constant must have been hashed, which shows that it does not contain itself.
    pub fn find_names(
        &self,
        index: u16,
        classes: &mut BTreeSet<Name>,
        closures: &mut Vec<Numbered>,
    ) -> Result<()> {
        let pool = &self.class.pool;
        let mut add_types =
            |descriptor: &str| classes.extend(classes_in(descriptor).map(Name::from));
        match *pool.get(index)? {
            Constant::Class(_) => match pool.class_name(index)? {
                array if array.starts_with('[') => add_types(&array),
                class => add_types(&format!("L{class};")),
            },
            Constant::MethodType(descriptor) => add_types(&pool.text(descriptor)?),
            Constant::Member { class, .. } => {
                if let (MemberKind::Closure, name, signature) =
                    self.names.member(&pool.reference(index)?)
                {
                    closures.push(Numbered::closure(&name, &signature));
                }
                self.find_names(class, classes, closures)?;
            }
            Constant::MethodHandle { member, .. } => self.find_names(member, classes, closures)?,
            Constant::Dynamic { bootstrap, name_and_type, .. } => {
                add_types(&pool.name_and_type(name_and_type)?.1);
                for part in &self.bootstraps[usize::from(bootstrap)] {
                    self.find_names(*part, classes, closures)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The constants that a value is matched against, if the instruction does that for a switch.
    pub fn patterns_of_switch(&self, instruction: &Instruction<'_>) -> Option<&[u16]> {
        let pool = &self.class.pool;
        let Constant::Dynamic { bootstrap, .. } = *pool.get(instruction.constant()?.0).ok()? else {
            return None;
        };
        let (handle, patterns) = self.bootstraps.get(usize::from(bootstrap))?.split_first()?;
        let Constant::MethodHandle { member, .. } = *pool.get(*handle).ok()? else { return None };
        (pool.reference(member).ok()?.owner == "java/lang/runtime/SwitchBootstraps")
            .then_some(patterns)
    }

    /// One digest over those of the `wanted` attributes that are present, if any is.
    pub fn attributes(&self, attributes: &[Attribute], wanted: &[&str]) -> Result<Option<Digest>> {
        let mut out = Digester::default();
        for name in wanted {
            if let Some(mut reader) = attribute(&self.class.pool, attributes, name) {
                self.attribute(out.add(name), name, &mut reader)?;
            }
        }
        Ok((!out.is_empty()).then(|| out.finish()))
    }

    /// Hashes one attribute by its layout (JVM specification, section 4.7).
    fn attribute(&self, out: &mut Digester, name: &str, reader: &mut ByteReader<'_>) -> Result<()> {
        match name {
            "Signature" | "ConstantValue" => self.constant(out, reader.u16()?),
            "Exceptions" => {
                hash_table(out, reader, |out, reader| self.constant(out, reader.u16()?))
            }
            "MethodParameters" => {
                for _ in 0..reader.u8()? {
                    // The name, and then the flags.
                    self.constant(out, reader.u16()?)?;
                    out.add(reader.take(2)?);
                }
                Ok(())
            }
            "Record" => hash_table(out, reader, |out, reader| {
                // A component has a name, a descriptor and attributes of its own.
                self.constant(out, reader.u16()?)?;
                self.constant(out, reader.u16()?)?;
                let own = Attribute::read_all(reader)?;
                for wanted in [VISIBLE_ANNOTATIONS, &["Signature"]] {
                    out.add(self.attributes(&own, wanted)?.unwrap_or(Digest::of("")));
                }
                Ok(())
            }),
            "AnnotationDefault" => self.element(out, reader, 0),
            _ if name.ends_with("ParameterAnnotations") => {
                for _ in 0..reader.u8()? {
                    hash_table(out, reader, |out, reader| self.annotation(out, reader, 0))?;
                }
                Ok(())
            }
            _ if name.ends_with("TypeAnnotations") => hash_table(out, reader, |out, reader| {
                out.add(type_annotation_target(reader)?);
                self.annotation(out, reader, 0)
            }),
            _ => hash_table(out, reader, |out, reader| self.annotation(out, reader, 0)),
        }
    }

    fn annotation(
        &self,
        out: &mut Digester,
        reader: &mut ByteReader<'_>,
        depth: usize,
    ) -> Result<()> {
        self.constant(out, reader.u16()?)?;
        hash_table(out, reader, |out, reader| {
            self.constant(out, reader.u16()?)?;
            self.element(out, reader, depth + 1)
        })
    }

    /// Hashes one value within an annotation.
    fn element(&self, out: &mut Digester, reader: &mut ByteReader<'_>, depth: usize) -> Result<()> {
        ensure!(depth < MAX_DEPTH, "an annotation nests too deeply");
        let tag = reader.u8()?;
        out.add([tag]);
        match tag {
            b'@' => self.annotation(out, reader, depth),
            b'[' => hash_table(out, reader, |out, reader| self.element(out, reader, depth + 1)),
            b'e' => {
                // The enum, and then the name of its constant.
                self.constant(out, reader.u16()?)?;
                self.constant(out, reader.u16()?)
            }
            _ => self.constant(out, reader.u16()?),
        }
    }
}

/// The classes in a descriptor, by the JVM's names for them. Those of the JDK's core are left out,
/// as they are neither the project's nor ever missing.
pub fn classes_in(descriptor: &str) -> impl Iterator<Item = &str> {
    let classes = descriptor.split(';').filter_map(|part| Some(part.split_once('L')?.1));
    classes.filter(|class| !class.starts_with("java/"))
}

/// Hashes each entry of a table, and then their number.
fn hash_table(
    out: &mut Digester,
    reader: &mut ByteReader<'_>,
    entry: impl Fn(&mut Digester, &mut ByteReader<'_>) -> Result<()>,
) -> Result<()> {
    let entries = reader.table(|reader| entry(out, reader))?;
    out.number(entries.len());
    Ok(())
}

/// Reads which part of a declaration is annotated (JVM specification, section 4.7.20). That names
/// no constant, so its bytes can be hashed as they are.
fn type_annotation_target<'a>(reader: &mut ByteReader<'a>) -> Result<&'a [u8]> {
    let start = reader.offset();
    let length = match reader.u8()? {
        0x13..=0x15 => 0,
        0x00 | 0x01 | 0x16 => 1,
        0x10..=0x12 | 0x17 | 0x42..=0x46 => 2,
        0x47..=0x4B => 3,
        0x40 | 0x41 => 6 * usize::from(reader.u16()?),
        kind => bail!("unknown type annotation {kind:#x}"),
    };
    reader.take(length)?;
    let steps = usize::from(reader.u8()?);
    reader.take(2 * steps)?;
    Ok(reader.since(start))
}
