//! What the program leaves out of a class, for the few tests that look at it.

use anyhow::Result;

use super::ProjectClass;
use crate::collect::languages::java::bytecode::{ClassFile, attribute};
use crate::study::{Digest, Digester};

impl ProjectClass {
    /// The name under which the unit has the method that a stack trace names so.
    pub fn stable_name_of<'c>(&'c self, method: &'c str) -> &'c str {
        self.analysed.lambdas.get(method).map_or(method, |name| name)
    }

    /// A digest of what a stack trace, or the message of a `NullPointerException`, can show of the
    /// methods with that stable name. For no name, it covers only the name of the class.
    pub fn debug_data(&self, member: &str) -> Result<Digest> {
        let mut digester = Digester::default();
        digester.add(&self.internal_name);
        if member.is_empty() {
            return Ok(digester.finish());
        }
        digester.add(self.analysed.source_file.as_deref().unwrap_or_default());
        let class = ClassFile::parse(&self.bytes)?;
        for method in &class.methods {
            let name = class.pool.text(method.name)?;
            if self.stable_name_of(&name) != member {
                continue;
            }
            let Some(code) = method.code(&class.pool)? else { continue };
            let instructions = code.instructions()?;
            digester.add(&*name);
            for [offset, line] in code.line_numbers(&class.pool)? {
                let index = instructions.partition_point(|it| it.offset < offset.into());
                digester.number(index).number(line.into());
            }
            if let Some(mut table) = attribute(&class.pool, &code.attributes, "LocalVariableTable")
            {
                for [_start, _length, name, _type, slot] in table.rows()? {
                    digester.add(class.pool.bytes(name)?).number(slot.into());
                }
            }
        }
        Ok(digester.finish())
    }
}
