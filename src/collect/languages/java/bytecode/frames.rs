//! A method's stack map, which must move along with its code. It tells the JVM's verifier the types
//! of the variables and of the stack wherever a jump arrives.

use anyhow::{Result, bail};

use super::reader::{ByteReader, put_u16};

// The extended kinds of frame. Those below `SAME` drop variables, and those above it add some.
const ONE_ON_STACK: u8 = 247;
const SAME: u8 = 251;
const FULL: u8 = 255;
// The kinds of type that have an operand.
const OBJECT: u8 = 7;
const UNINITIALISED: u8 = 8;

/// The types at one offset, as they differ from those of the frame before. A frame is always held
/// in its extended form, in which any distance from that frame fits.
#[derive(Clone)]
pub struct Frame {
    pub offset: usize,
    kind: u8,
    locals: Vec<VerificationType>,
    stack: Vec<VerificationType>,
}

/// The type of one variable, or of one value on the stack.
#[derive(Clone, Copy)]
struct VerificationType {
    tag: u8,
    /// The class of an object, or the offset of the `new` that made an uninitialised one.
    operand: Option<u16>,
}

fn read_type(reader: &mut ByteReader<'_>) -> Result<VerificationType> {
    let tag = reader.u8()?;
    let operand = matches!(tag, OBJECT | UNINITIALISED).then(|| reader.u16()).transpose()?;
    Ok(VerificationType { tag, operand })
}

/// Reads the data of a `StackMapTable` attribute.
pub fn read(data: &[u8]) -> Result<Vec<Frame>> {
    let mut next = 0;
    ByteReader::new(data).table(|reader| {
        let (kind, distance) = match reader.u8()? {
            short @ 0..64 => (SAME, short.into()),
            short @ 64..128 => (ONE_ON_STACK, (short - 64).into()),
            kind @ ONE_ON_STACK.. => (kind, reader.u16()?),
            kind => bail!("unknown stack map frame {kind}"),
        };
        let (locals, stack) = match kind {
            ONE_ON_STACK => (Vec::new(), vec![read_type(reader)?]),
            FULL => (reader.table(read_type)?, reader.table(read_type)?),
            _ => ((SAME..kind).map(|_| read_type(reader)).collect::<Result<_>>()?, Vec::new()),
        };
        let offset = next + usize::from(distance);
        next = offset + 1;
        Ok(Frame { offset, kind, locals, stack })
    })
}

impl Frame {
    /// The same state at each of `offsets`. Only the first may add or drop locals.
    pub fn repeated(&self, offsets: impl Iterator<Item = usize>) -> impl Iterator<Item = Self> {
        offsets.enumerate().map(|(index, offset)| {
            if index == 0 || matches!(self.kind, ONE_ON_STACK | FULL) {
                Self { offset, ..self.clone() }
            } else {
                Self { offset, kind: SAME, locals: Vec::new(), stack: Vec::new() }
            }
        })
    }
}

/// Writes the data of a `StackMapTable` attribute. `moved` gives the new offset of a `new`
/// instruction, by which an uninitialised object is known.
pub fn write(frames: &[Frame], moved: impl Fn(u16) -> u16) -> Vec<u8> {
    let mut out = Vec::new();
    put_u16(&mut out, frames.len() as u16);
    let mut next = 0;
    for frame in frames {
        out.push(frame.kind);
        put_u16(&mut out, (frame.offset - next) as u16);
        next = frame.offset + 1;
        for types in [&frame.locals, &frame.stack] {
            if frame.kind == FULL {
                put_u16(&mut out, types.len() as u16);
            }
            for VerificationType { tag, operand } in types {
                out.push(*tag);
                if let Some(operand) = *operand {
                    put_u16(&mut out, if *tag == UNINITIALISED { moved(operand) } else { operand });
                }
            }
        }
    }
    out
}
