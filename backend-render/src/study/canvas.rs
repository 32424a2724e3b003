//! Lines, dots and text over a picture.

use embedded_graphics::mono_font::iso_8859_1::FONT_7X13_BOLD;
use embedded_graphics::mono_font::{MonoFont, MonoTextStyle};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use glam::{DVec2, DVec3};
use vxs_ir::{Axis, Background, Color};

use crate::camera::Camera;
use crate::{Picture, Shot, Subject};

const FONT: &MonoFont = &FONT_7X13_BOLD;
pub(super) const LETTER: DVec2 = DVec2::new(7.0, 13.0);

pub(super) const INK: Color = Color([30, 34, 42]);
pub(super) const PAPER: Color = Color([244, 245, 247]);

/// A picture to draw on, which knows where the model's points are in it.
pub(super) struct Canvas {
    pub(super) picture: Picture,
    camera: Camera,
    /// The pixels at the left and at the bottom that labels keep out of.
    pub(super) border: f64,
    /// The corners of the labels so far, which later ones keep clear of.
    labels: Vec<(DVec2, DVec2)>,
}

struct Glyphs(Vec<DVec2>);

pub(super) fn axis_color(axis: Axis) -> Color {
    Color([[214, 48, 49], [24, 146, 66], [36, 99, 220]][axis.index()])
}

/// The background of a study. It is never transparent, because labels need something behind them.
pub(super) fn paper(subject: &Subject, shot: &Shot) -> Color {
    let plain = Shot { is_night: shot.is_night, ..Shot::default() };
    if let Background::Color(color) = subject.background(&plain) { color } else { PAPER }
}

impl Canvas {
    pub(super) fn new(picture: Picture, camera: &Camera) -> Self {
        Self { picture, camera: camera.clone(), border: 0.0, labels: Vec::new() }
    }

    pub(super) fn size(&self) -> DVec2 {
        DVec2::new(self.picture.width() as f64, self.picture.height() as f64)
    }

    pub(super) fn project(&self, point: DVec3) -> DVec2 {
        self.camera.pixel_of(point)
    }

    /// Pastes in the model's picture, with a fine outline so that a pale model stands out.
    pub(super) fn lay(&mut self, model: &Picture) {
        let width = model.width();
        let height = model.height();
        let alpha = |x: usize, y: usize| model.pixels()[y.min(height - 1) * width + x.min(width - 1)][3];
        for (x, y) in (0..width * height).map(|index| (index % width, index / width)) {
            let beside =
                [alpha(x + 1, y), alpha(x, y + 1), alpha(x.saturating_sub(1), y), alpha(x, y.saturating_sub(1))];
            self.picture.blend(x, y, INK, 0.55 * f64::from(beside.into_iter().max().unwrap_or(0)) / 255.0);
        }
        self.picture.paste(model, 0, 0);
    }

    /// An anti-aliased line with round ends, which for equal ends is a dot.
    pub(super) fn line(&mut self, from: DVec2, to: DVec2, width: f64, color: Color, opacity: f64) {
        let reach = width / 2.0 + 0.5;
        let way = to - from;
        let within = |point: DVec2| point.clamp(DVec2::ZERO, self.size()).as_uvec2();
        let low = within((from.min(to) - reach).floor());
        let high = within((from.max(to) + reach).ceil());
        for (x, y) in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (x, y))) {
            let offset = DVec2::new(x.into(), y.into()) + 0.5 - from;
            let nearest = way * (offset.dot(way) / way.length_squared().max(1e-9)).clamp(0.0, 1.0);
            self.picture.blend(
                x as usize,
                y as usize,
                color,
                opacity * (reach - offset.distance(nearest)).clamp(0.0, 1.0),
            );
        }
    }

    /// Joined lines with a pale edge, which show on any colour.
    pub(super) fn stroke(&mut self, points: &[DVec2], width: f64, color: Color) {
        for (width, color) in [(width + 2.0, PAPER), (width, color)] {
            points.windows(2).for_each(|ends| self.line(ends[0], ends[1], width, color, 1.0));
        }
    }

    pub(super) fn dot(&mut self, at: DVec2, width: f64, color: Color) {
        self.stroke(&[at, at], width, color);
    }

    /// A stroke with a head at its last point.
    pub(super) fn arrow(&mut self, points: &[DVec2], color: Color) {
        self.stroke(points, 2.0, color);
        let Some(&tip) = points.last() else { return };
        if let Some(back) =
            points.iter().rfind(|point| point.distance(tip) > 3.0).map(|point| (*point - tip).normalize() * 8.0)
        {
            self.stroke(&[tip + back + back.perp() * 0.55, tip, tip + back - back.perp() * 0.55], 2.0, color);
        }
    }

    /// Text with a pale edge, from its top left corner.
    pub(super) fn text(&mut self, corner: DVec2, text: &str, color: Color) {
        write(&mut self.picture, corner, text, color);
        self.labels.push((corner - DVec2::X * 4.0, corner + text_size(text) + DVec2::X * 4.0));
    }

    /// Text beside a point, in the nearest place that is free, with a line back to the point if that is far.
    pub(super) fn label(&mut self, at: DVec2, text: &str, color: Color) {
        let size = text_size(text);
        let places = (0..12).flat_map(|step| {
            let down = f64::from((step + 1) / 2 * if step % 2 == 0 { 1 } else { -1 }) * size.y - size.y / 2.0;
            [DVec2::new(8.0, down), DVec2::new(-8.0 - size.x, down)]
        });
        let fits = |corner: &DVec2| corner.min_element() >= 0.0 && (*corner + size).cmple(self.size()).all();
        let is_free = |corner: &DVec2| {
            self.labels.iter().all(|(low, high)| corner.cmpge(*high).any() || (*corner + size).cmple(*low).any())
        };
        let Some(corner) = places.map(|offset| at + offset).filter(fits).find(is_free) else { return };
        let nearest = at.clamp(corner, corner + size);
        if nearest.distance(at) > 10.0 {
            self.line(at, nearest, 1.0, color, 0.9);
        }
        self.text(corner, text, color);
    }
}

/// Text with a pale edge, so that it reads on anything.
pub(super) fn write(picture: &mut Picture, corner: DVec2, text: &str, color: Color) {
    let mut glyphs = Glyphs(Vec::new());
    let _ = Text::with_baseline(text, Point::zero(), MonoTextStyle::new(FONT, BinaryColor::On), Baseline::Top)
        .draw(&mut glyphs);
    let size = DVec2::new(picture.width() as f64, picture.height() as f64);
    let edge: Vec<_> = (0..9).map(|i| DVec2::new(f64::from(i % 3 - 1), f64::from(i / 3 - 1))).collect();
    let corner = corner.round();
    for (shifts, color) in [(&edge[..], PAPER), (&[DVec2::ZERO][..], color)] {
        for pixel in glyphs.0.iter().flat_map(|&pixel| shifts.iter().map(move |&shift| corner + pixel + shift)) {
            if pixel.min_element() >= 0.0 && pixel.cmplt(size).all() {
                picture.blend(pixel.x as usize, pixel.y as usize, color, 1.0);
            }
        }
    }
}

pub(super) fn text_size(text: &str) -> DVec2 {
    LETTER * DVec2::new(text.chars().count() as f64, 1.0)
}

impl OriginDimensions for Glyphs {
    fn size(&self) -> Size {
        Size::new(u16::MAX.into(), u16::MAX.into())
    }
}

impl DrawTarget for Glyphs {
    type Color = BinaryColor;
    type Error = std::convert::Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(&mut self, pixels: I) -> Result<(), Self::Error> {
        self.0.extend(pixels.into_iter().map(|Pixel(point, _)| DVec2::new(point.x.into(), point.y.into())));
        Ok(())
    }
}
