//! A method's code and its instructions.

use anyhow::{Result, bail, ensure};

use super::class::Attribute;
use super::pool::Pool;
use super::reader::{Reader, put_rows, put_u16};

pub mod op {
    pub const ACONST_NULL: u8 = 0x01;
    pub const ICONST_1: u8 = 0x04;
    pub const SIPUSH: u8 = 0x11;
    pub const LDC: u8 = 0x12;
    pub const LDC_W: u8 = 0x13;
    pub const LDC2_W: u8 = 0x14;
    pub const ALOAD: u8 = 0x19;
    pub const ASTORE: u8 = 0x3A;
    pub const BASTORE: u8 = 0x54;
    pub const GOTO: u8 = 0xA7;
    pub const JSR: u8 = 0xA8;
    pub const RET: u8 = 0xA9;
    pub const TABLESWITCH: u8 = 0xAA;
    pub const LOOKUPSWITCH: u8 = 0xAB;
    pub const GETSTATIC: u8 = 0xB2;
    pub const INVOKEVIRTUAL: u8 = 0xB6;
    pub const INVOKESTATIC: u8 = 0xB8;
    pub const INVOKEDYNAMIC: u8 = 0xBA;
    pub const NEW: u8 = 0xBB;
    pub const ATHROW: u8 = 0xBF;
    pub const WIDE: u8 = 0xC4;
    pub const IFNULL: u8 = 0xC6;
    pub const GOTO_W: u8 = 0xC8;
    pub const JSR_W: u8 = 0xC9;
}

#[derive(Debug, Clone)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: Vec<u8>,
    /// Start, end, handler and caught class, in the order in which they are tried.
    pub handlers: Vec<[u16; 4]>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub struct Instruction<'a> {
    pub offset: usize,
    pub opcode: u8,
    pub operands: &'a [u8],
    pub flow: Flow,
}

/// Where control goes after an instruction. Targets are offsets in the code.
#[derive(Debug, PartialEq)]
pub enum Flow {
    Next,
    Goto(usize),
    Branch(usize),
    /// `jsr`, which only class files from before Java 7 may hold.
    Subroutine(usize),
    Switch {
        cases: Vec<(i32, usize)>,
        default: usize,
    },
    Leave,
}

impl Instruction<'_> {
    /// The constant that it names, and its remaining operands.
    pub fn constant(&self) -> Option<(u16, &[u8])> {
        match (self.opcode, self.operands) {
            (op::LDC, [index]) => Some((u16::from(*index), &[])),
            (
                op::LDC_W | op::LDC2_W | op::GETSTATIC..=op::NEW | 0xBD | 0xC0 | 0xC1 | 0xC5,
                [high, low, rest @ ..],
            ) => Some((u16::from_be_bytes([*high, *low]), rest)),
            _ => None,
        }
    }

    /// The same for all loads or stores of one type, whichever variable they name.
    pub fn plain_opcode(&self) -> u8 {
        match self.opcode {
            0x1A..=0x2D => 0x15 + (self.opcode - 0x1A) / 4,
            0x3B..=0x4E => 0x36 + (self.opcode - 0x3B) / 4,
            opcode => opcode,
        }
    }

    /// The variable that it loads or stores.
    pub fn variable(&self) -> Option<u8> {
        match self.opcode {
            0x15..=0x19 | 0x36..=op::ASTORE => self.operands.first().copied(),
            0x1A..=0x2D => Some((self.opcode - 0x1A) % 4),
            0x3B..=0x4E => Some((self.opcode - 0x3B) % 4),
            _ => None,
        }
    }

    /// Whether it has an effect of its own: a store, a pop, an increment, a call or a monitor.
    pub fn ends_statement(&self) -> bool {
        matches!(self.opcode, 0x36..=0x58 | 0x84 | 0xB3 | 0xB5..=0xBA | 0xC2 | 0xC3)
    }
}

impl Code {
    pub(super) fn read(mut reader: Reader<'_>) -> Result<Self> {
        let (max_stack, max_locals) = (reader.u16()?, reader.u16()?);
        let length = usize::try_from(reader.i32()?)?;
        let bytes = reader.take(length)?.to_vec();
        let handlers = reader.rows()?;
        Ok(Self {
            max_stack,
            max_locals,
            bytes,
            handlers,
            attributes: Attribute::read_all(&mut reader)?,
        })
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        put_u16(&mut out, self.max_stack);
        put_u16(&mut out, self.max_locals);
        out.extend((self.bytes.len() as u32).to_be_bytes());
        out.extend(&self.bytes);
        put_rows(&mut out, &self.handlers);
        Attribute::write_all(&mut out, &self.attributes);
        out
    }

    pub fn instructions(&self) -> Result<Vec<Instruction<'_>>> {
        let mut reader = Reader::new(&self.bytes);
        let mut instructions = Vec::new();
        while !reader.is_done() {
            let offset = reader.offset();
            let opcode = reader.u8()?;
            let flow = read_operands(&mut reader, opcode, offset)?;
            instructions.push(Instruction {
                offset,
                opcode,
                operands: reader.since(offset + 1),
                flow,
            });
        }
        ensure!(!instructions.is_empty(), "a method has no instructions");
        Ok(instructions)
    }

    /// Pairs of an offset and the source line that starts there, by offset.
    pub fn line_numbers(&self, pool: &Pool) -> Result<Vec<[u16; 2]>> {
        let mut lines = Vec::new();
        for table in self.attributes.iter().filter(|table| table.is(pool, "LineNumberTable")) {
            lines.extend(Reader::new(&table.data).rows::<2>()?);
        }
        lines.sort_by_key(|[offset, _]| *offset);
        Ok(lines)
    }
}

fn read_operands(reader: &mut Reader<'_>, opcode: u8, offset: usize) -> Result<Flow> {
    // A target outside the code matches no instruction, which the graph reports.
    let target = |distance: i32| offset.wrapping_add_signed(distance as isize);
    let near =
        |reader: &mut Reader<'_>| Ok::<_, anyhow::Error>(target((reader.u16()? as i16).into()));
    let skip = |reader: &mut Reader<'_>, count: usize| reader.take(count).map(|_| Flow::Next);
    Ok(match opcode {
        0x99..=0xA6 | 0xC6 | 0xC7 => Flow::Branch(near(reader)?),
        op::GOTO => Flow::Goto(near(reader)?),
        op::GOTO_W => Flow::Goto(target(reader.i32()?)),
        op::JSR => Flow::Subroutine(near(reader)?),
        op::JSR_W => Flow::Subroutine(target(reader.i32()?)),
        op::RET => skip(reader, 1).and(Ok(Flow::Leave))?,
        0xAC..=0xB1 | 0xBF => Flow::Leave,
        op::TABLESWITCH | op::LOOKUPSWITCH => {
            reader.take(3 - offset % 4)?;
            let default = target(reader.i32()?);
            let cases: Result<_> = if opcode == op::TABLESWITCH {
                (reader.i32()?..=reader.i32()?)
                    .map(|key| Ok((key, target(reader.i32()?))))
                    .collect()
            } else {
                (0..reader.i32()?).map(|_| Ok((reader.i32()?, target(reader.i32()?)))).collect()
            };
            Flow::Switch { cases: cases?, default }
        }
        op::WIDE => match reader.u8()? {
            0x84 => skip(reader, 4)?,
            op::RET => skip(reader, 2).and(Ok(Flow::Leave))?,
            _ => skip(reader, 2)?,
        },
        0x10 | op::LDC | 0x15..=0x19 | 0x36..=0x3A | 0xBC => skip(reader, 1)?,
        0x11 | 0x13 | 0x14 | 0x84 | 0xB2..=0xB8 | op::NEW | 0xBD | 0xC0 | 0xC1 => skip(reader, 2)?,
        0xC5 => skip(reader, 3)?,
        0xB9 | op::INVOKEDYNAMIC => skip(reader, 4)?,
        0xCA.. => bail!("unknown instruction {opcode:#x}"),
        _ => Flow::Next,
    })
}
