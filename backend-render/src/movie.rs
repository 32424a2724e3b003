//! Pictures in sequence, as GIF or APNG.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use vxs_ir::{Color, Swatches};

use crate::picture::{DITHER, Picture};

#[derive(Clone, Debug)]
pub struct Movie {
    pub(crate) frames: Vec<Picture>,
    pub(crate) duration_ms: f64,
    pub(crate) loops: bool,
    /// Whether it has wide gradients, which a GIF would show as bands.
    pub(crate) is_shaded_softly: bool,
}

impl Movie {
    /// Players slow down any frame of a GIF that is shorter than this.
    pub const SHORTEST_GIF_FRAME_MS: u32 = 20;

    pub fn frames(&self) -> &[Picture] {
        &self.frames
    }

    /// The bytes of a GIF. That format has 256 colours and no partial transparency, so gradients are dithered, as are glass
    /// and shadows over a clear background. All frames have the same colours and the same pattern, so that nothing crawls.
    ///
    /// It shows at most 50 frames a second, so any more are left out evenly.
    pub fn to_gif(&self) -> Vec<u8> {
        const CLEAR: u8 = 0;
        let [width, height] = [self.frames[0].width(), self.frames[0].height()];
        let color = |&[red, green, blue, _]: &[u8; 4]| Color([red, green, blue]);
        let mut uses = FxHashMap::<Color, u64>::default();
        for run in self.frames.iter().flat_map(|frame| frame.pixels().chunk_by(|a, b| a == b)) {
            *uses.entry(color(&run[0])).or_default() += run.len() as u64;
        }
        // Wide areas count for more than they do among voxels, since a wrong shade shows there most.
        let weighted = uses.iter().map(|(&color, &count)| (color, count * count.isqrt()));
        let swatches = Swatches::standing_for(weighted, 255);
        let mixes: FxHashMap<_, _> =
            uses.into_par_iter().map(|(color, _)| (color, swatches.mixing_to(color))).collect();
        let encode = |(picture, delay): (&Picture, u16)| {
            let index = |(at, pixel): (usize, &[u8; 4])| {
                let (first, second, share) = mixes[&color(pixel)];
                let is_second = self.is_shaded_softly && 16.0 * share > f32::from(rank(at, width)) + 0.5;
                if is_shown(picture, at) { 1 + (if is_second { second } else { first }) as u8 } else { CLEAR }
            };
            let indices = Vec::from_iter(picture.pixels().iter().enumerate().map(index));
            let mut frame = gif::Frame::from_indexed_pixels(width as u16, height as u16, indices, Some(CLEAR));
            (frame.delay, frame.dispose) = (delay, gif::DisposalMethod::Background);
            frame.make_lzw_pre_encoded();
            frame
        };
        let frames: Vec<_> = self.schedule(10, Self::SHORTEST_GIF_FRAME_MS).into_par_iter().map(encode).collect();
        // The clear colour is never seen, so it can say who wrote the file.
        let mut palette = Vec::from(*b"vxs");
        palette.extend(swatches.colors().flat_map(|color| color.0));
        palette.resize(3 * 256, 0);
        let write = || {
            let mut encoder = gif::Encoder::new(Vec::new(), width as u16, height as u16, &palette)?;
            self.loops.then(|| encoder.set_repeat(gif::Repeat::Infinite)).transpose()?;
            frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
            encoder.into_inner()
        };
        // This cannot fail: the sizes agree, and writing to a `Vec` always succeeds.
        write().unwrap_or_default()
    }

    pub fn to_apng(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let schedule = self.schedule(1, 1);
        let mut encoder = self.frames[0].png_encoder(&mut bytes);
        let write = || {
            encoder.set_animated(schedule.len() as u32, u32::from(!self.loops))?;
            let mut writer = encoder.write_header()?;
            for (picture, delay) in schedule {
                writer.set_frame_delay(delay, 1000)?;
                writer.write_image_data(picture.pixels().as_flattened())?;
            }
            writer.finish()
        };
        let written = write();
        debug_assert!(written.is_ok(), "the sizes agree, and a vector takes any bytes");
        bytes
    }

    /// The pictures to write, each with the ticks that it shows for. Together they last as long as the movie.
    fn schedule(&self, tick_ms: u32, shortest_ms: u32) -> Vec<(&Picture, u16)> {
        let count = ((self.duration_ms / f64::from(shortest_ms)) as usize).clamp(1, self.frames.len());
        // Rounding each start, and not each length, keeps the errors from adding up.
        let start = |index: usize| (self.duration_ms * index as f64 / count as f64 / f64::from(tick_ms)).round() as u64;
        let shown = |index: usize| {
            let ticks = (start(index + 1) - start(index)).max((shortest_ms / tick_ms).into());
            // A frame that is too long for its field is written several times.
            let picture = &self.frames[index * self.frames.len() / count];
            let repeats = ticks.div_ceil(u16::MAX.into());
            (0..repeats).map(move |nth| (picture, ((ticks + nth) / repeats) as u16))
        };
        (0..count).flat_map(shown).collect()
    }
}

/// Whether a pixel is drawn where it can only be opaque or clear. A smooth edge is not dithered, since it would fray.
fn is_shown(picture: &Picture, index: usize) -> bool {
    let width = picture.width();
    let alpha = |index: usize| picture.pixels().get(index).map_or(0, |pixel| pixel[3]);
    let around = [index.wrapping_sub(width), index + width].into_iter().chain([index]);
    let is_edge = || {
        around
            .clone()
            .flat_map(|row| [row.wrapping_sub(1), row, row.wrapping_add(1)])
            .any(|other| alpha(other) == u8::MAX)
    };
    match alpha(index) {
        0 => false,
        own => own >= if is_edge() { 128 } else { 16 * rank(index, width) + 8 },
    }
}

fn rank(index: usize, width: usize) -> u8 {
    DITHER[index / width % 4 * 4 + index % width % 4]
}
