//! Bytes as text, and as a still picture.

use std::io::Cursor;

use image::{ImageFormat, ImageReader, Limits, RgbaImage};

/// The most pixels along a side of a texture.
const MOST_SIDE: u32 = 8192;

/// Bytes that are not UTF-8 can only be in names and remarks, so they are replaced and not refused.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// A PNG, JPEG, WebP, BMP or TGA picture, or else why not. TGA has no mark, so only its name can show it.
pub(crate) fn decoded(bytes: &[u8], name: Option<&str>) -> Result<RgbaImage, String> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    let mut limits = Limits::default();
    name.and_then(|name| ImageFormat::from_path(name).ok()).into_iter().for_each(|format| reader.set_format(format));
    (limits.max_image_width, limits.max_image_height) = (Some(MOST_SIDE), Some(MOST_SIDE));
    reader.limits(limits);
    match reader.with_guessed_format().map_err(|error| error.to_string())?.decode() {
        Ok(picture) => Ok(picture.into_rgba8()),
        Err(image::ImageError::Limits(_)) => Err(format!("it is larger than the limit of {MOST_SIDE} pixels a side")),
        Err(error) => Err(error.to_string()),
    }
}
