//! The palette in the first frame of an Aseprite file.

use crate::base::Diagnostic;
use crate::interchange::voxels::bytes::Reader;
use crate::voxel::Color;

const PALETTE: u16 = 0x2019;
/// Written beside the other, and in its place if there are at most 256 opaque colours.
const SHORT_PALETTE: u16 = 0x0004;

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Color>, Diagnostic> {
    let mut reader = Reader::new("Aseprite", bytes);
    let mut colors = Vec::new();
    reader.take(128, "a header")?;
    let length = reader.u32("a frame's length")?;
    let mut frame = reader.section(length.saturating_sub(4), "a frame")?;
    frame.take(12, "a frame's header")?;
    while frame.left() > 0 {
        let length = frame.u32("a chunk's length")?;
        let mut chunk = frame.section(length.saturating_sub(4), "a chunk")?;
        match word(&mut chunk)? {
            PALETTE => return palette(&mut chunk),
            SHORT_PALETTE => colors = short_palette(&mut chunk)?,
            _ => {}
        }
    }
    Ok(colors)
}

fn palette(chunk: &mut Reader) -> Result<Vec<Color>, Diagnostic> {
    chunk.take(4, "a count")?;
    let indices = chunk.u32("an index")?..=chunk.u32("an index")?;
    chunk.take(8, "padding")?;
    let entry = |_| {
        let has_name = word(chunk)? & 1 == 1;
        let [red, green, blue, _] = chunk.array("a colour")?;
        if has_name {
            word(chunk).and_then(|length| chunk.take(length, "a name"))?;
        }
        Ok(Color([red, green, blue]))
    };
    indices.map(entry).collect()
}

fn short_palette(chunk: &mut Reader) -> Result<Vec<Color>, Diagnostic> {
    let mut colors = Vec::new();
    for _ in 0..word(chunk)? {
        let [_skipped, count] = chunk.array("a count")?;
        let triples = chunk.take(3 * if count == 0 { 256 } else { usize::from(count) }, "colours")?;
        colors.extend(triples.as_chunks().0.iter().map(|&color| Color(color)));
    }
    Ok(colors)
}

fn word(reader: &mut Reader) -> Result<u16, Diagnostic> {
    reader.array("a number").map(u16::from_le_bytes)
}
