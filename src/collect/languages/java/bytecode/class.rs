//! The outline of a class file (JVM specification, chapter 4).

use super::attribute::Attribute;
use std::borrow::Cow;

use anyhow::{Context, Result, ensure};

use super::code::Code;
use super::op;
use super::pool::{Pool, Reference};
use super::reader::{ByteReader, put_rows, put_u16, put_u16s};

/// The access flags of classes and members.
pub mod access {
    pub const PUBLIC: u16 = 0x0001;
    pub const PRIVATE: u16 = 0x0002;
    pub const PROTECTED: u16 = 0x0004;
    pub const STATIC: u16 = 0x0008;
    pub const FINAL: u16 = 0x0010;
    pub const INTERFACE: u16 = 0x0200;
    pub const ABSTRACT: u16 = 0x0400;
    pub const SYNTHETIC: u16 = 0x1000;
}

const MAGIC: [u8; 4] = [0xCA, 0xFE, 0xBA, 0xBE];

/// A parsed class file. Its attributes stay as bytes until they are asked for, so it can be written
/// back unchanged.
#[derive(Debug, Clone)]
pub struct ClassFile {
    /// The minor version, then the major one.
    pub version: [u16; 2],
    pub pool: Pool,
    pub access: u16,
    this: u16,
    superclass: u16,
    interfaces: Vec<[u16; 1]>,
    pub fields: Vec<MemberInfo>,
    pub methods: Vec<MemberInfo>,
    pub attributes: Vec<Attribute>,
}

/// A field or a method of a class file.
#[derive(Debug, Clone)]
pub struct MemberInfo {
    pub access: u16,
    pub name: u16,
    pub descriptor: u16,
    pub attributes: Vec<Attribute>,
}

/// A reader over the attribute of that name.
pub fn attribute<'a>(
    pool: &Pool,
    attributes: &'a [Attribute],
    name: &str,
) -> Option<ByteReader<'a>> {
    let found = attributes.iter().find(|attribute| attribute.is(pool, name));
    found.map(|attribute| ByteReader::new(&attribute.data))
}

impl MemberInfo {
    pub fn has(&self, flag: u16) -> bool {
        self.access & flag != 0
    }

    pub fn code(&self, pool: &Pool) -> Result<Option<Code>> {
        attribute(pool, &self.attributes, "Code").map(Code::read).transpose()
    }

    pub fn set_code(&mut self, pool: &Pool, code: &Code) {
        for attribute in &mut self.attributes {
            if attribute.is(pool, "Code") {
                attribute.data = code.to_bytes();
            }
        }
    }
}

impl ClassFile {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let reader = &mut ByteReader::new(bytes);
        ensure!(reader.take(4)? == MAGIC, "not a class file");
        let member = |reader: &mut ByteReader<'_>| {
            Ok(MemberInfo {
                access: reader.u16()?,
                name: reader.u16()?,
                descriptor: reader.u16()?,
                attributes: Attribute::read_all(reader)?,
            })
        };
        Ok(Self {
            version: [reader.u16()?, reader.u16()?],
            pool: Pool::read(reader)?,
            access: reader.u16()?,
            this: reader.u16()?,
            superclass: reader.u16()?,
            interfaces: reader.rows()?,
            fields: reader.table(member)?,
            methods: reader.table(member)?,
            attributes: Attribute::read_all(reader)?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        put_u16s(&mut out, &self.version);
        self.pool.write(&mut out);
        put_u16s(&mut out, &[self.access, self.this, self.superclass]);
        put_rows(&mut out, &self.interfaces);
        for members in [&self.fields, &self.methods] {
            put_u16(&mut out, members.len() as u16);
            for member in members {
                put_u16s(&mut out, &[member.access, member.name, member.descriptor]);
                Attribute::write_all(&mut out, &member.attributes);
            }
        }
        Attribute::write_all(&mut out, &self.attributes);
        out
    }

    pub fn name(&self) -> Result<Cow<'_, str>> {
        self.pool.class_name(self.this)
    }

    pub fn has(&self, flag: u16) -> bool {
        self.access & flag != 0
    }

    /// The superclass, then the interfaces. An interface inherits nothing from `Object`.
    pub fn supertypes(&self) -> Result<Vec<Cow<'_, str>>> {
        let has_superclass = self.superclass != 0 && !self.has(access::INTERFACE);
        let superclass = has_superclass.then_some(self.superclass);
        let all = superclass.into_iter().chain(self.interfaces.iter().flatten().copied());
        all.map(|index| self.pool.class_name(index)).collect()
    }

    pub fn attribute(&self, name: &str) -> Option<ByteReader<'_>> {
        attribute(&self.pool, &self.attributes, name)
    }

    pub fn reference_to(&self, member: &MemberInfo) -> Result<Reference> {
        Ok(Reference {
            owner: self.name()?.into(),
            name: self.pool.text(member.name)?.into(),
            descriptor: self.pool.text(member.descriptor)?.into(),
        })
    }

    /// Replaces some calls by calls to static methods, and returns whether there were any. Given
    /// the method that is called, `instead` returns the class, name and descriptor of its
    /// replacement. Both instructions have three bytes, so no code moves.
    pub fn redirect_calls(
        &mut self,
        instead: impl Fn(&Reference) -> Option<(&'static str, &'static str, &'static str)>,
    ) -> Result<bool> {
        let mut has_changed = false;
        for method in &mut self.methods {
            let Some(mut code) = method.code(&self.pool)? else { continue };
            let calls = code
                .instructions()?
                .into_iter()
                .filter(|call| matches!(call.opcode, op::INVOKEVIRTUAL | op::INVOKESTATIC));
            let calls: Vec<(usize, u16)> =
                calls.filter_map(|call| Some((call.offset, call.constant()?.0))).collect();
            for (offset, called) in calls {
                if let Some((owner, name, descriptor)) = instead(&self.pool.reference(called)?) {
                    let target = self
                        .pool
                        .add_member(owner, name, descriptor)
                        .context("its constant pool is full")?;
                    let [high, low] = target.to_be_bytes();
                    code.bytes[offset..offset + 3].copy_from_slice(&[op::INVOKESTATIC, high, low]);
                    method.set_code(&self.pool, &code);
                    has_changed = true;
                }
            }
        }
        Ok(has_changed)
    }

    /// For each bootstrap method, the constants of its handle and of its arguments.
    pub fn bootstrap_methods(&self) -> Result<Vec<Vec<u16>>> {
        let Some(mut reader) = self.attribute("BootstrapMethods") else {
            return Ok(Vec::new());
        };
        reader.table(|reader| Ok([vec![reader.u16()?], reader.table(ByteReader::u16)?].concat()))
    }
}
