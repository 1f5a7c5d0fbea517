//! The colour of each suite, which depends on its name alone.

/// A hue is one colour, as it is for paper and among the 256 colours of a terminal. The latter is
/// dark enough for a light background and light enough for a dark one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hue {
    pub rgb: [u8; 3],
    pub terminal: u8,
}

/// Okabe and Ito's colours and then Paul Tol's, which colour-blind readers tell apart.
const HUES: [(&str, [u8; 3], u8); 11] = [
    ("mwt", [0x00, 0x72, 0xb2], 32),
    ("rgt", [0xe6, 0x9f, 0x00], 172),
    ("sgt", [0x00, 0x9e, 0x73], 36),
    ("mwt-methods", [0xaa, 0x44, 0x99], 133),
    ("rgt-b", [0xd5, 0x5e, 0x00], 166),
    ("rgt-c", [0xcc, 0x79, 0xa7], 169),
    ("rgt-d", [0x99, 0x99, 0x33], 142),
    ("mwt+rgt", [0x88, 0x22, 0x55], 131),
    ("mwt+sgt", [0x56, 0xb4, 0xe9], 74),
    ("rgt-all", [0x66, 0x55, 0x00], 94),
    ("mwt+rgt-all", [0x33, 0x22, 0x88], 98),
];
/// Other suites borrow any colour but these first ones.
const RESERVED: usize = 4;
/// These pairs of suites share a chart, so each must borrow a different colour.
const PAIRS: [&str; 6] =
    ["rgt not mwt", "mwt not rgt", "sgt not mwt", "mwt not sgt", "sgt not rgt", "rgt not sgt"];

impl Hue {
    /// For what belongs to no suite.
    pub const NEUTRAL: Self = Self { rgb: [0x44, 0x4b, 0x55], terminal: 244 };

    /// The colour of a suite. One that has none of its own borrows one by the sum of its name's
    /// bytes.
    pub fn of(suite: &str) -> Self {
        let sum: usize = suite.bytes().map(usize::from).sum();
        let nth = PAIRS.iter().position(|pair| *pair == suite).unwrap_or(sum);
        let borrowed = &HUES[RESERVED + nth % (HUES.len() - RESERVED)];
        let &(_, rgb, terminal) = HUES.iter().find(|(name, ..)| *name == suite).unwrap_or(borrowed);
        Self { rgb, terminal }
    }
}
