//! The built-in font, by which every format measures its text.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId};
use unicode_width::UnicodeWidthChar;

pub static REGULAR: LazyLock<Face> =
    LazyLock::new(|| Face::new("DejaVuSans", dejavu::sans::regular()));
pub static BOLD: LazyLock<Face> =
    LazyLock::new(|| Face::new("DejaVuSans-Bold", dejavu::sans::bold()));

/// A face is the font in one weight.
pub struct Face {
    /// Its PostScript name.
    pub name: &'static str,
    pub file: &'static [u8],
    pub font: FontRef<'static>,
    /// How many of the file's own units make one font size.
    pub units_per_em: f32,
    /// Nearly all text is ASCII, and laying it out measures it many times over.
    ascii_advances: Vec<f64>,
}

impl Face {
    fn new(name: &'static str, file: &'static [u8]) -> Self {
        let font = FontRef::try_from_slice(file).expect("the built-in font is whole");
        let units_per_em = font.units_per_em().expect("the built-in font has a size");
        let mut face = Self { name, file, font, units_per_em, ascii_advances: Vec::new() };
        face.ascii_advances = ('\0'..='\x7f').map(|character| face.advance(character)).collect();
        face
    }

    pub fn has(&self, character: char) -> bool {
        self.font.glyph_id(character) != GlyphId(0)
    }

    /// How far the character moves the pen, in font sizes. A wide character that the font lacks
    /// gets the room that it takes in the font with which a viewer of SVG would show it.
    pub fn advance(&self, character: char) -> f64 {
        if let Some(advance) = self.ascii_advances.get(character as usize) {
            return *advance;
        }
        if !self.has(character) && character.width() == Some(2) {
            return 1.0;
        }
        (self.font.h_advance_unscaled(self.font.glyph_id(character)) / self.units_per_em).into()
    }
}
