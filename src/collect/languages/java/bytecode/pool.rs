//! The constant pool.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use super::reader::{ByteReader, put_u16, put_u16s};

/// An entry of the constant pool. Kinds with the same layout share a variant, and `tag` tells them
/// apart.
#[derive(Debug, Clone, PartialEq)]
pub enum Constant {
    /// Index 0, and the second slot of a long or a double.
    Gap,
    Utf8(Vec<u8>),
    Number {
        tag: u8,
        bytes: Vec<u8>,
    },
    Class(u16),
    MethodType(u16),
    /// A string, a module or a package.
    Text {
        tag: u8,
        text: u16,
    },
    /// A field or a method.
    Member {
        tag: u8,
        class: u16,
        name_and_type: u16,
    },
    NameAndType {
        name: u16,
        descriptor: u16,
    },
    MethodHandle {
        kind: u8,
        member: u16,
    },
    Dynamic {
        tag: u8,
        bootstrap: u16,
        name_and_type: u16,
    },
}

// The tags of the kinds of constant.
const UTF8: u8 = 1;
const INTEGER: u8 = 3;
const FLOAT: u8 = 4;
const LONG: u8 = 5;
const DOUBLE: u8 = 6;
const CLASS: u8 = 7;
const STRING: u8 = 8;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;
const NAME_AND_TYPE: u8 = 12;
const METHOD_HANDLE: u8 = 15;
const METHOD_TYPE: u8 = 16;
const DYNAMIC: u8 = 17;
const INVOKE_DYNAMIC: u8 = 18;
const MODULE: u8 = 19;
const PACKAGE: u8 = 20;

/// A field or method as an instruction names it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Reference {
    pub owner: String,
    pub name: String,
    pub descriptor: String,
}

/// The constants of a class file, which its other parts name by index.
#[derive(Debug, Clone)]
pub struct Pool(Vec<Constant>);

impl Pool {
    pub fn read(reader: &mut ByteReader<'_>) -> Result<Self> {
        let count = usize::from(reader.u16()?);
        let mut constants = vec![Constant::Gap];
        while constants.len() < count {
            let tag = reader.u8()?;
            constants.push(match tag {
                UTF8 => {
                    let length = reader.u16()?;
                    Constant::Utf8(reader.take(length.into())?.to_vec())
                }
                INTEGER | FLOAT => Constant::Number { tag, bytes: reader.take(4)?.to_vec() },
                LONG | DOUBLE => Constant::Number { tag, bytes: reader.take(8)?.to_vec() },
                CLASS => Constant::Class(reader.u16()?),
                METHOD_TYPE => Constant::MethodType(reader.u16()?),
                STRING | MODULE | PACKAGE => Constant::Text { tag, text: reader.u16()? },
                FIELD | METHOD | INTERFACE_METHOD => {
                    Constant::Member { tag, class: reader.u16()?, name_and_type: reader.u16()? }
                }
                NAME_AND_TYPE => {
                    Constant::NameAndType { name: reader.u16()?, descriptor: reader.u16()? }
                }
                METHOD_HANDLE => {
                    Constant::MethodHandle { kind: reader.u8()?, member: reader.u16()? }
                }
                DYNAMIC | INVOKE_DYNAMIC => Constant::Dynamic {
                    tag,
                    bootstrap: reader.u16()?,
                    name_and_type: reader.u16()?,
                },
                _ => bail!("unknown constant of kind {tag}"),
            });
            if matches!(tag, LONG | DOUBLE) {
                constants.push(Constant::Gap);
            }
        }
        Ok(Self(constants))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        put_u16(out, self.0.len() as u16);
        for constant in &self.0 {
            let mut put = |head: &[u8], numbers: &[u16], tail: &[u8]| {
                out.extend(head);
                put_u16s(out, numbers);
                out.extend(tail);
            };
            match *constant {
                Constant::Gap => {}
                Constant::Utf8(ref bytes) => put(&[UTF8], &[bytes.len() as u16], bytes),
                Constant::Number { tag, ref bytes } => put(&[tag], &[], bytes),
                Constant::Class(name) => put(&[CLASS], &[name], &[]),
                Constant::MethodType(descriptor) => put(&[METHOD_TYPE], &[descriptor], &[]),
                Constant::Text { tag, text } => put(&[tag], &[text], &[]),
                Constant::Member { tag, class: first, name_and_type }
                | Constant::Dynamic { tag, bootstrap: first, name_and_type } => {
                    put(&[tag], &[first, name_and_type], &[]);
                }
                Constant::NameAndType { name, descriptor } => {
                    put(&[NAME_AND_TYPE], &[name, descriptor], &[])
                }
                Constant::MethodHandle { kind, member } => {
                    put(&[METHOD_HANDLE, kind], &[member], &[])
                }
            }
        }
    }

    pub fn get(&self, index: u16) -> Result<&Constant> {
        self.0.get(usize::from(index)).with_context(|| format!("no constant {index}"))
    }

    /// The exact bytes of a text. A string literal may hold what no Rust string can.
    pub fn bytes(&self, index: u16) -> Result<&[u8]> {
        match self.get(index)? {
            Constant::Utf8(bytes) => Ok(bytes),
            _ => bail!("constant {index} is not text"),
        }
    }

    pub fn text(&self, index: u16) -> Result<Cow<'_, str>> {
        Ok(String::from_utf8_lossy(self.bytes(index)?))
    }

    /// The bytes of a string literal, if the constant is one.
    pub fn string(&self, index: u16) -> Option<&[u8]> {
        match *self.get(index).ok()? {
            Constant::Text { tag: STRING, text } => self.bytes(text).ok(),
            _ => None,
        }
    }

    /// The name of a class in the JVM's own form, such as `java/lang/String`.
    pub fn class_name(&self, index: u16) -> Result<Cow<'_, str>> {
        match self.get(index)? {
            Constant::Class(name) => self.text(*name),
            _ => bail!("constant {index} is not a class"),
        }
    }

    pub fn name_and_type(&self, index: u16) -> Result<(Cow<'_, str>, Cow<'_, str>)> {
        match *self.get(index)? {
            Constant::NameAndType { name, descriptor } => {
                Ok((self.text(name)?, self.text(descriptor)?))
            }
            _ => bail!("constant {index} is not a name and type"),
        }
    }

    pub fn reference(&self, index: u16) -> Result<Reference> {
        let Constant::Member { class, name_and_type, .. } = *self.get(index)? else {
            bail!("constant {index} is not a field or method");
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        let owner = self.class_name(class)?.into();
        Ok(Reference { owner, name: name.into(), descriptor: descriptor.into() })
    }

    /// Lets `edit` change each text in place.
    pub fn edit_texts(&mut self, edit: impl Fn(&mut Vec<u8>)) {
        for constant in &mut self.0 {
            if let Constant::Utf8(bytes) = constant {
                edit(bytes);
            }
        }
    }

    pub fn has_text(&self, text: &str) -> bool {
        self.0
            .iter()
            .any(|constant| matches!(constant, Constant::Utf8(bytes) if bytes == text.as_bytes()))
    }

    /// The name of every class that has a constant.
    pub fn class_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.0.len() as u16).filter_map(|index| self.class_name(index).ok())
    }

    /// The classes outside the JDK's core that have a constant, or stand in a descriptor, a generic
    /// signature or an annotation. Each of those spells a class as `La/B;` or `La/B<…>;`.
    pub fn mentioned_classes(&self) -> Vec<String> {
        let mut names: BTreeSet<String> = self.class_names().map(String::from).collect();
        for text in (0..self.0.len() as u16).filter_map(|index| self.text(index).ok()) {
            let ended =
                text.split_inclusive([';', '<']).filter_map(|it| it.strip_suffix([';', '<']));
            // A type parameter's name, which may hold an `L` too, ends in a colon.
            let types = ended.filter_map(|part| part.rsplit(':').next()?.split_once('L'));
            names.extend(types.map(|(_, class)| class.to_owned()));
        }
        names
            .into_iter()
            .filter(|name| !name.starts_with("java/") && !name.starts_with('['))
            .collect()
    }

    /// Appends a constant and returns its index, or `None` if the pool is full.
    fn add(&mut self, constant: Constant) -> Option<u16> {
        let index = u16::try_from(self.0.len()).ok().filter(|index| *index < u16::MAX)?;
        self.0.push(constant);
        Some(index)
    }

    pub fn add_integer(&mut self, value: u32) -> Option<u16> {
        self.add(Constant::Number { tag: INTEGER, bytes: value.to_be_bytes().to_vec() })
    }

    /// Appends a reference to a field or method. Returns its index, or `None` if the pool is full.
    pub fn add_member(&mut self, owner: &str, name: &str, descriptor: &str) -> Option<u16> {
        let tag = if descriptor.starts_with('(') { METHOD } else { FIELD };
        let [owner, name, descriptor] =
            [owner, name, descriptor].map(|text| self.add(Constant::Utf8(text.into())));
        let class = self.add(Constant::Class(owner?))?;
        let name_and_type =
            self.add(Constant::NameAndType { name: name?, descriptor: descriptor? })?;
        self.add(Constant::Member { tag, class, name_and_type })
    }

    /// Runs `attempt`. If that returns `None`, the constants that it added are removed again.
    pub fn attempt<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let length = self.0.len();
        let result = attempt(self);
        if result.is_none() {
            self.0.truncate(length);
        }
        result
    }
}
