//! Pictures in sequence, as GIF or APNG.

use rayon::prelude::*;

use crate::Picture;

/// Pictures of one size, to be played in turn.
#[derive(Clone, Debug)]
pub struct Movie {
    pub(crate) frames: Vec<Picture>,
    pub(crate) duration_ms: f64,
    pub(crate) loops: bool,
}

impl Movie {
    /// Its pictures.
    pub fn frames(&self) -> &[Picture] {
        &self.frames
    }

    /// The bytes of a GIF. That format has 256 colours a frame and no partial transparency.
    pub fn to_gif(&self) -> Vec<u8> {
        let (width, height) = (self.frames[0].width() as u16, self.frames[0].height() as u16);
        let encode = |(index, picture): (usize, &Picture)| {
            // Clear pixels get a colour of their own, so that black is never taken for one of them.
            let flatten = |&[red, green, blue, alpha]: &[u8; 4]| {
                if alpha < 128 { [255, 0, 255, 0] } else { [red, green, blue, 255] }
            };
            let mut pixels: Vec<_> = picture.pixels().iter().flat_map(flatten).collect();
            let mut frame = gif::Frame::from_rgba_speed(width, height, &mut pixels, 10);
            // Players slow down any frame shorter than two hundredths of a second.
            (frame.delay, frame.dispose) = (self.ticks(index, 100.0).max(2), gif::DisposalMethod::Background);
            frame
        };
        let frames: Vec<_> = self.frames.par_iter().enumerate().map(encode).collect();
        let write = || {
            let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
            self.loops.then(|| encoder.set_repeat(gif::Repeat::Infinite)).transpose()?;
            frames.iter().try_for_each(|frame| encoder.write_frame(frame))?;
            encoder.into_inner()
        };
        // This cannot fail: the sizes agree, and writing to a `Vec` always succeeds.
        write().unwrap_or_default()
    }

    /// The bytes of an animated PNG.
    pub fn to_apng(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = self.frames[0].png_encoder(&mut bytes);
        let write = || {
            encoder.set_animated(self.frames.len() as u32, u32::from(!self.loops))?;
            let mut writer = encoder.write_header()?;
            for (index, picture) in self.frames.iter().enumerate() {
                writer.set_frame_delay(self.ticks(index, 1000.0).max(1), 1000)?;
                writer.write_image_data(picture.pixels().as_flattened())?;
            }
            writer.finish()
        };
        let written = write();
        debug_assert!(written.is_ok(), "the sizes agree, and a vector takes any bytes");
        bytes
    }

    /// How long a frame shows, rounded so that the errors do not add up.
    fn ticks(&self, index: usize, per_second: f64) -> u16 {
        let start =
            |index: usize| (self.duration_ms * index as f64 / self.frames.len() as f64 * per_second / 1000.0).round();
        (start(index + 1) - start(index)) as u16
    }
}
