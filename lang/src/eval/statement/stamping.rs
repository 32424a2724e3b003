//! Character art and text.

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, iso_8859_1};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Alignment, Baseline, TextStyleBuilder};
use indexmap::IndexMap;
use vxs_ir::{Action, Code, Diagnostic, Mode};

use super::brush::check_color;
use super::field::{Count, Direction, Ink, Legend, Name, OneOf, Position, Rows, Selection, Size, Text, Triple, XYZ};
use super::{Run, statement};
use crate::eval::evaluator::{Evaluator, Outcome};
use crate::syntax::Statement;

/// Each ink with its pixels, counted to the right and upward.
type Layers = Vec<(Option<Ink>, Vec<[i64; 2]>)>;

/// A statement that describes flat art.
trait Art {
    fn layers(&self) -> Result<Layers, Diagnostic>;

    /// The steps of evaluation that reading it takes.
    fn cost(&self) -> usize;
}

/// Declares a statement that is [`Art`].
macro_rules! art {
    ($(#[doc = $doc:literal])+ struct $type:ident($name:literal, $example:literal) { $($fields:tt)+ }) => {
        statement! {
            $(#[doc = $doc])+
            pub(super) struct $type($name, Stamps, Sculpts, $example) {
                /// The part to sculpt, or several. A static model needs none.
                part("part"): Option<Name>,
                $($fields)+
                /// The side that it is read from. From above, its top is towards −z.
                facing("facing"): Direction = [0.0, 0.0, 1.0],
                /// Whether to project it onto a surface: each pixel moves away from the reader until it meets a voxel.
                /// With `mode=under`, the pixels then stand out from the surface.
                is_projected("project"): bool = false,
                /// How many cells deep it goes, away from the reader.
                depth("depth"): Size = 1.0,
                /// Cells along each side of a pixel, up to 2,048.
                scale("scale"): Count<1, 2048> = 1.0,
                /// What it does to its cells, as for a shape.
                mode("mode"): OneOf<Mode> = "fill",
                /// Limits it to voxels that pass a filter, as for a shape.
                filter("where"): Option<Selection>,
            }
        }

        impl Run for $type {
            fn check(&self) -> Result<(), Diagnostic> {
                if matches!(self.mode, Mode::Inside | Mode::Take) {
                    return Err(Code::UnknownChoice.error(format!("`{}` is for shapes, not for art", self.mode)));
                }
                self.layers().map(drop)
            }

            fn run(self, evaluator: &mut Evaluator, statement: &Statement) -> Outcome<()> {
                let layers = evaluator.accept(self.layers(), statement.span)?;
                evaluator.spend(layers.iter().map(|(_, pixels)| 2 * pixels.len()).sum::<usize>() + self.cost(), statement.span)?;
                let Self { at, facing, is_projected, depth, mode, .. } = self;
                let layers = layers.into_iter().map(|(ink, pixels)| (ink.map(|ink| evaluator.paint(&ink)), pixels)).collect();
                let stamp = vxs_ir::Stamp { layers, at, facing, scale: self.scale.into(), depth, is_projected, mode, filter: evaluator.filter(self.filter) };
                evaluator.apply(self.part, Action::Stamp(stamp.into()), mode == Mode::Keep, statement)
            }
        }
    };
}

art! {
    /// Places character art on a plane or a surface: eyes, windows, badges.
    ///
    /// `.` and the space are empty.
    struct Stamp("stamp", "stamp at=(1, 2, 7) rows=[\"o...o\", \".....\", \"x...x\", \".xxx.\"] legend=[\"o\", #8fd3ff, \"x\", #17181c]") {
        /// The cell of its bottom left corner, as it is read.
        at("at", XYZ): Triple<Position>,
        /// Its rows from the top, all equally long.
        rows("rows"): Rows,
        /// Each character, followed by its colour. Required, except with `mode=carve` or `mode=keep`.
        legend("legend"): Option<Legend>,
    }
}

impl Art for Stamp {
    fn layers(&self) -> Result<Layers, Diagnostic> {
        let mut layers: IndexMap<_, _> = self
            .legend
            .iter()
            .flatten()
            .map(|(character, ink)| (*character, (Some(ink.clone()), Vec::new())))
            .collect();
        for (up, (row, span)) in self.rows.iter().rev().enumerate() {
            for (right, character) in row.chars().enumerate() {
                match layers.get_mut(&character) {
                    Some((_, pixels)) => pixels.push([right as i64, up as i64]),
                    None if matches!(character, '.' | ' ') => {}
                    None if !self.mode.writes() => {
                        drop(layers.insert(character, (None, vec![[right as i64, up as i64]])))
                    }
                    None => {
                        let error = Code::BadStamp.error(format!("{character:?} is not in the legend"));
                        return Err(error.with_hint(format!("add it: legend=[\"{character}\", #rrggbb]")).at(*span));
                    }
                }
            }
        }
        Ok(layers.into_values().collect())
    }

    fn cost(&self) -> usize {
        self.rows.iter().map(|(row, _)| 1 + row.len() / 4).sum()
    }
}

vxs_ir::choice! {
    pub(super) enum Font {
        Small = "small",
        Large = "large",
    }
}

vxs_ir::choice! {
    pub(super) enum Align {
        Left = "left",
        Center = "center",
        Right = "right",
    }
}

art! {
    /// Writes text in a pixel font, as `stamp` places art.
    ///
    /// It has the letters of Latin-1, and `\n` starts a new line.
    struct StampText("stamp-text", "stamp-text at=(0, 1, 7) text=\"VXS\" font=small color=#f2f0e9") {
        /// The cell where the first line stands, at its left end unless `align` says otherwise.
        at("at", XYZ): Triple<Position>,
        /// The text.
        text("text"): Text,
        /// `small` has capitals of 3×5 cells, one every 4 cells. `large` has capitals of 5×7, one every 6.
        font("font"): OneOf<Font> = "large",
        /// Which part of each line is at `at`.
        align("align"): OneOf<Align> = "left",
        /// The colour. Required, except with `mode=carve` or `mode=keep`.
        color("color"): Option<Ink>,
    }
}

impl Art for StampText {
    fn layers(&self) -> Result<Layers, Diagnostic> {
        const MOST_CHARACTERS: usize = 10_000;
        check_color("stamp-text", self.color.is_some(), Some(self.mode))?;
        let (text, span) = &self.text;
        if let Some(foreign) = text.chars().find(|c| !matches!(c, '\n' | ' '..='~' | '\u{a0}'..='ÿ')) {
            let error = Code::BadStamp.error(format!("the font has no {foreign:?}"));
            return Err(error.with_hint("it has the letters of Latin-1; draw any other with `stamp`").at(*span));
        }
        if text.chars().count() > MOST_CHARACTERS {
            return Err(vxs_ir::limits::exceeded("the text is too long", "10,000 characters").at(*span));
        }
        let font: &MonoFont = if self.font == Font::Small { &iso_8859_1::FONT_4X6 } else { &iso_8859_1::FONT_6X10 };
        let alignment = [Alignment::Left, Alignment::Center, Alignment::Right][self.align as usize];
        let layout = TextStyleBuilder::new().alignment(alignment).baseline(Baseline::Alphabetic).build();
        let mut pixels = Pixels(Vec::new());
        // Each letter ends with an empty column, which should not count when it is aligned.
        let start = Point::new(i32::from(self.align == Align::Right), 0);
        let _ = embedded_graphics::text::Text::with_text_style(
            text,
            start,
            MonoTextStyle::new(font, BinaryColor::On),
            layout,
        )
        .draw(&mut pixels);
        Ok(vec![(self.color.clone(), pixels.0)])
    }

    fn cost(&self) -> usize {
        30 * self.text.0.len()
    }
}

struct Pixels(Vec<[i64; 2]>);

impl OriginDimensions for Pixels {
    fn size(&self) -> embedded_graphics::geometry::Size {
        embedded_graphics::geometry::Size::new(u16::MAX.into(), u16::MAX.into())
    }
}

impl DrawTarget for Pixels {
    type Color = BinaryColor;
    type Error = std::convert::Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Self::Error> {
        self.0.extend(pixels.into_iter().map(|Pixel(point, _)| [point.x.into(), (-point.y).into()]));
        Ok(())
    }
}
