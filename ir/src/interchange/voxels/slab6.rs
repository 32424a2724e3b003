//! SLAB6's `.vox`: a byte for every cell, and the palette of a `.kvx`.

use super::bytes::Reader;
use super::codec::{Codec, Sign};
use super::draft::Draft;
use super::kvx::{PALETTE_BYTES, widened};
use crate::base::Diagnostic;
use crate::geometry::Bounds;
use crate::voxel::GridWriter;

pub(super) const CODEC: Codec =
    Codec { endings: &[], sign: Sign::Consistent(is_slab6), read: |input| read(input.bytes), writer: None };

fn is_slab6(bytes: &[u8]) -> bool {
    Reader::new("", bytes).extents().is_ok_and(|size| {
        !size.contains(&0) && size.iter().product::<i64>() as usize + 12 + PALETTE_BYTES == bytes.len()
    })
}

fn read(bytes: &[u8]) -> Result<Draft, Diagnostic> {
    const EMPTY: u8 = 255;
    let mut reader = Reader::new("SLAB6 .vox", bytes);
    let mut draft = Draft::new("SLAB6 .vox");
    let mut writer = GridWriter::new(0);
    let size @ [width, depth, height] = reader.extents()?;
    let cells = reader.take(width * depth * height, "cells")?;
    let (palette, _) = reader.take(PALETTE_BYTES, "a palette")?.as_chunks::<3>();
    for ([x, y, z], &index) in Bounds::new([0; 3], size).cells().zip(cells).filter(|(_, index)| **index != EMPTY) {
        writer.set([x, height - 1 - z, y], draft.color(widened(palette[usize::from(index)]))?);
    }
    Ok(draft.with_grid(writer.finish()?, [width, height, depth], None))
}
