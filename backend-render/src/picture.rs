//! Pixels, and their PNG form.

use std::sync::LazyLock;

use glam::Vec3;
use rayon::prelude::*;
use vxs_ir::{Background, Color};

use crate::lighting::{Lighting, Shader};

/// Samples along each side of a pixel.
pub(crate) const SAMPLES: usize = 2;
/// Steps in the table from linear light to sRGB: enough that every byte comes back as itself.
const LIGHT_STEPS: usize = 8192;

static SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LIGHT_STEPS).map(|step| Color::from_linear([step as f32 / LIGHT_STEPS as f32, 0.0, 0.0]).0[0]).collect()
});

/// A picture in sRGB, with alpha that is not premultiplied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    width: usize,
    pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Pixels across.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// Red, green, blue and alpha, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The bytes of an RGBA PNG.
    pub fn to_png(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let written = self
            .png_encoder(&mut bytes)
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()));
        debug_assert!(written.is_ok(), "the sizes agree, and a vector takes any bytes");
        bytes
    }

    pub(crate) fn png_encoder<'a>(&self, bytes: &'a mut Vec<u8>) -> png::Encoder<'a, &'a mut Vec<u8>> {
        let mut encoder = png::Encoder::new(bytes, self.width as u32, self.height() as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder
    }

    /// All of one colour, or else transparent.
    pub(crate) fn filled(width: usize, height: usize, color: Option<Color>) -> Self {
        Self {
            width,
            pixels: vec![color.map_or([0; 4], |Color([red, green, blue])| [red, green, blue, u8::MAX]); width * height],
        }
    }

    /// Square tiles of one size in rows, with a line of the `divider` colour between them if there is one.
    pub(crate) fn tiled(tiles: &[Picture], columns: usize, divider: Option<Color>) -> Self {
        let side = tiles[0].width;
        let mut whole = Self::filled(columns * side, tiles.len().div_ceil(columns) * side, None);
        for (index, tile) in tiles.iter().enumerate() {
            let (left, top) = (index % columns * side, index / columns * side);
            whole.paste(tile, left, top);
            for (color, along) in divider.into_iter().flat_map(|color| (0..side).map(move |along| (color, along))) {
                whole.blend(left, top + along, color, if left > 0 { 0.4 } else { 0.0 });
                whole.blend(left + along, top, color, if top > 0 { 0.4 } else { 0.0 });
            }
        }
        whole
    }

    /// Lays another picture over this one.
    pub(crate) fn paste(&mut self, other: &Picture, left: usize, top: usize) {
        for (index, &[red, green, blue, alpha]) in other.pixels.iter().enumerate() {
            self.blend(
                left + index % other.width,
                top + index / other.width,
                Color([red, green, blue]),
                f64::from(alpha) / 255.0,
            );
        }
    }

    /// Lays a colour over one pixel.
    pub(crate) fn blend(&mut self, x: usize, y: usize, color: Color, opacity: f64) {
        if opacity > 0.0 {
            let pixel = &mut self.pixels[y * self.width + x];
            let kept = f64::from(pixel[3]) / 255.0 * (1.0 - opacity);
            let mixed = |i: usize| (f64::from(color.0[i]) * opacity + f64::from(pixel[i]) * kept) / (opacity + kept);
            *pixel = [mixed(0), mixed(1), mixed(2), 255.0 * (opacity + kept)].map(|part| (part + 0.5) as u8);
        }
    }

    /// Shades the facets that a rasteriser found, and averages the samples of each pixel. Of glass, only the nearest
    /// surface shows.
    pub(crate) fn develop(
        ids: &[u32],
        glass: Option<&[u32]>,
        size: usize,
        lighting: &Lighting,
        background: Background,
    ) -> Self {
        let color = if let Background::Color(color) = background { Some(color) } else { None };
        let (mut picture, backdrop) = (Self::filled(size, size, color), color.map(|color| Vec3::from(color.linear())));
        let rows = picture.pixels.par_chunks_mut(size).enumerate();
        rows.with_min_len(16).for_each(|(y, pixels)| {
            let (shader, srgb) = (&mut lighting.shader(), SRGB.as_slice());

            for (x, pixel) in pixels.iter_mut().enumerate() {
                let first = SAMPLES * (y * size * SAMPLES + x);
                let samples =
                    |ids: &[u32]| [0, 1, size * SAMPLES, size * SAMPLES + 1].map(|offset| ids[first + offset]);
                let (light, covered) = match glass.map(samples).filter(|glass| *glass != [0; 4]) {
                    Some(glass) => gather_through(shader, glass, samples(ids), x, y),
                    None => gather(shader, samples(ids), x, y),
                };
                if covered > 0.0 {
                    let (light, alpha) = match backdrop {
                        Some(backdrop) => (light + backdrop * (1.0 - covered), 1.0),
                        None => (light / covered, covered),
                    };
                    let encode =
                        |light: f32| srgb[((light * LIGHT_STEPS as f32 + 0.5) as u32 as usize).min(LIGHT_STEPS)];
                    *pixel = [encode(light.x), encode(light.y), encode(light.z), (alpha * 255.0 + 0.5) as u8];
                }
            }
        });
        picture
    }
}

/// The light from a pixel's facets, and the share of the pixel that they cover. Each facet is shaded once.
#[inline]
fn gather(shader: &mut Shader, ids: [u32; 4], x: usize, y: usize) -> (Vec3, f32) {
    let (left, top) = ((SAMPLES * x) as f32, (SAMPLES * y) as f32);
    if ids == [ids[0]; 4] {
        return if ids[0] == 0 { (Vec3::ZERO, 0.0) } else { (shader.shade(ids[0], left + 1.0, top + 1.0), 1.0) };
    }
    let (mut light, mut covered) = (Vec3::ZERO, 0.0);
    for (sample, &id) in ids.iter().enumerate() {
        if id != 0 && !ids[..sample].contains(&id) {
            let share = ids.iter().filter(|&&other| other == id).count() as f32 / 4.0;
            light += share * shader.shade(id, left + 0.5 + (sample % 2) as f32, top + 0.5 + (sample / 2) as f32);
            covered += share;
        }
    }
    (light, covered)
}

/// Like [`gather`], for a pixel where there may be glass in front.
fn gather_through(shader: &mut Shader, glass: [u32; 4], ids: [u32; 4], x: usize, y: usize) -> (Vec3, f32) {
    let (mut light, mut covered) = (Vec3::ZERO, 0.0);
    for (sample, (glass, id)) in glass.into_iter().zip(ids).enumerate() {
        let (x, y) = ((SAMPLES * x + sample % 2) as f32 + 0.5, (SAMPLES * y + sample / 2) as f32 + 0.5);
        let (behind, is_there) = if id == 0 { (Vec3::ZERO, 0.0) } else { (shader.shade(id, x, y), 1.0) };
        let opacity = shader.veiling(glass, id, x, y);
        let own = if opacity > 0.0 { shader.shade(glass, x, y) } else { Vec3::ZERO };
        light += behind.lerp(own, opacity) / 4.0;
        covered += (is_there + (1.0 - is_there) * opacity) / 4.0;
    }
    (light, covered)
}
