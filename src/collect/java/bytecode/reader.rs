//! Big-endian reading that fails on short input.

use anyhow::{Context, Result};

pub struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn is_done(&self) -> bool {
        self.offset == self.bytes.len()
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let taken =
            self.bytes[self.offset..].get(..count).context("the class file is cut short")?;
        self.offset += count;
        Ok(taken)
    }

    /// What was read from `start` on.
    pub fn since(&self, start: usize) -> &'a [u8] {
        &self.bytes[start..self.offset]
    }

    pub fn u8(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn u16(&mut self) -> Result<u16> {
        Ok(u16::from_be_bytes(self.take(2)?.try_into()?))
    }

    pub fn i32(&mut self) -> Result<i32> {
        Ok(i32::from_be_bytes(self.take(4)?.try_into()?))
    }

    /// A table that starts with a two-byte count.
    pub fn table<T>(&mut self, mut entry: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.u16()?).map(|_| entry(self)).collect()
    }

    /// A table whose entries are `N` two-byte numbers.
    pub fn rows<const N: usize>(&mut self) -> Result<Vec<[u16; N]>> {
        self.table(|reader| {
            let mut row = [0; N];
            for number in &mut row {
                *number = reader.u16()?;
            }
            Ok(row)
        })
    }
}

pub fn put_u16(out: &mut Vec<u8>, number: u16) {
    out.extend(number.to_be_bytes());
}

pub fn put_rows<const N: usize>(out: &mut Vec<u8>, rows: &[[u16; N]]) {
    put_u16(out, rows.len() as u16);
    rows.iter().flatten().for_each(|number| put_u16(out, *number));
}
