//! Reads and writes the big-endian numbers and the tables of which class files are made.

use anyhow::{Context, Result};

/// A position in some bytes. Reading past their end is an error, never a panic.
pub struct ByteReader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> ByteReader<'a> {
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

    /// The bytes that have been read from the offset `start` on.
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

    /// Reads a table that starts with a two-byte count of its entries.
    pub fn table<T>(&mut self, mut entry: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.u16()?).map(|_| entry(self)).collect()
    }

    /// Reads a table of annotations, and returns the constant that names the type of each. Their
    /// values are skipped without recursion, as a damaged file may nest them to any depth.
    pub fn annotation_types(&mut self) -> Result<Vec<u16>> {
        self.table(|reader| {
            let kind = reader.u16()?;
            // For each open list, how many values are left and whether each has a name.
            let mut open = vec![(reader.u16()?, true)];
            while let Some((left, is_named)) = open.pop() {
                let Some(left) = left.checked_sub(1) else { continue };
                open.push((left, is_named));
                if is_named {
                    reader.take(2)?;
                }
                // Every value starts with a tag and a number. These three kinds have more.
                match (reader.u8()?, reader.u16()?) {
                    (b'@', _) => open.push((reader.u16()?, true)),
                    (b'[', count) => open.push((count, false)),
                    (b'e', _) => {
                        reader.take(2)?;
                    }
                    _ => {}
                }
            }
            Ok(kind)
        })
    }

    /// Reads a table whose entries are `N` two-byte numbers.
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

pub fn put_u16s(out: &mut Vec<u8>, numbers: &[u16]) {
    for number in numbers {
        put_u16(out, *number);
    }
}

/// Writes what [`ByteReader::rows`] reads.
pub fn put_rows<const N: usize>(out: &mut Vec<u8>, rows: &[[u16; N]]) {
    put_u16(out, rows.len() as u16);
    put_u16s(out, rows.as_flattened());
}
