//! An attribute of a class, of a member or of its code, as its name and its bytes.

use super::pool::Pool;
use super::reader::{ByteReader, put_u16};
use anyhow::Result;

/// Named data that is attached to a class, a member or a method's code.
#[derive(Debug, Clone)]
pub struct Attribute {
    pub name: u16,
    pub data: Vec<u8>,
}

impl Attribute {
    pub fn is(&self, pool: &Pool, name: &str) -> bool {
        pool.bytes(self.name).is_ok_and(|bytes| bytes == name.as_bytes())
    }

    pub fn read_all(reader: &mut ByteReader<'_>) -> Result<Vec<Self>> {
        reader.table(|reader| {
            let name = reader.u16()?;
            let length = usize::try_from(reader.i32()?)?;
            Ok(Self { name, data: reader.take(length)?.to_vec() })
        })
    }

    pub(super) fn write_all(out: &mut Vec<u8>, attributes: &[Self]) {
        put_u16(out, attributes.len() as u16);
        for attribute in attributes {
            put_u16(out, attribute.name);
            out.extend((attribute.data.len() as u32).to_be_bytes());
            out.extend(&attribute.data);
        }
    }
}
