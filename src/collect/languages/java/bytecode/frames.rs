//! The verifier's stack map, moved along with the code.

use anyhow::{Result, bail};

use super::reader::{Reader, put_u16};

const ONE_ON_STACK: u8 = 247;
const SAME: u8 = 251;
const FULL: u8 = 255;
const OBJECT: u8 = 7;
const UNINITIALISED: u8 = 8;

/// A frame in its extended form, which is relative to the frame before it.
#[derive(Clone)]
pub struct Frame {
    pub offset: usize,
    kind: u8,
    locals: Vec<Slot>,
    stack: Vec<Slot>,
}

#[derive(Clone, Copy)]
struct Slot {
    tag: u8,
    /// The class of an object, or the offset of the `new` that made an uninitialised one.
    operand: Option<u16>,
}

fn slot(reader: &mut Reader<'_>) -> Result<Slot> {
    let tag = reader.u8()?;
    let operand = matches!(tag, OBJECT | UNINITIALISED).then(|| reader.u16()).transpose()?;
    Ok(Slot { tag, operand })
}

pub fn read(data: &[u8]) -> Result<Vec<Frame>> {
    let mut next = 0;
    Reader::new(data).table(|reader| {
        let (kind, distance) = match reader.u8()? {
            short @ 0..64 => (SAME, short.into()),
            short @ 64..128 => (ONE_ON_STACK, (short - 64).into()),
            kind @ ONE_ON_STACK.. => (kind, reader.u16()?),
            kind => bail!("unknown stack map frame {kind}"),
        };
        let (locals, stack) = match kind {
            ONE_ON_STACK => (Vec::new(), vec![slot(reader)?]),
            FULL => (reader.table(slot)?, reader.table(slot)?),
            _ => ((SAME..kind).map(|_| slot(reader)).collect::<Result<_>>()?, Vec::new()),
        };
        let offset = next + usize::from(distance);
        next = offset + 1;
        Ok(Frame { offset, kind, locals, stack })
    })
}

impl Frame {
    /// The same state at each of `offsets`. Only the first may add or drop locals.
    pub fn repeated(&self, offsets: impl Iterator<Item = usize>) -> impl Iterator<Item = Self> {
        offsets.enumerate().map(|(index, offset)| match self.kind {
            _ if index == 0 => Self { offset, ..self.clone() },
            ONE_ON_STACK | FULL => Self { offset, ..self.clone() },
            _ => Self { offset, kind: SAME, locals: Vec::new(), stack: Vec::new() },
        })
    }
}

pub fn write(frames: &[Frame], moved: impl Fn(u16) -> u16) -> Vec<u8> {
    let mut out = Vec::new();
    put_u16(&mut out, frames.len() as u16);
    let mut next = 0;
    for frame in frames {
        out.push(frame.kind);
        put_u16(&mut out, (frame.offset - next) as u16);
        next = frame.offset + 1;
        for slots in [&frame.locals, &frame.stack] {
            if frame.kind == FULL {
                put_u16(&mut out, slots.len() as u16);
            }
            for Slot { tag, operand } in slots {
                out.push(*tag);
                if let Some(operand) = *operand {
                    put_u16(&mut out, if *tag == UNINITIALISED { moved(operand) } else { operand });
                }
            }
        }
    }
    out
}
