//! Writing a model as one PNG of its layers, each seen from above. The lowest is at the top of the picture.

use super::Losses;
use super::flat::Flat;
use crate::base::{Code, Diagnostic, limits};
use crate::program::Model;

/// The most pixels in all the frames together.
pub(super) const MOST_PIXELS: usize = 64_000_000;

/// The keyword of the text chunk that gives the number of layers.
pub(super) const COUNT: &str = "vxs-slices";

pub(super) fn write(model: &Model, losses: &mut Losses) -> Result<Vec<u8>, Diagnostic> {
    let Flat { grid, size, .. } = Flat::of(model, losses)?;
    let [width, height, depth] = size.map(|side| side as usize);
    if width * height * depth > MOST_PIXELS {
        let limit = format!("{} cells", limits::grouped(MOST_PIXELS as u64));
        return Err(limits::exceeded("the volume is too large for slices", limit));
    }
    let mut pixels = vec![[0; 4]; width * height * depth];
    grid.for_each_voxel(|cell, material| {
        let [x, y, z] = cell.map(|place| place as usize);
        let [red, green, blue] = model.palette()[material].color.0;
        pixels[(y * depth + z) * width + x] = [red, green, blue, u8::MAX];
    });
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (height * depth) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .add_text_chunk(COUNT.into(), height.to_string())
        .and_then(|()| encoder.write_header()?.write_image_data(pixels.as_flattened()))
        .map_err(|error| Code::Io.error(format!("cannot make the PNG: {error}")))?;
    Ok(bytes)
}
