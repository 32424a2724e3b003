//! A picture as clients can show it: still, and not too large.

use std::io::Cursor;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::{AnimationDecoder, DynamicImage, Frames, GenericImageView, ImageFormat, ImageResult, RgbaImage, imageops};
use rmcp::model::ContentBlock;
use vxs_ir::{Code, Diagnostic};

use crate::system::files;

/// Clients refuse a larger picture in a conversation that has many.
const LONGEST_SIDE: u32 = 2000;
/// They refuse more than about 5 MB once it is encoded.
const MOST_BYTES: usize = 3 << 20;
const MOST_READ: usize = 512 << 20;
/// A movie's frames are shown in two rows of this many.
const COLUMNS: usize = 4;

/// The picture in a file that we have drawn, and lines that say how it differs from the file.
pub(super) fn for_client(path: &Path) -> Result<(ContentBlock, String), Diagnostic> {
    let bytes = files::read_plain(path, MOST_READ)?;
    fitted(bytes, &files::ending(path)).map_err(|error| Code::Io.error(format!("the picture cannot be shown: {error}")))
}

fn fitted(mut bytes: Vec<u8>, ending: &str) -> ImageResult<(ContentBlock, String)> {
    let mut format = image::guess_format(&bytes)?;
    let (mut picture, mut remarks) = match ending {
        "gif" => filmstrip(GifDecoder::new(Cursor::new(&bytes))?.into_frames())?,
        "apng" => filmstrip(PngDecoder::new(Cursor::new(&bytes))?.apng()?.into_frames())?,
        _ => (image::load_from_memory(&bytes)?, String::new()),
    };
    let (width, height) = picture.dimensions();
    let mut side = width.max(height).min(LONGEST_SIDE);
    let mut is_fit = remarks.is_empty() && side == width.max(height) && bytes.len() <= MOST_BYTES;
    while !is_fit {
        if side < picture.width().max(picture.height()) {
            picture = picture.resize(side, side, imageops::FilterType::Triangle);
        }
        format = ImageFormat::Png;
        bytes.clear();
        picture.write_to(Cursor::new(&mut bytes), format)?;
        is_fit = bytes.len() <= MOST_BYTES;
        side = side * 3 / 4;
    }
    if picture.width() < width {
        remarks += &format!("\nThe picture of {width}×{height} is shown at {}×{}.", picture.width(), picture.height());
    }
    Ok((ContentBlock::image(BASE64_STANDARD.encode(&bytes), format.to_mime_type()), remarks))
}

/// Clients show only the first frame of a movie, so we lay some out side by side.
fn filmstrip(frames: Frames) -> ImageResult<(DynamicImage, String)> {
    let frames = frames.collect_frames()?;
    let count = frames.len().min(2 * COLUMNS);
    let (width, height) = frames.first().map_or((1, 1), |first| first.buffer().dimensions());
    let mut strip =
        RgbaImage::new(width * count.clamp(1, COLUMNS) as u32, height * count.div_ceil(COLUMNS).max(1) as u32);
    let mut times = Vec::new();
    for nth in 0..count {
        let index = nth * frames.len() / count;
        let [column, row] = [nth % COLUMNS, nth / COLUMNS].map(|place| place as i64);
        imageops::replace(&mut strip, frames[index].buffer(), column * i64::from(width), row * i64::from(height));
        let before = frames[..index].iter().map(|frame| std::time::Duration::from(frame.delay()));
        times.push(before.sum::<std::time::Duration>().as_millis().to_string());
    }
    Ok((strip.into(), format!("\nThe movie is shown as a filmstrip, at {} ms.", times.join(", "))))
}
