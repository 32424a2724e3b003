//! PNG, APNG and GIF pictures, as sprites, heightmaps or slices.

use std::io::Cursor;

use super::bytes::fault;
use super::codec::{Codec, Input, Sign, Writer};
use super::draft::Draft;
use super::slices::MOST_PIXELS;
use super::{Pictures, ReadOptions};
use crate::base::{Code, Diagnostic, limits};
use crate::geometry::Bounds;
use crate::voxel::{Color, Grid, GridWriter};

pub(super) const CODEC: Codec = Codec {
    endings: &["png", "apng", "gif"],
    sign: Sign::Marks(&[b"\x89PNG", b"GIF87a", b"GIF89a"]),
    read,
    writer: Some(Writer { write: |model, output| super::slices::write(model, &mut output.losses), holds: &[] }),
};

/// The colours of a heightmap, from the lowest ground to the highest.
const TERRAIN: [[u8; 3]; 6] =
    [[217, 192, 140], [116, 168, 76], [79, 145, 69], [122, 112, 96], [155, 152, 144], [242, 240, 233]];

#[derive(Default)]
struct Film {
    size: [usize; 2],
    /// Each with how long it shows, if its file says.
    frames: Vec<(Vec<[u8; 4]>, Option<u32>)>,
    plays_once: bool,
    /// If so, a pixel's first two bytes are its height, since eight bits are too few.
    is_heightmap: bool,
    /// Whether the frames are the layers of one picture that we wrote.
    is_sliced: bool,
    /// Whether it may be one picture of many slices, and so larger than a volume.
    may_be_sheet: bool,
}

/// What one frame of a file does to the picture.
struct Layer<'a> {
    corner: [usize; 2],
    width: usize,
    pixels: &'a [[u8; 4]],
    /// Whether its clear pixels let what is there show through.
    is_blended: bool,
    after: Disposal,
    length_ms: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Disposal {
    Keep,
    Clear,
    Restore,
}

/// Reads all the pictures. On an error, `input.at_fault` is the index of the bad file.
fn read(input: &mut Input) -> Result<Draft, Diagnostic> {
    let files = input.files;
    let mut film = Film { is_heightmap: input.options.pictures == Pictures::Heightmap, ..Film::default() };
    film.may_be_sheet = input.options.pictures == Pictures::Slices || input.options.slice_size.is_some();
    for (index, (name, bytes)) in files.iter().enumerate() {
        let is_gif =
            bytes.starts_with(b"GIF") || !bytes.starts_with(b"\x89PNG") && name.to_lowercase().ends_with(".gif");
        if is_gif { film.add_gif(bytes) } else { film.add_png(bytes) }.inspect_err(|_| input.at_fault = index)?;
    }
    let format = match (files, film.frames.len()) {
        ([_, _, ..], _) => "a sequence of pictures".into(),
        ([(_, [b'G', b'I', b'F', version @ ..])], _) => format!("GIF, version {}", version[..3].escape_ascii()),
        _ if film.is_sliced => "PNG slices".into(),
        (_, 1) => "PNG".into(),
        _ => "APNG".to_owned(),
    };
    let pictures = if film.is_sliced || film.may_be_sheet { Pictures::Slices } else { input.options.pictures };
    let mut draft = Draft::new(format);
    if film.may_be_sheet && !film.is_sliced {
        film.cut(input.options.slice_size, &mut draft)?;
    }
    film.sculpt(draft, &ReadOptions { pictures, ..input.options.clone() })
}

impl Film {
    fn add_png(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        let mut cursor = Cursor::new(bytes);
        let mut decode = || -> Result<Result<(), Diagnostic>, png::DecodingError> {
            let mut decoder = png::Decoder::new(&mut cursor);
            decoder.set_transformations(png::Transformations::EXPAND | png::Transformations::ALPHA);
            let mut reader = decoder.read_info()?;
            let info = reader.info();
            let has_plain_first = reader.info().frame_control.is_none();
            let count = info
                .animation_control
                .map_or(1, |control| control.num_frames.saturating_add(u32::from(has_plain_first)));
            self.plays_once = info.animation_control.is_some_and(|control| control.num_plays == 1);
            let layers = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == super::slices::COUNT);
            let layers = layers.and_then(|chunk| chunk.text.parse::<u32>().ok());
            let layers =
                layers.filter(|&layers| info.height.checked_rem(layers) == Some(0) && count == 1 && !self.is_heightmap);
            self.is_sliced |= layers.is_some();
            let layers = layers.unwrap_or(1);
            let pixel_count = info.width as usize * info.height as usize;
            let mut canvas = match self.canvas([info.width, info.height / layers].map(|side| side as usize)) {
                Ok(_) if pixel_count > MOST_PIXELS => return Ok(Err(too_many_frames())),
                Ok(canvas) => canvas,
                Err(error) => return Ok(Err(error)),
            };
            let mut buffer = vec![0; reader.output_buffer_size().unwrap_or(0)];
            for index in 0..count {
                let frame = reader.next_frame(&mut buffer)?;
                let each = if frame.bit_depth == png::BitDepth::Sixteen { 2 } else { 1 };
                let widen = |pixel: &[u8]| {
                    let channel = |nth: usize| {
                        pixel
                            .get(nth * each..(nth + 1) * each)
                            .map_or(u16::MAX, |bytes| u16::from_be_bytes([bytes[0], bytes[each - 1]]))
                    };
                    self.pixel(if pixel.len() == 2 * each { [0, 0, 0, 1] } else { [0, 1, 2, 3] }.map(channel))
                };
                let pixels: Vec<_> =
                    buffer[..frame.buffer_size()].chunks(each * frame.color_type.samples()).map(widen).collect();
                let control = reader.info().frame_control;
                let layer = Layer {
                    corner: control
                        .map_or([0; 2], |control| [control.x_offset, control.y_offset].map(|offset| offset as usize)),
                    width: frame.width as usize,
                    pixels: &pixels,
                    is_blended: control.is_some_and(|control| control.blend_op == png::BlendOp::Over),
                    after: match control.map(|control| control.dispose_op) {
                        Some(png::DisposeOp::Background) => Disposal::Clear,
                        Some(png::DisposeOp::Previous) => Disposal::Restore,
                        _ => Disposal::Keep,
                    },
                    length_ms: control.map(|control| {
                        1000 * u32::from(control.delay_num)
                            / if control.delay_den == 0 { 100 } else { u32::from(control.delay_den) }
                    }),
                };
                let slices = pixels.chunks((pixels.len() / layers as usize).max(1));
                for pixels in slices.filter(|_| !(index == 0 && has_plain_first && count > 1)) {
                    if let Err(error) = self.add(&mut canvas, &Layer { pixels, ..layer }) {
                        return Ok(Err(error));
                    }
                }
            }
            Ok(Ok(()))
        };
        decode().map_err(|error| fault("PNG", cursor.position() as usize, format!("more of a picture ({error})")))?
    }

    fn add_gif(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        let read = std::cell::Cell::new(0);
        let before = self.frames.len();
        let unsound = |error: gif::DecodingError| fault("GIF", read.get(), format!("more of a picture ({error})"));
        let mut settings = gif::DecodeOptions::new();
        settings.set_color_output(gif::ColorOutput::RGBA);
        settings.check_frame_consistency(true);
        let mut decoder = settings.read_info(Counted(bytes, &read)).map_err(unsound)?;
        let mut canvas = self.canvas([decoder.width(), decoder.height()].map(usize::from))?;
        while let Some(frame) = decoder.read_next_frame().map_err(unsound)? {
            let after = match frame.dispose {
                gif::DisposalMethod::Background => Disposal::Clear,
                gif::DisposalMethod::Previous => Disposal::Restore,
                _ => Disposal::Keep,
            };
            let corner = [frame.left, frame.top].map(usize::from);
            let length_ms = (frame.delay > 0).then_some(10 * u32::from(frame.delay));
            let widen = |pixel: &[u8; 4]| self.pixel(pixel.map(|byte| u16::from_be_bytes([byte; 2])));
            let pixels: Vec<_> = frame.buffer.as_chunks().0.iter().map(widen).collect();
            self.add(
                &mut canvas,
                &Layer { corner, width: frame.width.into(), pixels: &pixels, is_blended: true, after, length_ms },
            )?;
        }
        self.plays_once = decoder.repeat() == gif::Repeat::Finite(0) && self.frames.len() > before + 1;
        if self.frames.len() == before { Err(fault("GIF", read.get(), "a frame")) } else { Ok(()) }
    }

    fn pixel(&self, channels: [u16; 4]) -> [u8; 4] {
        let bytes = channels.map(|channel| channel.to_be_bytes()[0]);
        let mean =
            |channels: [u16; 4]| (channels[..3].iter().map(|&channel| u32::from(channel)).sum::<u32>() / 3) as u16;
        let has_eight_bits = channels == bytes.map(|byte| u16::from_be_bytes([byte; 2]));
        let [high, low] =
            if has_eight_bits { [mean(bytes.map(u16::from)) as u8; 2] } else { mean(channels).to_be_bytes() };
        if self.is_heightmap { [high, low, 0, bytes[3]] } else { bytes }
    }

    fn canvas(&mut self, size @ [width, height]: [usize; 2]) -> Result<Vec<[u8; 4]>, Diagnostic> {
        if self.may_be_sheet && width * height > MOST_PIXELS {
            return Err(too_many_frames());
        }
        if width.max(height) > limits::EXTENT as usize && !self.may_be_sheet || width * height == 0 {
            return Err(limits::exceeded(
                &format!("the picture is {width}×{height}"),
                format!("1 to {} pixels a side", limits::grouped(limits::EXTENT as u64)),
            ));
        }
        if !self.frames.is_empty() && self.size != size {
            return Err(Code::BadFile.error(format!(
                "the picture is {width}×{height}, but the first is {}×{}",
                self.size[0], self.size[1]
            )));
        }
        self.size = size;
        Ok(vec![[0; 4]; width * height])
    }

    fn add(&mut self, canvas: &mut [[u8; 4]], layer: &Layer) -> Result<(), Diagnostic> {
        if self.frames.len() == limits::FRAMES || (self.frames.len() + 1) * canvas.len() > MOST_PIXELS {
            return Err(too_many_frames());
        }
        let [width, height] = self.size;
        let mut shown = canvas.to_vec();
        for (index, &pixel) in layer.pixels.iter().enumerate() {
            let x = layer.corner[0] + index % layer.width.max(1);
            let y = layer.corner[1] + index / layer.width.max(1);
            if x < width && y < height {
                let place = y * width + x;
                shown[place] = if layer.is_blended && !is_opaque(&pixel) { shown[place] } else { pixel };
                canvas[place] = match layer.after {
                    Disposal::Keep => shown[place],
                    Disposal::Clear => [0; 4],
                    Disposal::Restore => canvas[place],
                };
            }
        }
        self.frames.push((shown, layer.length_ms));
        Ok(())
    }

    /// Cuts each picture into slices, in reading order. With no size, a lone picture that is a row or a column of
    /// squares is cut into those.
    fn cut(&mut self, size: Option<[u16; 2]>, draft: &mut Draft) -> Result<(), Diagnostic> {
        let [width, height] = self.size;
        let side = width.min(height);
        let [across, down] = match size {
            Some(size) => size.map(usize::from),
            None if self.frames.len() > 1 => return Ok(()),
            None => {
                let count = if width.max(height).is_multiple_of(side) { width.max(height) / side } else { 1 };
                let [across, down] = if count > 1 { [side; 2] } else { self.size };
                let slices = limits::counted(count, "slice");
                draft.warn(&format!(
                    "it is taken as {slices} of {across}×{down}; if that is wrong, give their size with --slice-size"
                ));
                [across, down]
            }
        };
        if width.checked_rem(across) != Some(0) || height.checked_rem(down) != Some(0) {
            return Err(Code::Usage
                .error(format!("the picture is {width}×{height}, which slices of {across}×{down} do not fill")));
        }
        let count = self.frames.len() * (width / across) * (height / down);
        crate::voxel::Volume::check_size([across, count, down].map(|extent| extent as i64))?;
        let bands = self.frames.iter().flat_map(|(pixels, _)| pixels.chunks(width * down));
        let slice = |band: &[[u8; 4]], left: usize| {
            band.chunks(width).flat_map(|row| &row[left..left + across]).copied().collect()
        };
        self.frames =
            bands.flat_map(|band| (0..width).step_by(across).map(move |left| (slice(band, left), None))).collect();
        self.size = [across, down];
        Ok(())
    }

    fn sculpt(self, mut draft: Draft, options: &ReadOptions) -> Result<Draft, Diagnostic> {
        let [width, height] = self.size.map(|side| side as i64);
        let thickness =
            options.thickness.map_or(if options.pictures == Pictures::Heightmap { 32 } else { 1 }, i64::from);
        let count = self.frames.len() as i64;
        let size = match options.pictures {
            Pictures::Sprite => [width, height, thickness],
            Pictures::Heightmap => [width, thickness, height],
            Pictures::Slices => [width, count * thickness, height],
        };
        crate::voxel::Volume::check_size(size)?;
        if options.pictures != Pictures::Heightmap && width * height * count * thickness > 4 * MOST_PIXELS as i64 {
            return Err(limits::exceeded("the pictures make too many voxels", limits::grouped(4 * MOST_PIXELS as u64)));
        }
        let mut frames = Vec::new();
        let mut writer = GridWriter::new(0);
        for (layer, (pixels, length_ms)) in (0..).zip(&self.frames) {
            let pixels = (0..).zip(pixels).filter(|(_, pixel)| is_opaque(pixel));
            let mut terrain = Grid::default();
            for (place, &[red, green, blue, _]) in pixels {
                let x = place % width;
                let row = place / width;
                if options.pictures == Pictures::Heightmap {
                    let top = 1 + (i64::from(u16::from_be_bytes([red, green])) * (thickness - 1) + 32_767) / 65_535;
                    for (band, color) in (0..).zip(TERRAIN) {
                        let [low, high] =
                            [band, band + 1].map(|band| (band * thickness / TERRAIN.len() as i64).min(top));
                        terrain.fill_box(
                            &Bounds::new([x, low, row], [1, high - low, 1]),
                            Some(draft.color(Color(color))?),
                        )?;
                    }
                    continue;
                }
                let material = draft.color(Color([red, green, blue]))?;
                for step in 0..thickness {
                    writer.set(
                        if options.pictures == Pictures::Slices {
                            [x, layer * thickness + step, row]
                        } else {
                            [x, height - 1 - row, step]
                        },
                        material,
                    );
                }
            }
            if options.pictures != Pictures::Slices || layer + 1 == count {
                terrain.settle();
                terrain.overlay(std::mem::replace(&mut writer, GridWriter::new(0)).finish()?)?;
                frames.push((terrain, length_ms.or(options.frame_ms).unwrap_or(100)));
            }
        }
        Ok(draft.with_frames(frames, size, None, !self.plays_once))
    }
}

fn too_many_frames() -> Diagnostic {
    let limit = format!("{} frames and {} pixels", limits::FRAMES, limits::grouped(MOST_PIXELS as u64));
    limits::exceeded("there are too many frames", limit)
}

fn is_opaque(pixel: &[u8; 4]) -> bool {
    pixel[3] >= 128
}

/// Hands out a few bytes at a time and counts them, so that an error can say about where it is.
struct Counted<'a>(&'a [u8], &'a std::cell::Cell<usize>);

impl std::io::Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let most = buffer.len().min(64);
        (&self.0[self.1.get()..]).read(&mut buffer[..most]).inspect(|count| self.1.set(self.1.get() + count))
    }
}
