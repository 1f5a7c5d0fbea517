//! A method's code and its instructions.

use anyhow::{Result, bail, ensure};

use super::attribute::Attribute;
use super::op;
use super::pool::{Pool, Reference};
use super::reader::{ByteReader, put_rows, put_u16};

/// The `Code` attribute of a method.
#[derive(Debug, Clone)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: Vec<u8>,
    /// The handlers, in the order in which they are tried.
    pub handlers: Vec<ExceptionHandler>,
    pub attributes: Vec<Attribute>,
}

/// A row of a method's exception table. It guards the code from the offset `start` up to `end`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ExceptionHandler {
    pub start: u16,
    pub end: u16,
    /// The offset at which a caught exception enters.
    pub target: u16,
    /// The class that it catches, or 0 if it catches everything, as a `finally` does.
    pub catches: u16,
}

/// One decoded instruction.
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
    /// It returns or throws, or ends a subroutine.
    Leave,
}

impl Instruction<'_> {
    /// The constant that it names, and its remaining operands.
    pub fn constant(&self) -> Option<(u16, &[u8])> {
        match (self.opcode, self.operands) {
            (op::LDC, [index]) => Some((u16::from(*index), &[])),
            (
                op::LDC_W
                | op::LDC2_W
                | op::GETSTATIC..=op::NEW
                | op::ANEWARRAY
                | op::CHECKCAST
                | op::INSTANCEOF
                | op::MULTIANEWARRAY,
                [high, low, rest @ ..],
            ) => Some((u16::from_be_bytes([*high, *low]), rest)),
            _ => None,
        }
    }

    /// The opcode in a form that is the same for all loads, or all stores, of one type. The JVM
    /// has four short opcodes for each type, which name the variables 0 to 3 without an operand.
    pub fn plain_opcode(&self) -> u8 {
        match self.opcode {
            op::ILOAD_0..=op::ALOAD_3 => op::ILOAD + (self.opcode - op::ILOAD_0) / 4,
            op::ISTORE_0..=op::ASTORE_3 => op::ISTORE + (self.opcode - op::ISTORE_0) / 4,
            op::WIDE => self.operands[0],
            opcode => opcode,
        }
    }

    /// The slot of the variable that it loads, stores or increments.
    pub fn variable(&self) -> Option<u16> {
        match (self.opcode, self.operands) {
            (op::ILOAD..=op::ALOAD | op::ISTORE..=op::ASTORE | op::IINC, [slot, ..]) => {
                Some((*slot).into())
            }
            (op::ILOAD_0..=op::ALOAD_3, _) => Some(((self.opcode - op::ILOAD_0) % 4).into()),
            (op::ISTORE_0..=op::ASTORE_3, _) => Some(((self.opcode - op::ISTORE_0) % 4).into()),
            (op::WIDE, [_, high, low, ..]) => Some(u16::from_be_bytes([*high, *low])),
            _ => None,
        }
    }

    /// The small number that it puts on the stack, if it is such an instruction.
    pub fn integer(&self) -> Option<i32> {
        match (self.opcode, self.operands) {
            (op::ICONST_M1..=op::ICONST_5, _) => Some(i32::from(self.opcode - op::ICONST_M1) - 1),
            (op::BIPUSH, [byte]) => Some(i8::from_be_bytes([*byte]).into()),
            (op::SIPUSH, [high, low]) => Some(i16::from_be_bytes([*high, *low]).into()),
            _ => None,
        }
    }

    /// The field or method that it uses.
    pub fn reference(&self, pool: &Pool) -> Option<Reference> {
        pool.reference(self.constant()?.0).ok()
    }

    /// The offset of what follows it.
    pub fn end(&self) -> usize {
        self.offset + 1 + self.operands.len()
    }

    /// Whether it has an effect of its own: a store, a pop, an increment, a call or a monitor.
    pub fn ends_statement(&self) -> bool {
        matches!(
            self.plain_opcode(),
            op::ISTORE..=op::POP2 | op::IINC | op::PUTSTATIC | op::PUTFIELD..=op::INVOKEDYNAMIC | op::MONITORENTER | op::MONITOREXIT
        )
    }
}

impl Code {
    pub(super) fn read(mut reader: ByteReader<'_>) -> Result<Self> {
        let (max_stack, max_locals) = (reader.u16()?, reader.u16()?);
        let length = usize::try_from(reader.i32()?)?;
        let bytes = reader.take(length)?.to_vec();
        let mut handlers = Vec::new();
        for [start, end, target, catches] in reader.rows()? {
            handlers.push(ExceptionHandler { start, end, target, catches });
        }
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
        let rows = self.handlers.iter().map(|it| [it.start, it.end, it.target, it.catches]);
        put_rows(&mut out, &rows.collect::<Vec<_>>());
        Attribute::write_all(&mut out, &self.attributes);
        out
    }

    pub fn instructions(&self) -> Result<Vec<Instruction<'_>>> {
        let mut reader = ByteReader::new(&self.bytes);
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

    /// Pairs of an offset and the source line that starts there, sorted by offset.
    pub fn line_numbers(&self, pool: &Pool) -> Result<Vec<[u16; 2]>> {
        let mut lines = Vec::new();
        for table in self.attributes.iter().filter(|table| table.is(pool, "LineNumberTable")) {
            lines.extend(ByteReader::new(&table.data).rows::<2>()?);
        }
        lines.sort_by_key(|[offset, _]| *offset);
        Ok(lines)
    }
}

/// Reads past the operands of the instruction at `offset`, and returns where control goes after it.
fn read_operands(reader: &mut ByteReader<'_>, opcode: u8, offset: usize) -> Result<Flow> {
    // A target outside the code matches no instruction, which the graph reports.
    let target = |distance: i32| offset.wrapping_add_signed(distance as isize);
    let near =
        |reader: &mut ByteReader<'_>| Ok::<_, anyhow::Error>(target((reader.u16()? as i16).into()));
    let skip = |reader: &mut ByteReader<'_>, count: usize| reader.take(count).map(|_| Flow::Next);
    Ok(match opcode {
        op::IFEQ..=op::IF_ACMPNE | op::IFNULL | op::IFNONNULL => Flow::Branch(near(reader)?),
        op::GOTO => Flow::Goto(near(reader)?),
        op::GOTO_W => Flow::Goto(target(reader.i32()?)),
        op::JSR => Flow::Subroutine(near(reader)?),
        op::JSR_W => Flow::Subroutine(target(reader.i32()?)),
        op::RET => skip(reader, 1).and(Ok(Flow::Leave))?,
        op::IRETURN..=op::RETURN | op::ATHROW => Flow::Leave,
        op::TABLESWITCH | op::LOOKUPSWITCH => {
            // The table starts at a multiple of four.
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
            op::IINC => skip(reader, 4)?,
            op::RET => skip(reader, 2).and(Ok(Flow::Leave))?,
            _ => skip(reader, 2)?,
        },
        op::BIPUSH | op::LDC | op::ILOAD..=op::ALOAD | op::ISTORE..=op::ASTORE | op::NEWARRAY => {
            skip(reader, 1)?
        }
        op::SIPUSH
        | op::LDC_W
        | op::LDC2_W
        | op::IINC
        | op::GETSTATIC..=op::INVOKESTATIC
        | op::NEW
        | op::ANEWARRAY
        | op::CHECKCAST
        | op::INSTANCEOF => skip(reader, 2)?,
        op::MULTIANEWARRAY => skip(reader, 3)?,
        op::INVOKEINTERFACE | op::INVOKEDYNAMIC => skip(reader, 4)?,
        op::BREAKPOINT.. => bail!("unknown instruction {opcode:#x}"),
        _ => Flow::Next,
    })
}
