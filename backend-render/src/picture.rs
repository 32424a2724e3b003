//! Pixels, and their PNG form.

use std::sync::LazyLock;

use glam::Vec3;
use rayon::prelude::*;
use vxs_ir::{Background, Color};

/// Steps in the table from linear light to sRGB: enough that every byte comes back as itself.
const LIGHT_STEPS: usize = 8192;

/// The ranks of a square of 4×4 pixels, row by row, such that the first few of them are always evenly spread.
pub(crate) const DITHER: [u8; 16] = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];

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

    /// The bytes of a JPEG. That format has no transparency, so the picture lies on white.
    pub fn to_jpeg(&self) -> Vec<u8> {
        const QUALITY: u8 = 92;
        let mut opaque = Self::filled(self.width, self.height(), Some(Color([u8::MAX; 3])));
        opaque.paste(self, 0, 0);
        let rgb: Vec<u8> = opaque.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        let mut bytes = Vec::new();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, QUALITY);
        let written = encoder.encode(&rgb, self.width as u32, self.height() as u32, image::ExtendedColorType::Rgb8);
        debug_assert!(written.is_ok(), "the sizes agree, and no picture is too large for the format");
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

    pub(crate) fn of_pixels(width: usize, pixels: &[[u8; 4]]) -> Option<Self> {
        (!pixels.is_empty() && pixels.len().checked_rem(width)? == 0).then(|| Self { width, pixels: pixels.into() })
    }

    /// With each square of some side averaged into one pixel.
    pub(crate) fn shrunk(self, side: usize) -> Self {
        if side == 1 {
            return self;
        }
        let width = self.width.div_ceil(side);
        let mut sums = vec![glam::Vec4::ZERO; width * self.height().div_ceil(side)];
        for (y, row) in self.pixels.chunks(self.width).enumerate() {
            for (x, &[red, green, blue, alpha]) in row.iter().enumerate() {
                sums[y / side * width + x / side] += in_light(Color([red, green, blue])).extend(1.0) * f32::from(alpha);
            }
        }
        let mean = sums.into_iter().map(|sum| sum / (255.0 * side as f32 * side as f32));
        Self { width, pixels: mean.map(|own| pixel(own.truncate(), own.w, Background::Transparent)).collect() }
    }

    /// Tiles of one size in rows, with a line of the `divider` colour between them if there is one.
    pub(crate) fn tiled(tiles: &[Picture], columns: usize, divider: Option<Color>) -> Self {
        let width = tiles[0].width;
        let height = tiles[0].height();
        let mut whole = Self::filled(columns * width, tiles.len().div_ceil(columns) * height, None);
        for (index, tile) in tiles.iter().enumerate() {
            let left = index % columns * width;
            let top = index / columns * height;
            whole.set([left, top], [width, height], tile, [0; 2]);
            if let Some(color) = divider {
                (0..height).filter(|_| left > 0).for_each(|down| whole.blend(left, top + down, color, 0.4));
                (0..width).filter(|_| top > 0).for_each(|across| whole.blend(left + across, top, color, 0.4));
            }
        }
        whole
    }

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

    pub(crate) fn blend(&mut self, x: usize, y: usize, color: Color, opacity: f64) {
        if opacity >= 1.0 {
            self.pixels[y * self.width + x] = [color.0[0], color.0[1], color.0[2], u8::MAX];
        } else if opacity > 0.0 {
            let pixel = &mut self.pixels[y * self.width + x];
            let kept = f64::from(pixel[3]) / 255.0 * (1.0 - opacity);
            let mixed = |i: usize| (f64::from(color.0[i]) * opacity + f64::from(pixel[i]) * kept) / (opacity + kept);
            *pixel = [mixed(0), mixed(1), mixed(2), 255.0 * (opacity + kept)].map(|part| (part + 0.5) as u8);
        }
    }

    /// Copies a window's pixels into place, without the `apron` that they have at the left and top.
    pub(crate) fn set(&mut self, corner: [usize; 2], size: [usize; 2], window: &Picture, apron: [usize; 2]) {
        for row in 0..size[1] {
            let own = &window.pixels[(apron[1] + row) * window.width + apron[0]..][..size[0]];
            self.pixels[(corner[1] + row) * self.width + corner[0]..][..size[0]].copy_from_slice(own);
        }
    }

    /// A picture whose rows are filled in parallel, each with its number.
    pub(crate) fn of_rows([width, height]: [usize; 2], fill: impl Fn(usize, &mut [[u8; 4]]) + Sync) -> Self {
        let mut picture = Self::filled(width, height, None);
        picture.pixels.par_chunks_mut(width).enumerate().with_min_len(8).for_each(|(y, row)| fill(y, row));
        picture
    }
}

/// The linear light that a colour stands for.
#[inline]
pub(crate) fn in_light(color: Color) -> Vec3 {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| Color([byte as u8; 3]).linear()[0]));
    Vec3::from(color.0.map(|byte| LINEAR[usize::from(byte)]))
}

/// The pixel for some light that covers a share of it, over a background.
#[inline(always)]
pub(crate) fn pixel(light: Vec3, covered: f32, background: Background) -> [u8; 4] {
    let (light, alpha) = match background {
        Background::Color(Color([red, green, blue])) if covered <= 0.0 => return [red, green, blue, u8::MAX],
        Background::Color(color) => (light + in_light(color) * (1.0 - covered), 1.0),
        _ if covered <= 0.0 => return [0; 4],
        _ => (light / covered, covered),
    };
    let srgb = SRGB.as_slice();
    let encode = |light: f32| srgb[((light * LIGHT_STEPS as f32 + 0.5) as u32 as usize).min(LIGHT_STEPS)];
    [encode(light.x), encode(light.y), encode(light.z), (alpha * 255.0 + 0.5) as u8]
}
