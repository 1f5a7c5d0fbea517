//! A drawing as a PDF of one page, with the part of the font that its text needs.

use std::collections::BTreeSet;
use std::io::Write;

use ab_glyph::Font;
use anyhow::{Result, anyhow};
use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;

use crate::report::chart::figure::font::{self, Face};
use crate::report::chart::figure::painter::{Colour, Drawing, Element, Path, Step, Text};

/// Says that the codes of the text follow no standard encoding.
const OWN_CODES: SystemInfo<'static> =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };
/// PDF measures a font in thousandths of its size.
const FONT_UNITS: f32 = 1000.0;

/// An embedded face has the characters that the drawing writes in it.
struct EmbeddedFace {
    face: &'static Face,
    /// In order. A character's code in the file is its index plus one, as 0 is reserved.
    characters: Vec<char>,
    id: Ref,
}

pub fn write(drawing: &Drawing, points_per_unit: f64) -> Result<Vec<u8>> {
    let mut next_id = Ref::new(1);
    let [catalog_id, pages_id, page_id, content_id] = std::array::from_fn(|_| next_id.bump());
    let mut faces = Vec::new();
    for face in [&*font::REGULAR, &*font::BOLD] {
        let texts = drawing.texts().filter(|text| text.format.face().name == face.name);
        let characters: BTreeSet<char> = texts.flat_map(|text| text.content.chars()).collect();
        if !characters.is_empty() {
            let characters = characters.into_iter().collect();
            faces.push(EmbeddedFace { face, characters, id: next_id.bump() });
        }
    }

    let scale = points_per_unit as f32;
    let (width, height) = (drawing.width as f32 * scale, drawing.height as f32 * scale);
    let mut content = Content::new();
    // The layout's y points down, and that of a page up.
    content.transform([scale, 0.0, 0.0, -scale, 0.0, height]);
    content.set_line_join(LineJoinStyle::RoundJoin);
    for element in &drawing.elements {
        match element {
            Element::Path(path) => draw_path(&mut content, path),
            Element::Text(text) => draw_text(&mut content, text, &faces),
        }
    }

    let mut pdf = Pdf::new();
    // pdfTeX warns of an included file whose version is later than its own, which is 1.5.
    pdf.set_version(1, 4);
    pdf.catalog(catalog_id).pages(pages_id);
    pdf.pages(pages_id).kids([page_id]).count(1);
    let mut page = pdf.page(page_id);
    page.parent(pages_id).media_box(Rect::new(0.0, 0.0, width, height)).contents(content_id);
    page.resources().fonts().pairs(faces.iter().map(|it| (Name(it.face.name.as_bytes()), it.id)));
    page.finish();
    pdf.stream(content_id, &deflated(&content.finish())?).filter(Filter::FlateDecode);
    for face in &faces {
        face.embed(&mut pdf, &mut next_id)?;
    }
    Ok(pdf.finish())
}

fn deflated(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

fn shares(Colour(red, green, blue): Colour) -> [f32; 3] {
    [red, green, blue].map(|part| f32::from(part) / 255.0)
}

fn draw_path(content: &mut Content, path: &Path) {
    if let Some([red, green, blue]) = path.fill.map(shares) {
        content.set_fill_rgb(red, green, blue);
    }
    if let Some(pen) = path.pen {
        let [red, green, blue] = shares(pen.colour);
        content.set_stroke_rgb(red, green, blue).set_line_width(pen.width as f32);
        content.set_dash_pattern(pen.dashes.iter().copied(), 0.0);
    }
    for step in &path.steps {
        match *step {
            Step::MoveTo((x, y)) => content.move_to(x as f32, y as f32),
            Step::LineTo((x, y)) => content.line_to(x as f32, y as f32),
            Step::CurveTo(points) => {
                let [a, b, end] = points.map(|(x, y)| (x as f32, y as f32));
                content.cubic_to(a.0, a.1, b.0, b.1, end.0, end.1)
            }
            Step::Close => content.close_path(),
        };
    }
    match (path.fill, path.pen) {
        (Some(_), Some(_)) => content.fill_nonzero_and_stroke(),
        (Some(_), None) => content.fill_nonzero(),
        (None, Some(_)) => content.stroke(),
        (None, None) => content.end_path(),
    };
}

fn draw_text(content: &mut Content, text: &Text, faces: &[EmbeddedFace]) {
    let name = text.format.face().name;
    let embedded = faces.iter().find(|it| it.face.name == name).expect("every face is embedded");
    let codes: Vec<u8> =
        text.content.chars().flat_map(|character| embedded.code(character).to_be_bytes()).collect();
    let (x, y) = (text.start().0 as f32, text.start().1 as f32);
    // Both turn y up again, or the letters would stand on their heads.
    let matrix =
        if text.is_upright { [0.0, -1.0, -1.0, 0.0, x, y] } else { [1.0, 0.0, 0.0, -1.0, x, y] };
    let [red, green, blue] = shares(text.format.colour);
    content.set_fill_rgb(red, green, blue).begin_text();
    content.set_font(Name(name.as_bytes()), text.format.size as f32).set_text_matrix(matrix);
    content.show(Str(&codes)).end_text();
}

impl EmbeddedFace {
    fn code(&self, character: char) -> u16 {
        (self.characters.partition_point(|other| *other < character) + 1) as u16
    }

    /// The face's name after six capitals, which tell this part of it from the parts that other
    /// figures bring into the same paper.
    fn name_of_subset(&self) -> String {
        let hash = blake3::hash(String::from_iter(&self.characters).as_bytes());
        let capitals = hash.as_bytes()[..6].iter().map(|byte| char::from(b'A' + byte % 26));
        format!("{}+{}", String::from_iter(capitals), self.face.name)
    }

    /// Writes the glyphs of the characters, and two maps from their codes: one to the glyphs, for
    /// drawing, and one to Unicode, for selecting and searching.
    fn embed(&self, pdf: &mut Pdf, next_id: &mut Ref) -> Result<()> {
        let [glyphs_id, descriptor_id, file_id, to_glyph_id, to_unicode_id] =
            std::array::from_fn(|_| next_id.bump());
        let (face, name) = (self.face, self.name_of_subset());
        let name = Name(name.as_bytes());

        let mut kept_glyphs = GlyphRemapper::new();
        let mut to_glyph = vec![0, 0];
        let mut to_unicode = UnicodeCmap::new(Name(b"Custom"), OWN_CODES);
        for &character in &self.characters {
            to_glyph.extend(kept_glyphs.remap(face.font.glyph_id(character).0).to_be_bytes());
            to_unicode.pair(self.code(character), character);
        }
        let file = subsetter::subset(face.file, 0, &kept_glyphs)
            .map_err(|error| anyhow!("cannot embed the font: {error}"))?;

        pdf.type0_font(self.id)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs_id)
            .to_unicode(to_unicode_id);
        let widths = self.characters.iter().map(|it| face.advance(*it) as f32 * FONT_UNITS);
        pdf.cid_font(glyphs_id)
            .subtype(CidFontType::Type2)
            .base_font(name)
            .system_info(OWN_CODES)
            .font_descriptor(descriptor_id)
            .cid_to_gid_map_stream(to_glyph_id)
            .widths()
            .consecutive(1, widths);
        let [ascent, descent] = [face.font.ascent_unscaled(), face.font.descent_unscaled()]
            .map(|height| height / face.units_per_em * FONT_UNITS);
        // A viewer needs the box, the capitals and the stems only to imitate a font that is not
        // embedded, so rough values do.
        pdf.font_descriptor(descriptor_id)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(-FONT_UNITS, 2.0 * descent, 2.0 * FONT_UNITS, 1.5 * ascent))
            .italic_angle(0.0)
            .ascent(ascent)
            .descent(descent)
            .cap_height(0.73 * FONT_UNITS)
            .stem_v(0.1 * FONT_UNITS)
            .font_file2(file_id);
        pdf.stream(file_id, &deflated(&file)?)
            .filter(Filter::FlateDecode)
            .pair(Name(b"Length1"), file.len() as i32);
        pdf.stream(to_glyph_id, &to_glyph);
        pdf.cmap(to_unicode_id, &to_unicode.finish());
        Ok(())
    }
}
